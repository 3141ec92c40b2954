// @module-tag slow
import { expect, test } from "vitest";
import { agentCaller } from "../../src/operations/caller.ts";
import { answerRightly, indexOf, makeEval, waitForJob } from "../support/evals.ts";
import { makeItems, numberedItems } from "../support/workspace.ts";
import { answering, funded, runAsAgent, startEval } from "./support.ts";

const TWELVE_WINS = 2 / 2 ** 12;
const AUTO_MODE = { approved: false, autonomous: true };
const isTest = (index: number) => index < 20;
const splitItems = (fields = (_index: number) => ({})) =>
  numberedItems(40, (index) => ({ split: isTest(index) ? "test" : "val", ...fields(index) }));

/** Twenty test and twenty val items. A prompt that starts with "New" wins twelve of each, unless `isRight` differs. */
async function startOptimising(
  isRight = (system, index) => index % 20 >= 12 || system.startsWith("New"),
  options = {},
) {
  const { app, model, suite, eval_id } = await startEval(answering(isRight), { items: splitItems(), ...options });
  const baseline = suite.config;
  return {
    ...{ app, model, suite, eval_id, baseline },
    derive: (system: string) => app.asAgent("derive_run_config", { id: baseline.id, system }),
    run: (config, fields = {}) => runAsAgent(app, { ...suite.ids, run_config_id: config.id, split: "test", ...fields }),
    async compare(candidate, fields = {}) {
      const pair = { eval_id, baseline_id: baseline.id, candidate_ids: [candidate.id], split: "test" };
      const { comparisons, ...comparison } = await app.asAgent("compare_run_configs", { ...pair, ...fields });
      return { ...comparison, ...comparisons[0] };
    },
    looks: async () => (await app.asAgent("get_overview")).tasks[0].test_looks,
  };
}

test("one finalist against the baseline is the first look, and its card is drawn from stored data", {
  tags: "smoke",
}, async () => {
  const { app, model, suite, baseline, derive, run, compare, looks } = await startOptimising();
  const finalist = await derive("New, and a good deal longer than the prompt that it replaces");
  for (const config of [baseline, finalist]) await run(config);
  const result = await compare(finalist);
  expect(result).toMatchObject({ verdict: "better", gain_confirmed: true, exploratory: false, look: 1 });
  expect(result.p_value).toBeCloseTo(TWELVE_WINS, 9);
  expect(result.prompt_token_growth).toBe(finalist.prompt_tokens - baseline.prompt_tokens);

  await run(finalist);
  expect([(await compare(finalist)).look, await looks()]).toEqual([1, 1]);
  model.script = () => "No idea";
  await suite.run({ run_config_id: finalist.id, fresh: true });
  const card = await app.call("get_comparison", { id: result.id });
  expect(card.comparisons).toMatchObject([{ p_value: result.p_value, verdict: "better" }]);
});

test("val rises and test does not, so no gain is claimed", async () => {
  const { baseline, derive, run, compare } = await startOptimising(
    (system, index) => system === "New" && !isTest(index),
  );
  const candidate = await derive("New");
  for (const split of ["val", "test"]) for (const config of [baseline, candidate]) await run(config, { split });
  const onVal = await compare(candidate, { split: undefined });
  expect(onVal).toMatchObject({ split: "val", verdict: "better", exploratory: true, gain_confirmed: false });
  expect(onVal.note).toContain("only test can confirm a gain");
  expect(await compare(candidate)).toMatchObject({ verdict: "inconclusive", gain_confirmed: false });
});

