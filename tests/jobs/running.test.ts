import { describe, expect, test } from "vitest";
import { answerRightly, indexOf, makeEval, waitForJob } from "../support/evals.ts";
import { makeProject, numberedItems } from "../support/workspace.ts";
import {
  answerWithUsage,
  CALL_USD,
  gate,
  getJob,
  jobBecomes,
  LLM_JUDGE,
  proposalOf,
  setUp,
  splitItems,
  verdict,
} from "./support.ts";

const askedOf = (model) => model.requests.map(indexOf).sort((a, b) => a - b);
const callsTo = (model, name) => model.requests.filter((request) => request.model === name).length;
const answerOrPass = (request) => (request.model === "judge" ? verdict("pass") : answerWithUsage(request));

describe("stored results", () => {
  test("a job scores every item, and the same job again calls nothing", async () => {
    const script = (request) => (indexOf(request) < 10 ? "No idea" : answerRightly(request));
    const { model, suite } = await setUp(script, { items: 50 });

    const first = await suite.run();
    expect(first.job).toMatchObject({ status: "succeeded", progress: { total: 50, success: 50, error: 0 } });
    expect(first.summary).toMatchObject({ total: 50, scored: 50, errors: 0, mean: 0.8 });

    const again = await suite.run();
    expect(again.job).toMatchObject({ progress: { total: 50, success: 50 }, spent: { tokens: 0 } });
    expect(again.summary).toEqual(first.summary);
    expect(model.requests).toHaveLength(50);
  });

  test("a new judge reuses paid outputs, and its own verdicts are paid for once", async () => {
    const { model, suite } = await setUp(answerOrPass);
    await suite.run();
    const { id: eval_config_id } = await suite.addJudge(LLM_JUDGE);
    await suite.run({ eval_config_id });
    const { summary } = await suite.run({ eval_config_id });
    expect(summary).toMatchObject({ scored: 10, mean: 1 });
    expect([callsTo(model, "task"), callsTo(model, "judge")]).toEqual([10, 10]);
  });

  test("an edit never meets a stale result, and pays only for a changed request", async () => {
    const { model, app, suite } = await setUp();
    await suite.run();
    await app.call("update_item", { id: suite.items[0].id, expected: "Something else" });
    await app.call("update_item", { id: suite.items[1].id, input: { text: "Question 99" } });
    expect((await suite.run()).summary).toMatchObject({ scored: 10, mean: 0.8 });
    expect(model.requests.slice(10).map(indexOf)).toEqual([99]);

    await app.call("update_task", { id: suite.task.id, output_schema: { type: "object" } });
    const { job, summary } = await suite.run();
    expect(job.progress).toEqual({ total: 10, success: 10, error: 0 });
    expect(summary.mean).toBe(0);
    expect(model.requests).toHaveLength(21);
  });

  test("five repeats make five calls and five outputs, and count as one item", async () => {
    const { model, suite } = await setUp((request) => (request.number <= 2 ? "Answer 0" : "No idea"), { items: 1 });
    const { job, summary } = await suite.run({ repeats: 5 });
    expect(model.requests).toHaveLength(5);
    expect(job.progress).toMatchObject({ total: 5, success: 5 });
    expect(summary).toMatchObject({ total: 1, scored: 1, mean: 0.4 });
  });

  test("fresh starts a new generation, overwrites nothing, and is what later jobs reuse", async () => {
    const { model, app, suite } = await setUp(() => "No idea");
    const old = await suite.run();
    model.script = answerRightly;
    expect((await suite.run({ fresh: true })).summary.mean).toBe(1);
    expect((await suite.run()).summary.mean).toBe(1);
    expect(model.requests).toHaveLength(20);
    expect((await app.call("get_job_result", { id: old.job.id })).summary.mean).toBe(0);
    expect((await app.call("get_results", { eval_id: suite.ids.eval_id })).results).toMatchObject([
      { scored: 10, mean: 1 },
    ]);
  });

  test("a row that appears 20 times is paid for once", async () => {
    const { model, suite } = await setUp(answerRightly, { items: Array(20).fill(numberedItems(1)[0]) });
    expect((await suite.run()).summary).toMatchObject({ scored: 20, mean: 1 });
    expect(model.requests).toHaveLength(1);
  });

  test("overlapping jobs don't both pay for an output or a verdict", async () => {
    const held = gate();
    const { model, app, suite } = await setUp((request) => held.opened.then(() => answerOrPass(request)), {
      items: 40,
      judge: LLM_JUDGE,
    });
    const ids = [await suite.start(), await suite.start({ concurrency: 3 })];
    for (const id of ids) await jobBecomes(app, id, { status: "running" });
    held.open();
    const { jobs } = await app.call("wait_for_jobs", { ids });
    expect(jobs.map((job) => job.progress.success)).toEqual([40, 40]);
    expect([callsTo(model, "task"), callsTo(model, "judge")]).toEqual([40, 40]);
    expect(jobs[0].spent.tokens + jobs[1].spent.tokens).toBe(80 * 110);
  });

  test("logged outputs are judged without a call, and an item that has none is an error", async () => {
    const items = numberedItems(4, (index) => (index < 3 ? { output: "Answer 1" } : {}));
    const { model, suite } = await setUp(answerRightly, { items, config: { kind: "logged", model: undefined } });
    expect((await suite.run()).summary).toMatchObject({ scored: 3, errors: 1, mean: 1 / 3 });
    expect(model.requests).toEqual([]);
  });
});

