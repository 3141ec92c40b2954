// @module-tag slow
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { answerRightly, indexOf, makeEval, waitForJob } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { numberedItems } from "../support/workspace.ts";
import { answering, LOGGED, startEval } from "./support.ts";

test("five repeats are five calls and five outputs, and one item in the interval", { tags: "smoke" }, async () => {
  const { app, model, suite, eval_id } = await startEval(answering((_, index) => index < 7));
  const once = await suite.run();
  const { summary } = await suite.run({ repeats: 5 });
  expect(model.requests).toHaveLength(50);
  expect(summary).toMatchObject({ total: 10, scored: 10, outputs: 50, mean: 0.7, ci95: once.summary.ci95 });
  expect((await app.call("list_item_results", { eval_id })).items[0].cells[0].repeats).toBe(5);
});

test("a row that appears 20 times weighs 20 in the mean, and is one piece of evidence", async () => {
  const [repeated, ...others] = numberedItems(21);
  const { app, suite } = await startEval(
    answering((system, index) => (index === 0 ? system === "New" : index % 2 === 0)),
    {
      items: [...Array.from({ length: 20 }, () => repeated), ...others],
    },
  );
  const before = await suite.run();
  const after = await suite.run({ run_config_id: (await suite.addRunConfig({ system: "New" })).id });
  expect([before.summary.mean, after.summary.mean]).toEqual([0.25, 0.75]);
  // Forty distinct items would give 0.60 to 0.86, and 21 would give 0.54 to 0.89.
  expect(after.summary.ci95[0]).toBeLessThan(0.54);
  const { comparisons } = await app.call("compare_run_configs", { job_ids: [before.job.id, after.job.id] });
  expect(comparisons).toMatchObject([{ difference: 0.5, wins: 20, p_value: 1, verdict: "inconclusive" }]);
});

test("results are broken down by tag and by expected label, beside cost, tokens and latency", async () => {
  const items = numberedItems(6, (index) => ({
    expected: index < 4 ? "refund" : "login",
    tags: index % 2 ? ["odd"] : [],
  }));
  const usage = { prompt_tokens: 100, completion_tokens: 10 };
  const { app, suite, eval_id } = await startEval(() => setTimeout(30, { text: "refund", usage }), { items });
  await app.call("save_model_override", { model: "custom/task", price: { input: 1, output: 10 } });
  await suite.run();

  const [byLabel] = (await app.call("get_results", { eval_id, by: "label" })).results;
  expect(byLabel).toMatchObject({ input_tokens: 600, output_tokens: 60, cost_usd: expect.closeTo(0.0012, 9) });
  expect(byLabel.latency_ms).toBeGreaterThanOrEqual(25);
  expect(byLabel.groups).toMatchObject([
    { name: "login", total: 2, mean: 0 },
    { name: "refund", total: 4, mean: 1 },
  ]);
  const [byTag] = (await app.call("get_results", { eval_id, by: "tag" })).results;
  expect(byTag.groups).toMatchObject([{ name: "odd", scored: 3, mean: 2 / 3 }]);
});

test("an edited item no longer counts, and an unknown price is unknown and not zero", async () => {
  const { app, suite, eval_id } = await startEval(answerRightly);
  await suite.run();
  expect((await app.call("get_results", { eval_id })).results).toMatchObject([{ scored: 10 }]);
  await app.call("update_item", { id: suite.items[0].id, expected: "Something else" });
  expect((await app.call("get_results", { eval_id })).results).toMatchObject([
    { total: 10, scored: 9, cost_usd: null },
  ]);
});

test("a job's results stay what it ran, after a fresh run and a wider one", async () => {
  const { app, model, suite, eval_id } = await startEval(answerRightly, { items: 20 });
  const sampled = await suite.run({ sample: 5, seed: 7 });
  model.script = () => "No idea";
  await suite.run({ fresh: true, repeats: 2 });
  expect((await app.call("get_results", { job_ids: [sampled.job.id] })).results).toMatchObject([
    { total: 5, scored: 5, mean: 1 },
  ]);
  expect((await app.call("get_results", { eval_id })).results).toMatchObject([{ total: 20, mean: 0 }]);
});

test("repeats from before the request changed are not averaged with a later run's", async () => {
  const { app, model, suite, eval_id } = await startEval(answerRightly, { items: 2 });
  await suite.run({ repeats: 3 });
  await app.call("update_task", { id: suite.task.id, output_schema: { type: "object" } });
  model.script = () => "{}";
  await suite.run();
  expect((await app.call("get_results", { eval_id })).results).toMatchObject([{ outputs: 2, mean: 0 }]);
});