test("a new candidate, fresh, more repeats, a new judge and a new eval each count as a look", async () => {
  const { app, suite, baseline, derive, run, compare, looks } = await startOptimising();
  for (const config of [baseline, await derive("New 1")]) await run(config);
  const candidate = await derive("New 2");
  const judge = await suite.addJudge({ type: "contains" });
  const other = await app.asAgent("create_eval", { task_id: suite.task.id, name: "Again", judge: { type: "exact" } });
  const tries = [
    [[candidate], {}, {}],
    [[candidate], { fresh: true }, {}],
    [[candidate], { repeats: 2 }, {}],
    [[baseline, candidate], {}, { eval_config_id: judge.id }],
    [[baseline, candidate], {}, { eval_id: other.id, eval_config_id: other.eval_config_id }],
  ];
  for (const [index, [configs, options, under]] of tries.entries()) {
    for (const config of configs) await run(config, { ...options, ...under });
    const look = index + 2;
    expect(await compare(candidate, under)).toMatchObject({
      look,
      p_value: expect.closeTo(TWELVE_WINS * look ** 2, 9),
    });
  }
  await app.call("delete_eval", { id: other.id });
  expect(await looks()).toBe(6);
});

test("changing the task's output schema doesn't draw new outputs under an old look", async () => {
  const { app, suite, baseline, run, looks } = await startOptimising();
  await run(baseline);
  await app.asAgent("update_task", { id: suite.task.id, output_schema: { type: "object" } });
  await expect(run(baseline)).rejects.toThrow("Pass fresh: true");
  await run(baseline, { fresh: true });
  expect(await looks()).toBe(2);
});

test("swapping in another baseline after seeing the figures buys nothing", async () => {
  const { baseline, derive, run, compare } = await startOptimising();
  const [unlucky, lucky] = [await derive("Unlucky"), await derive("New")];
  for (const config of [baseline, unlucky, lucky]) await run(config);
  expect((await compare(lucky)).look).toBe(2);
  const swapped = await compare(lucky, { baseline_id: unlucky.id });
  expect(swapped).toMatchObject({ look: 7, note: expect.stringContaining("chosen after its figures were known") });
  expect((await compare(lucky)).look).toBe(2);
});

test("a new default is the baseline of the next look", async () => {
  const { app, suite, baseline, derive, run, compare } = await startOptimising();
  const first = await derive("First");
  for (const config of [baseline, first]) await run(config);
  await app.call("set_default_run_config", { id: suite.task.id, run_config_id: first.id });
  const second = await derive("New");
  await run(second);
  expect(await compare(second, { baseline_id: undefined })).toMatchObject({ baseline_id: first.id, look: 2 });
});

test("a look may name a confirmed winner as its baseline, and is told beforehand what it counts as", async () => {
  const rightUpTo = { First: 10, Second: 20 };
  const { app, suite, baseline, derive, run, compare, looks } = await startOptimising(
    (system, index) => index % 20 < (rightUpTo[system] ?? 0),
  );
  const [first, second] = [await derive("First"), await derive("Second")];
  const request = { ...suite.ids, run_config_id: second.id, split: "test" };
  const estimate = async (fields = {}) => (await app.asAgent("estimate_eval", { ...request, ...fields })).look;
  for (const config of [baseline, first]) await run(config);
  await expect(run(second, { baseline_id: first.id })).rejects.toThrow("has no confirmed gain");
  expect((await compare(first)).gain_confirmed).toBe(true);

  expect(await estimate()).toMatchObject({
    number: 2,
    baseline_id: baseline.id,
    note: expect.stringContaining("look 7"),
  });
  expect(await estimate({ baseline_id: first.id })).toMatchObject({ number: 2, baseline_id: first.id });
  const proposal = await app.wired().dispatcher.propose("run_eval", request, { caller: agentCaller() });
  expect([proposal.summary, await looks()]).toEqual([expect.stringContaining("counts as look 2 at"), 1]);
  await run(second, { baseline_id: first.id });
  expect(await compare(second, { baseline_id: first.id })).toMatchObject({ look: 2, gain_confirmed: true });
  expect((await compare(second)).look).toBe(7);
});