describe("which items", () => {
  test("a sample depends only on its seed, and a larger one holds a smaller", async () => {
    const { model, suite } = await setUp(answerRightly, { items: 100 });
    async function drawn(template, options) {
      model.requests.length = 0;
      const { job } = await suite.run({ run_config_id: (await suite.addRunConfig({ template })).id, ...options });
      expect(job.progress).toMatchObject({ total: options.sample, success: options.sample });
      return askedOf(model);
    }
    const ten = await drawn("A {{text}}", { sample: 10, seed: 7 });
    expect(await drawn("B {{text}}", { sample: 10, seed: 7 })).toEqual(ten);
    expect(await drawn("C {{text}}", { sample: 20, seed: 7 })).toEqual(expect.arrayContaining(ten));
    expect(await drawn("D {{text}}", { sample: 10, seed: 8 })).not.toEqual(ten);
  });

  test("a job runs the items of its split that have all of its eval's tags", async () => {
    const items = splitItems().map((item, index) => ({
      ...item,
      tags: [index % 2 && "odd", index % 3 || "third"].filter((tag) => typeof tag === "string"),
    }));
    const { model, suite } = await setUp(answerRightly, { items, evaluation: { filter: { tags: ["odd", "third"] } } });
    expect((await suite.run({ split: "test" })).job.progress.total).toBe(2);
    expect(askedOf(model)).toEqual([21, 27]);
  });

  test("an item that leaves the split after being scored no longer counts", async () => {
    const { model, app, suite } = await setUp(
      (request) => (indexOf(request) === 19 ? undefined : answerRightly(request)),
      {
        items: splitItems(),
      },
    );
    const id = await suite.start({ split: "val" });
    await jobBecomes(app, id, { progress: { total: 10, success: 9 } });
    await app.call("move_items", { task_id: suite.task.id, ids: [suite.items[10].id], to: "train" });
    (await model.nextRequest()).reply("Answer 19");
    expect((await waitForJob(app, id)).progress).toEqual({ total: 9, success: 9, error: 0 });
  });

  test("an unknown id, or ids that don't belong together, are refused at once", async () => {
    const { app, suite } = await setUp();
    const other = await makeEval(app, { task: { name: "Other", project_id: (await makeProject(app)).id } });
    for (const field of Object.keys(suite.ids)) {
      expect(await app.refusal("run_eval", { ...suite.ids, [field]: "nothing" })).toMatchObject({ status: 404 });
      const mixed = await app.refusal("run_eval", { ...suite.ids, [field]: other.ids[field] });
      expect([mixed.status, mixed.message]).toEqual([400, expect.stringContaining("is not part of")]);
    }
    for (const bad of [
      { concurrency: 0 },
      { concurrency: 1.5 },
      { concurrency: 257 },
      { split: "all" },
      { sample: 0 },
    ]) {
      expect(await app.refusal("run_eval", { ...suite.ids, ...bad })).toMatchObject({ status: 400 });
    }
    expect((await app.call("list_jobs")).items).toEqual([]);
  });

  test("a job that could score nothing is refused with the cause", async () => {
    const { app, suite } = await setUp(answerRightly, {
      items: numberedItems(3, () => ({ expected: undefined, split: "val" })),
    });
    expect((await app.refusal("run_eval", suite.ids)).message).toMatch(/None of these items .* expected/);
    expect((await app.refusal("run_eval", { ...suite.ids, split: "train" })).message).toContain("no train items");
  });
});