test("a candidate screened on a sample gets no verdict on the whole, and one on the sample", async () => {
  const { app, suite, eval_id } = await startEval(
    answering((system) => system === "New"),
    { items: 40 },
  );
  await suite.run();
  const candidate = await suite.addRunConfig({ system: "New" });
  const { job } = await suite.run({ run_config_id: candidate.id, sample: 12 });
  const compare = async (fields) =>
    (await app.call("compare_run_configs", { baseline_id: suite.config.id, ...fields })).comparisons[0];

  const whole = await compare({ eval_id, candidate_ids: [candidate.id] });
  expect(whole).toMatchObject({
    verdict: null,
    missing: 28,
    note: expect.stringContaining("28 of 40 items lack a score"),
  });
  expect(await compare({ job_ids: [job.id] })).toMatchObject({ verdict: "better", pairs: 12 });
  expect(await compare({ eval_id, candidate_ids: [candidate.id], sample: 12 })).toMatchObject({
    pairs: 12,
    missing: 0,
  });

  const drawn = { eval_id, sample: 12, seed: 7 };
  const { id } = await app.call("compare_run_configs", {
    ...drawn,
    baseline_id: suite.config.id,
    candidate_ids: [candidate.id],
  });
  expect(await app.call("get_comparison", { id })).toMatchObject(drawn);
});

test("results that can't be addressed are refused with the cause", async () => {
  const { app, suite, eval_id } = await startEval(answerRightly, { items: 20 });
  const other = await makeEval(app);
  const jobs = [await suite.start({ split: "val" }), await suite.start({ split: "train" })];
  await Promise.all(jobs.map((id) => waitForJob(app, id)));
  const refusal = async (name, input) => (await app.refusal(name, input)).message;
  expect(await refusal("get_results", {})).toContain("give eval_id or job_ids");
  expect(await refusal("get_results", { job_ids: jobs })).toContain("one split at a time");
  expect(await refusal("get_results", { eval_id, score: "Tone" })).toContain("Its scores are: correct");
  expect(await refusal("get_results", { eval_id, run_config_ids: [other.config.id] })).toContain("in this eval's task");
  expect(await refusal("get_results", { eval_id, eval_config_id: other.ids.eval_config_id })).toContain("another eval");
  const same = { eval_id, baseline_id: suite.config.id, candidate_ids: [suite.config.id] };
  expect(await refusal("compare_run_configs", same)).toContain("two different run configs");
});

test("the leaderboard ranks what has been run, with lineage and verdicts against the baseline", async () => {
  const rightBelow = { Old: 10, Good: 28, Bad: 1 };
  const { app, suite, eval_id } = await startEval(
    answering((system, index) => index < rightBelow[system]),
    {
      items: numberedItems(31, (index) => ({ split: index < 30 ? "val" : "train" })),
      config: { system: "Old" },
    },
  );
  expect(await app.call("get_leaderboard", { eval_id })).toMatchObject({ baseline_id: null, results: [] });
  const derive = (system: string) => app.call("derive_run_config", { id: suite.config.id, system, name: system });
  const [bad, good, elsewhere] = [await derive("Bad"), await derive("Good"), await derive("Other")];
  for (const { id } of [suite.config, bad, good]) await suite.run({ run_config_id: id, split: "val" });
  await suite.run({ run_config_id: elsewhere.id, split: "train" });

  const board = await app.asAgent("get_leaderboard", { eval_id });
  expect(board).toMatchObject({ baseline_id: suite.config.id, split: "val", exploratory: true });
  expect(board.results.map((entry) => [entry.run_config_id, entry.parent_id])).toEqual([
    [good.id, suite.config.id],
    [suite.config.id, null],
    [bad.id, suite.config.id],
  ]);
  expect(board.comparisons.map(({ candidate_name, verdict }) => [candidate_name, verdict])).toEqual([
    ["Bad", "worse"],
    ["Good", "better"],
  ]);
});