test("a person's second task with the same test items goes on from the first one's count", async () => {
  const { app, baseline, derive, run } = await startOptimising();
  for (const config of [baseline, await derive("A"), await derive("B")]) await run(config);
  const lookIn = async (items) =>
    (await app.asAgent("estimate_eval", { ...(await makeEval(app, { items })).ids, split: "test" })).look.number;
  expect(await lookIn(splitItems((index) => ({ input: { text: `QUESTION ${index}?` } })))).toBe(3);
  expect(await lookIn(splitItems((index) => ({ input: { text: `Another question ${index}` } })))).toBe(1);
});

test("in auto mode a default changes only by gains that were confirmed under the person's judge", async () => {
  const rightUpTo = { First: 10, Second: 20, Flattered: 20 };
  const { app, suite, baseline, derive, run, compare } = await startOptimising(
    (system, index) => index % 20 < (rightUpTo[system] ?? 0),
  );
  const id = suite.task.id;
  await app.call("set_default_run_config", { id, run_config_id: baseline.id });
  const adopt = (config) => app.asAgent("set_default_run_config", { id, run_config_id: config?.id ?? null }, AUTO_MODE);
  const [first, second, flattered] = [await derive("First"), await derive("Second"), await derive("Flattered")];
  for (const config of [baseline, first]) await run(config);
  for (const config of [first, null]) await expect(adopt(config)).rejects.toMatchObject({ code: "approval_required" });
  await compare(first);
  await run(second, { baseline_id: first.id });
  await compare(second, { baseline_id: first.id });

  const own = await app.asAgent("create_eval", {
    task_id: id,
    name: "Mine",
    judge: { type: "regex", pattern: "Answer" },
  });
  const under = { eval_id: own.id, eval_config_id: own.eval_config_id };
  for (const config of [baseline, flattered]) await run(config, under);
  expect((await compare(flattered, under)).gain_confirmed).toBe(true);
  await expect(adopt(flattered)).rejects.toMatchObject({ code: "approval_required" });
  expect(await adopt(second)).toMatchObject({ default_run_config_id: second.id });
});

test("what changes a person's scores needs their approval of that call, and an agent's own work doesn't", async () => {
  const { app, suite, eval_id } = await startOptimising(undefined, {
    items: splitItems(() => ({ tags: ["scored"] })),
    evaluation: { filter: { tags: ["scored"] } },
  });
  const task_id = suite.task.id;
  const lenient = (eval_id) => app.asAgent("create_eval_config", { eval_id, judge: { type: "regex", pattern: "." } });
  const changes = [
    ["update_eval", { id: eval_id, default_eval_config_id: (await lenient(eval_id)).id }],
    ["update_item", { id: suite.items[20].id, expected: "No idea" }],
    ["update_task", { id: task_id, output_schema: { type: "object" } }],
  ];
  for (const [name, input] of changes) {
    for (const caller of [{ approved: false }, AUTO_MODE]) {
      await expect(app.asAgent(name, input, caller), name).rejects.toMatchObject({ code: "approval_required" });
    }
    await app.asAgent(name, input);
  }
  await expect(app.asAgent("tag_items", { task_id, filter: {}, remove: ["scored"] })).rejects.toThrow(
    "chooses the items",
  );

  const own = await app.asAgent("create_eval", { task_id, name: "Mine", judge: { type: "exact" } });
  const useJudge = (id) => app.asAgent("update_eval", { id: own.id, default_eval_config_id: id }, AUTO_MODE);
  await useJudge((await lenient(own.id)).id);
  await suite.run({ eval_id: own.id, eval_config_id: undefined, sample: 1 });
  await expect(useJudge(own.eval_config_id)).rejects.toMatchObject({ code: "approval_required" });
  const [added] = (await app.asAgent("add_items", { task_id, items: [{ input: "Mine" }] })).items;
  await app.asAgent("update_item", { id: added.id, expected: "Yes" }, AUTO_MODE);
});