describe("while it runs", () => {
  test("progress counts cached items, with the cost so far and the time left", async () => {
    const { model, app, suite } = await setUp(answerWithUsage, { items: splitItems(), priced: true });
    await suite.run({ split: "test" });
    model.script = undefined;
    const id = await suite.start({ concurrency: 1 });
    await jobBecomes(app, id, { status: "running", progress: { total: 30, success: 10 }, remaining_ms: null });
    const request = await model.nextRequest();
    request.reply(answerWithUsage(request));
    await jobBecomes(app, id, { progress: { success: 11 }, spent: { usd: CALL_USD, tokens: 110 } });
    expect((await getJob(app, id)).remaining_ms).toBeGreaterThan(0);
  });

  test("a slow item holds up no other, and the concurrency is kept", async () => {
    const { model, app, suite } = await setUp(
      (request) => (indexOf(request) < 3 ? undefined : answerRightly(request)),
      {
        items: 120,
      },
    );
    await jobBecomes(app, await suite.start({ concurrency: 4 }), { progress: { success: 117 } });
    expect(model.mostInFlight).toBe(4);
  });

  test("a job that names no concurrency takes the one in Settings", async () => {
    const { app, suite } = await setUp();
    await app.call("update_settings", { job_concurrency: 3 });
    expect((await suite.run()).job.concurrency).toBe(3);
    expect((await suite.run({ concurrency: 5 })).job.concurrency).toBe(5);
  });

  test("two jobs on a provider that is limited to one request have one in flight", async () => {
    const { model, app, suite } = await setUp();
    await app.call("save_provider", { name: "custom", base_url: model.url, max_concurrency: 1 });
    const other = await suite.addRunConfig({ system: "Be brief." });
    const ids = [await suite.start(), await suite.start({ run_config_id: other.id })];
    const { jobs } = await app.call("wait_for_jobs", { ids });
    expect(jobs).toMatchObject(ids.map((id) => ({ id, progress: { success: 10, error: 0 } })));
    expect(model.mostInFlight).toBe(1);
  });

  test("properties name the eval, the run config with its prompt, and the judge", async () => {
    const { app, suite } = await setUp(answerOrPass, { judge: LLM_JUDGE });
    const { job } = await suite.run();
    const { name: prompt } = await app.call("get_prompt", { id: suite.config.prompt_id });
    expect(job.properties).toMatchObject({
      eval: { name: "Accuracy" },
      run_config: { name: suite.config.name, model: "custom/task", prompt, tool_count: 0, skill_count: 0 },
      judge: { name: expect.any(String), algorithm: "llm", model: "custom/judge" },
    });
  });
});

describe("estimates", () => {
  test("an estimate shows the first request, calls nothing, and leaves out what is cached", async () => {
    const { model, app, suite } = await setUp(answerWithUsage, { items: splitItems(), priced: true });
    const before = await app.call("estimate_eval", suite.ids);
    expect(before).toMatchObject({ items: 30, calls: 30 });
    expect(before.first_request.at(-1)).toEqual({ role: "user", content: "Question 0" });
    expect(before.budget.usd).toBeGreaterThan(before.usd);
    expect(model.requests).toEqual([]);

    await suite.run({ split: "train" });
    expect(await app.call("estimate_eval", suite.ids)).toMatchObject({ items: 30, calls: 20 });
    expect(await app.call("estimate_eval", { ...suite.ids, split: "train" })).toMatchObject({ calls: 0, usd: 0 });
    expect(await app.call("estimate_eval", { ...suite.ids, split: "train", fresh: true })).toMatchObject({ calls: 10 });
  });

  test("a job's title nests no quotation marks where a name has them", async () => {
    const { app, suite } = await setUp(() => undefined, {
      items: splitItems(),
      evaluation: { name: 'The "hard" set' },
    });
    const { summary } = await proposalOf(app, "cancel_job", { id: await suite.start({ split: "val" }) });
    expect(summary).toContain(`the job "The 'hard' set" on "`);
  });

  test("a proposal is in words, and its ceiling is in tokens where the price is unknown", async () => {
    const { app, suite } = await setUp(answerOrPass, { items: splitItems(), judge: LLM_JUDGE });
    const { summary, spend } = await proposalOf(app, "run_eval", suite.ids);
    expect(summary).toMatch(/^Run the eval "Accuracy" on 10 val items with ".+" \(custom\/task\), judged by ".+"\.$/);
    expect(spend).toMatchObject({ items: 10, estimated_usd: null });
    expect(Object.keys(spend.budget)).toEqual(["tokens"]);
    expect((await suite.run({ split: "val", budget: spend.budget })).job.status).toBe("succeeded");
  });
});