test("the grid pages, filters and searches, and the digests name failures, wins and losses", async () => {
  const labels = ["refund", "refund", "refund", "login", "login", "billing"];
  const answers = {
    Old: ["billing", "billing", "refund", "refund", "login", "billing"],
    New: ["refund", "billing", "refund", "login", `${"x".repeat(400)} Needle`, null],
  };
  const { app, suite, eval_id } = await startEval(
    (request) => answers[request.system][indexOf(request)] ?? request.fail(400, "Too rude"),
    {
      items: numberedItems(6, (index) => ({ expected: labels[index], tags: [labels[index]] })),
      config: { system: "Old" },
    },
  );
  const candidate = await suite.addRunConfig({ system: "New" });
  for (const { id } of [suite.config, candidate]) await suite.run({ run_config_id: id });
  const numbers = (rows) => rows.map(({ input }) => indexOf({ lastText: input }));
  const rows = async (query) => numbers((await app.call("list_item_results", { eval_id, ...query })).items);

  expect(await rows({ only: "failures" })).toEqual([0, 1, 3, 4]);
  expect(await rows({ only: "differs" })).toEqual([0, 3, 4]);
  expect(await rows({ only: "errors" })).toEqual([5]);
  expect(await rows({ search: "needle" })).toEqual([4]);
  expect(await rows({ tag: "login", only: "failures" })).toEqual([3, 4]);
  const first = await app.call("list_item_results", { eval_id, only: "failures", limit: 3 });
  expect(await rows({ only: "failures", cursor: first.next_cursor })).toEqual([4]);

  const digest = await app.call("get_failure_digest", { eval_id, run_config_id: suite.config.id, limit: 2 });
  expect(digest).toMatchObject({ total: 6, failures: 3 });
  expect(digest.confusions).toEqual([
    { expected: "refund", answered: "billing", count: 2 },
    { expected: "login", answered: "refund", count: 1 },
  ]);
  expect(numbers(digest.examples)).toEqual([0, 3]);

  const pair = { eval_id, baseline_id: suite.config.id, candidate_id: candidate.id };
  const { wins, losses } = await app.call("get_wins_and_losses", pair);
  expect([wins.count, numbers(wins.examples), numbers(losses.examples)]).toEqual([2, [0, 3], [4]]);

  const sample = { sample: 3, seed: 1 };
  const scored = (await rows(sample)).filter((number) => number !== 5);
  expect((await app.call("get_wins_and_losses", { ...pair, ...sample })).pairs).toBe(scored.length);
  expect((await app.call("get_failure_digest", { eval_id, run_config_id: candidate.id, ...sample })).total).toBe(3);
});

test("where answers are records and not labels, the digest counts the reasons and shows one of each", async () => {
  const record = (total: number, date = "2025-01-31") => JSON.stringify({ date, total });
  const fenced = (json: string) => `\`\`\`json\n${json}\n\`\`\``;
  const outputs = [
    ...[0, 1, 2].map((total) => fenced(record(total))),
    record(3, "31.1.25"),
    record(4, "the last day of January ".repeat(5)),
    record(-5.5),
    fenced('{"total": [6], '),
    record(7),
  ];
  const app = await startApp();
  const items = outputs.map((output, index) => ({ input: `Receipt ${index}`, expected: record(index), output }));
  const suite = await makeEval(app, { items, judge: { type: "fields_equal" }, config: LOGGED });
  await suite.run();
  const { eval_id, run_config_id } = suite.ids;
  const digest = await app.call("get_failure_digest", { eval_id, run_config_id, limit: 4 });
  expect(digest).toMatchObject({ failures: 7, confusions: [] });
  expect(digest.reasons).toEqual([
    { reason: "Has its JSON inside a code fence.", count: 3 },
    { reason: "date is …, not ….", count: 2 },
  ]);
  expect(digest.examples.map(({ input }) => input)).toEqual([0, 3, 5, 6].map((index) => `Receipt ${index}`));
  expect(digest.examples[3].reason).toBe("Is not a JSON object.");
});

test("where two records are not exactly equal, the reason names the fields that differ", async () => {
  const [note, id] = ["long ".repeat(40), "900719925474099"];
  const items = [
    { input: "a", expected: JSON.stringify({ note, total: 25 }), output: JSON.stringify({ note, total: 26, tax: 1 }) },
    { input: "b", expected: `{"id":${id}3}`, output: `{"id":${id}2}` },
  ];
  const app = await startApp();
  const suite = await makeEval(app, { items, config: LOGGED });
  await suite.run();
  const rows = await app.call("list_item_results", { eval_id: suite.ids.eval_id });
  expect(rows.items.map(({ cells }) => cells[0].reason)).toEqual([
    "total is 26, not 25; tax is 1, not missing.",
    expect.stringContaining(`${id}2}" is not`),
  ]);
});