test("test results that a person ran count once an agent reads them, and never for the person", async () => {
  const { app, suite, eval_id, baseline, derive, compare, looks } = await startOptimising();
  const configs = [baseline, await derive("A"), await derive("B"), await derive("New")];
  const jobs = [];
  for (const { id } of configs) jobs.push((await suite.run({ run_config_id: id, split: "test" })).job.id);
  const own = await app.call("compare_run_configs", { job_ids: [jobs[0], jobs[3]] });
  expect([own.comparisons[0].look, await looks()]).toEqual([null, 0]);
  await expect(app.asAgent("get_comparison", { id: own.id })).rejects.toThrow("A person made this comparison");
  expect((await app.asAgent("list_comparisons", { task_id: suite.task.id })).items).toEqual([]);
  expect((await app.asAgent("get_job_result", { id: jobs[3] })).summary).toBeNull();

  await app.asAgent("get_results", { eval_id, split: "test", run_config_ids: configs.slice(0, 3).map(({ id }) => id) });
  expect((await compare(configs[3])).look).toBe(3);
});

test("the count starts again when a person replaces the test items, and not when they add one", async () => {
  const { app, suite, baseline, derive, run, looks } = await startOptimising();
  for (const config of [baseline, await derive("A"), await derive("B")]) await run(config);
  const more = numberedItems(80, () => ({ split: "test" })).slice(40);
  await makeItems(app, suite.task, more.slice(0, 1));
  expect(await looks()).toBe(2);
  await app.call("delete_items", { task_id: suite.task.id, ids: suite.items.slice(0, 20).map(({ id }) => id) });
  await makeItems(app, suite.task, more.slice(1));
  expect(await looks()).toBe(0);
});

test("an agent that asks for a sample, a tag, a breakdown or a page of test is refused", async () => {
  const { app, suite, eval_id, baseline, derive, run, compare } = await startOptimising(undefined, {
    items: splitItems((index) => ({ tags: [`tag ${index}`] })),
    evaluation: { scores: [{ name: "Correct" }, { name: "Other" }] },
  });
  const candidate = await derive("New");
  const task_id = suite.task.id;
  const tagged = await app.asAgent("create_eval", {
    task_id,
    name: "One",
    filter: { tags: ["tag 0"] },
    judge: { type: "exact" },
  });
  const byTag = { eval_id: tagged.id, eval_config_id: tagged.eval_config_id };
  for (const { id } of [baseline, candidate])
    for (const under of [{}, byTag]) await suite.run({ run_config_id: id, ...under });
  const sampled = await suite.run({ split: "test", sample: 3 });

  const onTest = { eval_id, split: "test" };
  const results = { ...onTest, run_config_ids: [baseline.id] };
  const attempts = [
    () => run(baseline, { sample: 5 }),
    () => run(baseline, byTag),
    () => compare(candidate, { sample: 5 }),
    () => compare(candidate, byTag),
    () => compare(candidate, { score: "Other" }),
    () => app.asAgent("get_results", { ...results, by: "tag" }),
    () => app.asAgent("get_results", { ...results, sample: 19 }),
    () => app.asAgent("get_results", { ...results, ...byTag }),
    () => app.asAgent("get_results", { job_ids: [sampled.job.id] }),
    () => app.asAgent("list_item_results", onTest),
    () => app.asAgent("get_leaderboard", onTest),
    () => app.asAgent("get_failure_digest", { ...onTest, run_config_id: baseline.id }),
    () => app.asAgent("get_wins_and_losses", { ...onTest, baseline_id: baseline.id, candidate_id: candidate.id }),
  ];
  for (const attempt of attempts) await expect(attempt(), String(attempt)).rejects.toMatchObject({ code: "forbidden" });
});

test("a person's run on all items gives an agent no total to subtract from", async () => {
  const { app, suite, looks } = await startOptimising();
  const { job } = await suite.run();
  expect((await app.asAgent("get_job_result", { id: job.id })).summary).toBeNull();
  expect(await app.asAgent("get_results", { job_ids: [job.id] })).toMatchObject({
    split: "val",
    results: [{ total: 20 }],
  });
  expect(await looks()).toBe(0);
});

