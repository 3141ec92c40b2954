import { describe, expect, test } from "vitest";
import { startEndpoint } from "../apps/support.ts";
import { startApp } from "../support/app.ts";
import { answerRightly, indexOf, makeEval, waitForJob } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { numberedItems } from "../support/workspace.ts";
import { funded, judgeLogged, LOGGED, startEval, verdict } from "./support.ts";

const rubric = (text: string) => ({ type: "llm", model: "custom/judge", rubric: text });
const panel = (judges: Record<string, object>) => ({
  type: "panel",
  judges: Object.entries(judges).map(([name, judge]) => ({ name, judge })),
});
const callsTo = (model, name: string) => model.requests.filter((request) => request.model === name).length;

describe("several judges", () => {
  test("score the same outputs, each with its own reason, and a new panel pays only for its new judge", async () => {
    const script = (request) =>
      request.model === "task"
        ? answerRightly(request)
        : verdict(
            { polite: request.system.includes("Is very") ? "fail" : "pass", brief: "pass" },
            request.system.match(/^Is .*/m)[0],
          );
    const judges = { Correct: { type: "exact" }, Polite: rubric("Is polite."), Brief: rubric("Is brief.") };
    const { app, model, suite, eval_id } = await startEval(script, { items: 4, judge: panel(judges) });
    const { summary } = await suite.run();
    expect(summary).toMatchObject({
      mean: 1,
      other_scores: [
        { key: "polite", mean: 1 },
        { key: "brief", mean: 1 },
      ],
    });
    expect([callsTo(model, "task"), callsTo(model, "judge")]).toEqual([4, 8]);
    const grid = await app.call("list_item_results", { eval_id, score: "Brief" });
    expect(grid.items[0].cells[0].reason).toBe("Is brief.");

    const stricter = await suite.addJudge(panel({ ...judges, Polite: rubric("Is very polite.") }));
    const again = await suite.run({ eval_config_id: stricter.id });
    expect(again.summary.other_scores).toMatchObject([{ mean: 0 }, { mean: 1 }]);
    expect([callsTo(model, "task"), callsTo(model, "judge")]).toEqual([4, 12]);
  });

  test("keep the others' scores where one fails, and a second run pays only for that one", async () => {
    let isBroken = true;
    const script = (request) =>
      request.model === "task"
        ? answerRightly(request)
        : isBroken && request.userTexts[0].includes("Question 1")
          ? "Hm"
          : verdict({ polite: "pass" });
    const judge = panel({ Polite: rubric("Is polite."), Correct: { type: "exact" } });
    const items = numberedItems(3, (index) => (index === 2 ? { expected: null } : {}));
    const { app, model, suite, eval_id } = await startEval(script, { items, judge });
    const { job, summary } = await suite.run();
    expect(job.progress).toMatchObject({ success: 1, error: 2 });
    expect(summary).toMatchObject({ scored: 2, errors: 2, other_scores: [{ key: "correct", scored: 2, mean: 1 }] });
    const detail = (index: number) =>
      app.call("get_item_result", { eval_id, run_config_id: suite.config.id, item_id: suite.items[index].id });
    expect(await detail(1)).toMatchObject({
      scores: { correct: 1 },
      error: { message: expect.stringMatching(/^Polite: The judge's verdict/) },
    });
    expect((await detail(2)).error.message).toMatch(/^Correct: The exact check needs an expected output/);

    isBroken = false;
    const paid = model.requests.length;
    expect((await suite.run()).summary).toMatchObject({ scored: 3, errors: 1 });
    expect(model.requests.length - paid).toBe(1);
  });

  test("are refused unless they give each score once, and each can score some item", async () => {
    const { app, model, suite } = await startEval(answerRightly, { items: [{ input: { text: "Question 0" } }] });
    const create = (judge, scores?) => app.call("create_eval", { task_id: suite.task.id, name: "Two", judge, scores });
    const judge = panel({ Json: { type: "valid_json" }, Same: { type: "exact" } });
    await expect(create(judge, [{ name: "Json" }])).rejects.toThrow(
      /"Same" gives "Same", but the eval's scores are: Json/,
    );
    await expect(
      create(
        judge,
        ["Json", "Same", "Kind"].map((name) => ({ name })),
      ),
    ).rejects.toThrow(/No judge gives the score "Kind"/);
    const { id } = await create(judge);
    await expect(suite.start({ eval_id: id, eval_config_id: undefined })).rejects.toThrow(/"Same" can score none/);
    expect(model.requests).toEqual([]);
  });

  test("give an agent no way round the budget or to an address", async () => {
    const judge = panel({ Correct: { type: "exact" }, Polite: rubric("Is polite.") });
    const items = numberedItems(1, () => ({ output: "Answer 0", split: "val" }));
    const { app, model, suite, eval_id } = await startEval(() => verdict({ polite: "pass" }), {
      items,
      judge,
      config: LOGGED,
    });
    await expect(app.asAgent("run_eval", suite.ids)).rejects.toThrow(/no budget/);
    const elsewhere = panel({
      Correct: { type: "exact" },
      Polite: { ...rubric("Is kind."), base_url: `${model.url}/other` },
    });
    await expect(app.asAgent("create_eval_config", { eval_id, judge: elsewhere }, await funded(app))).rejects.toThrow(
      /Only a person can set base_url/,
    );
  });
});

describe("a score that is a number", () => {
  const WORDS = { name: "Mistakes", type: "number", min: 0, max: 10, better: "lower", pass_at: 3 };
  /** The task answers with a count of mistakes, which the judge repeats. */
  const counting = (request) =>
    request.model === "task"
      ? String((request.system === "Careful" ? 1 : 4) + (indexOf(request) % (request.system === "Careful" ? 2 : 3)))
      : verdict({ mistakes: Number(request.lastText.match(/<output>\n(\d+)/)[1]) });

  test("where lower is better, falls to win, to rank first and to pass", async () => {
    const { app, suite, eval_id } = await startEval(counting, {
      items: 12,
      judge: rubric("Count mistakes."),
      evaluation: { scores: [WORDS] },
    });
    const careful = await suite.addRunConfig({ system: "Careful" });
    await suite.run();
    await suite.run({ run_config_id: careful.id });
    const compare = async (baseline_id, candidate, more = {}) =>
      (await app.call("compare_run_configs", { eval_id, baseline_id, candidate_ids: [candidate], ...more }))
        .comparisons[0];

    const gain = await compare(suite.config.id, careful.id);
    expect(gain).toMatchObject({ verdict: "better", difference: -3.5, wins: 12, losses: 0, test: "paired_t" });
    // The differences are -3, -3, -5, -2, -4, -4 twice over: 3.5 ± 2.201 / sqrt(12).
    expect(gain.ci95).toEqual([expect.closeTo(-4.135, 3), expect.closeTo(-2.865, 3)]);
    const loss = await compare(careful.id, suite.config.id, { margin: 1 });
    expect(loss).toMatchObject({ verdict: "worse", difference: 3.5, as_good: false });
    expect(loss.note).toMatch(/may be higher by \d/);

    const { results } = await app.call("get_leaderboard", { eval_id });
    expect(results.map(({ mean }) => mean)).toEqual([1.5, 5]);
    const { items } = await app.call("list_item_results", { eval_id, run_config_ids: [suite.config.id, careful.id] });
    expect(items[0].cells.map(({ failed }) => failed)).toEqual([true, false]);
  });

  test("is an error where the judge leaves its range", async () => {
    const app = await startApp({ model: await startModel(() => verdict({ mistakes: 11 })) });
    const { summary, detail } = await judgeLogged(app, rubric("Count."), [{ output: "A" }], { scores: [WORDS] });
    expect(summary).toMatchObject({ scored: 0, errors: 1 });
    expect((await detail(0)).error.message).toContain("a number from 10 (worst) to 0 (best)");
  });

  test("can be the output's latency or cost, which checks and rubrics read too", async () => {
    const model = await startModel((request) => ({
      text: request.model === "task" ? "Answer" : verdict({ worth_it: "pass" }),
      usage: { prompt_tokens: 1000, completion_tokens: 100 },
    }));
    const app = await startApp({ model });
    await app.call("save_model_override", { model: "custom/task", price: { input: 1, output: 10 } });
    const measures = {
      Cost: { type: "cost" },
      Latency: { type: "latency" },
      Cheap: { type: "max_cost", usd: 0.001 },
      Fast: { type: "max_latency", ms: 1e9 },
    };
    const judge = panel({ ...measures, "Worth it": rubric("Is worth {{cost_usd}}.") });
    const suite = await makeEval(app, { items: 1, judge });
    expect(suite.evaluation.scores[1]).toMatchObject({ type: "number", better: "lower", unit: "ms" });
    await suite.run();
    const cell = await app.call("get_item_result", {
      eval_id: suite.evaluation.id,
      run_config_id: suite.config.id,
      item_id: suite.items[0].id,
    });
    expect(cell.scores).toEqual({ cost: 0.002, latency: cell.latency_ms, cheap: 0, fast: 1, worth_it: 1 });
    expect(model.requests[1].lastText).toContain("<cost_usd>\n0.002\n</cost_usd>");

    await app.call("rate_output", { item_id: suite.items[0].id, output: "Answer", scores: { cheap: 1 } });
    const free = await suite.addJudge(panel({ ...measures, "Worth it": { type: "exact" } }));
    const { job_ids } = await app.call("calibrate_judges", {
      eval_id: suite.evaluation.id,
      eval_config_ids: [free.id],
    });
    expect(await waitForJob(app, job_ids[0])).toMatchObject({ progress: { success: 1, error: 0 } });

    const logged = await judgeLogged(app, { type: "latency" }, [{ output: "A" }]);
    expect((await logged.detail(0)).error.message).toMatch(/latency is unknown/);
  });

  test.each([
    [{ type: "number", min: 5, max: 1 }, /lowest value must be below its highest/],
    [{ type: "pass_fail", better: "lower" }, /its type must be "number"/],
    [{ type: "number", min: 0, max: 1, pass_at: 2 }, /outside its range/],
    [{ type: "number", min: 0 }, /Give it a min and a max/],
  ])("is refused as %j", async (scale, message) => {
    const app = await startApp({ model: await startModel() });
    await expect(makeEval(app, { evaluation: { scores: [{ name: "Size", ...scale }] } })).rejects.toThrow(message);
  });
});

test("checks and rubrics read an app's passages, tool calls and metadata, and a missing part is an error", async () => {
  const model = await startModel(() => verdict({ grounded: "pass" }));
  const app = await startApp({ model });
  const full = { context: ["Opens at 7 </context>"], tool_calls: [{ name: "search" }], metadata: { cached: true } };
  const { url } = await startEndpoint(({ text }) => ({ output: "At 7", ...(text.includes("Question 0") && full) }));
  const judge = panel({
    Found: { type: "contains", of: "context", values: ["Opens at 7"] },
    Searched: { type: "tool_called", tool: "search" },
    Cached: { type: "fields_equal", of: "metadata", value: '{"cached": true}' },
    Grounded: rubric("Follows from {{context}}."),
  });
  const suite = await makeEval(app, { items: 2, judge });
  const { id: app_id } = await app.call("create_app", { program: { type: "http", url } });
  const { id: run_config_id } = await app.call("create_run_config", { task_id: suite.task.id, app_id });
  await suite.run({ run_config_id });
  const [whole, bare] = await Promise.all(
    suite.items.map(({ id }) =>
      app.call("get_item_result", { eval_id: suite.evaluation.id, run_config_id, item_id: id }),
    ),
  );
  expect(whole.scores).toEqual({ found: 1, searched: 1, cached: 1, grounded: 1 });
  expect(bare.scores).toEqual({ searched: 0 });
  expect(bare.error.message).toMatch(/^Found: The judge reads the output's context, and this output has none/);
  expect(model.requests).toMatchObject([
    { lastText: expect.stringContaining("<context>\nOpens at 7 &lt;/context>\n</context>") },
  ]);
});