test("with outputs of 100 KB a page of results is under 1 MB, and a whole cell loads on demand", async () => {
  // Control characters take six bytes each in JSON, so they make the largest page.
  const long = "\u0001".repeat(400).padEnd(100_000, "x");
  const items = numberedItems(150, (index) => ({
    input: { text: `${long.slice(0, 400)} ${index}` },
    expected: long.slice(0, 400),
  }));
  const { app, suite, eval_id } = await startEval(() => long, { items, config: { system: "Be long" } });
  await suite.run({ concurrency: 16 });

  let seen = 0;
  for (let cursor = undefined; cursor !== null; ) {
    const body = await (await app.open("list_item_results", { eval_id, limit: 500, cursor })).text();
    expect(Buffer.byteLength(body)).toBeLessThan(1e6);
    seen += JSON.parse(body).items.length;
    cursor = JSON.parse(body).next_cursor;
  }
  expect(seen).toBe(150);
  const cell = await app.call("get_item_result", {
    eval_id,
    run_config_id: suite.config.id,
    item_id: suite.items[0].id,
  });
  expect(cell.output.text).toBe(long);
  expect(cell.turns).toEqual([
    { role: "system", content: "Be long" },
    { role: "user", content: items[0].input.text },
  ]);
});

test("judges are ranked by their agreement with people, and their disagreements are listed", async () => {
  const stars = [5, 5, 4, 2, 1, 1];
  const model = await startModel((request) => {
    const passes = request.system.includes("Lenient") ? indexOf(request) < 5 : indexOf(request) < 3;
    return JSON.stringify({ reasoning: `On ${indexOf(request)}`, correct: passes ? "pass" : "fail" });
  });
  const app = await startApp({ model });
  const judge = (rubric: string) => ({ type: "llm", model: "custom/judge", rubric });
  const items = numberedItems(6, (index) => ({ output: `Reply ${index}`, split: index === 4 ? "test" : "train" }));
  const suite = await makeEval(app, { items, judge: judge("Lenient") });
  const { eval_id, eval_config_id: lenient } = suite.ids;
  const sharp = await suite.addJudge(judge("Sharp"));
  for (const [index, { id }] of suite.items.entries()) {
    await app.call("rate_output", { item_id: id, scores: { overall: stars[index] }, note: `Note ${index}` });
  }
  const both = { eval_id, eval_config_ids: [lenient, sharp.id] };
  expect(await app.call("estimate_calibration", both)).toMatchObject({ items: 6, calls: 12 });
  const { job_ids } = await app.call("calibrate_judges", both);
  await app.call("wait_for_jobs", { ids: job_ids });
  const unrun = await suite.addJudge({ type: "exact" });

  expect((await app.call("get_calibration", { eval_id })).judges).toMatchObject([
    { eval_config_id: sharp.id, rank: 1, scored: 6, kappa: 1, disagreements: 0 },
    { eval_config_id: lenient, rank: 2, kappa: expect.closeTo(1 / 3, 9), mean_absolute_error: 1 / 3, disagreements: 2 },
    { eval_config_id: unrun.id, rank: null, scored: 0 },
  ]);
  expect((await app.call("list_disagreements", { eval_id })).items).toMatchObject([
    { output: "Reply 3", human: 0, judge: 1, note: "Note 3", reason: "On 3" },
    { output: "Reply 4" },
  ]);
  expect(await app.asAgent("get_calibration", { eval_id })).toMatchObject({
    rated: 5,
    rated_failing: 2,
    judges: [{ too_lenient: 0 }, { disagreements: 1, too_lenient: 1 }, { too_lenient: 0 }],
  });
});

test("the overview gives a project in one call, and a deleted eval leaves it", async () => {
  const app = await startApp({ model: await startModel(answerRightly) });
  expect(await app.asAgent("get_overview")).toEqual({ project: null, tasks: [], task_count: 0, open_jobs: [] });
  const suite = await makeEval(app);
  await suite.run();
  expect((await app.asAgent("get_overview")).tasks).toMatchObject([
    {
      name: "Triage",
      dataset: { counts: { total: 10 }, columns: ["text"] },
      run_configs: [{ id: suite.config.id, model: "custom/task" }],
      evals: [{ name: "Accuracy", scores: ["correct"], judges: [{ name: "Exact match" }] }],
      test_looks: 0,
    },
  ]);
  await app.call("delete_eval", { id: suite.evaluation.id });
  expect((await app.asAgent("get_overview")).tasks[0].evals).toEqual([]);
});

test("a chat is listed by its last user turn, and found by any of its turns", async () => {
  const input = [
    { role: "system", content: "You are ShopBot. ".repeat(30) },
    { role: "user", content: "Hi" },
    { role: "assistant", content: "Hello!" },
    { role: "user", content: "Where is my refund?" },
  ];
  const items = [{ input, output: "No idea", expected: "On its way" }];
  const { app, suite, eval_id } = await startEval(undefined, { items, config: LOGGED });
  await suite.run();
  const grid = await app.call("list_item_results", { eval_id, search: "ShopBot" });
  expect(grid.items).toMatchObject([{ input: "Where is my refund?" }]);
});