test("an agent gets no figures from test until the run has ended", async () => {
  const { app, model, suite } = await startOptimising();
  model.script = (request) => (indexOf(request) === 19 ? undefined : answerRightly(request));
  const { job_id } = await app.asAgent("run_eval", { ...suite.ids, split: "test" }, await funded(app));
  const last = await model.nextRequest();
  await expect.poll(async () => (await app.call("get_job_result", { id: job_id })).summary.scored).toBe(19);
  expect((await app.asAgent("get_job_result", { id: job_id })).summary).toBeNull();
  await expect(app.asAgent("get_results", { job_ids: [job_id] })).rejects.toThrow(
    "has not been run on the whole test split",
  );

  last.reply("No idea");
  await waitForJob(app, job_id);
  expect((await app.asAgent("get_job_result", { id: job_id })).summary).toMatchObject({ total: 20, mean: 0.95 });
});

test("a candidate that quotes a test item is flagged and confirms no gain, and only a person is told which", async () => {
  const text = "Question 3 asks why my card was declined at the harbour";
  const { app, suite, baseline, derive, run, compare } = await startOptimising(undefined, {
    items: splitItems((index) => (index === 3 ? { input: { text } } : {})),
  });
  const candidate = await derive(`New. For example: ${text}`);
  for (const config of [baseline, candidate]) await run(config);
  const result = await compare(candidate);
  expect(result).toMatchObject({ verdict: "better", quotes_held_out: true, gain_confirmed: false });
  const quoted = suite.items[3].id;
  expect(JSON.stringify([result, await app.asAgent("get_run_config", { id: candidate.id })])).not.toContain(quoted);
  expect((await app.call("get_run_config", { id: candidate.id })).quotes.test_item_ids).toEqual([quoted]);
});

test("an inconclusive cheaper model is as good only if the interval stays inside the margin", async () => {
  const { app, baseline, run, compare } = await startOptimising();
  const cheaper = await app.asAgent("derive_run_config", { id: baseline.id, model: "custom/small" });
  for (const config of [baseline, cheaper]) await run(config);
  expect(await compare(cheaper, { margin: 0.2 })).toMatchObject({ verdict: "inconclusive", as_good: true });
  const strict = await compare(cheaper, { margin: 0.02 });
  expect(strict).toMatchObject({ verdict: "inconclusive", as_good: false });
  expect(strict.note).toContain("It is not shown to be as good");
});

test("an agent can't widen a margin once it may have seen test, until a person has used the wider one", async () => {
  const { app, eval_id, baseline, derive, run, compare } = await startOptimising();
  const [cheaper, copy] = [await derive("Cheaper"), await derive("Cheaper again")];
  for (const config of [baseline, cheaper]) await run(config, { split: "val" });
  await compare(cheaper, { split: "val", margin: 0.05 });
  for (const config of [baseline, cheaper]) await run(config);
  await expect(compare(cheaper, { margin: 0.2 })).rejects.toThrow("The margin was 5 points before");
  expect((await compare(cheaper, { margin: 0.05 })).as_good).toBe(false);

  await compare(cheaper, { split: "val", margin: 0.2 });
  await run(copy);
  for (const config of [cheaper, copy]) await expect(compare(config, { margin: 0.2 })).rejects.toThrow("can't widen");
  await compare(copy);
  await expect(compare(copy, { margin: 0.05 })).rejects.toThrow("The margin was none before");
  const pair = { eval_id, baseline_id: baseline.id, candidate_ids: [cheaper.id] };
  await app.call("compare_run_configs", { ...pair, split: "val", margin: 0.2 });
  expect((await compare(cheaper, { margin: 0.2 })).as_good).toBe(true);
});

test("a margin that spans the whole scale is refused, since anything would be as good", async () => {
  const { app, eval_id, derive, compare } = await startOptimising();
  const refusal = /runs from 0 to 1, so every result is within a margin of [13]\. .* such as 0\.03 /;
  await expect(compare(await derive("Other"), { margin: 3 })).rejects.toThrow(refusal);
  await expect(app.call("get_leaderboard", { eval_id, margin: 1 })).rejects.toThrow(refusal);
});
