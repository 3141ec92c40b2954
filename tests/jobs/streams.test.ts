import { expect, test } from "vitest";
import { answerRightly, waitForJob } from "../support/evals.ts";
import { answerWithUsage, gate, LLM_JUDGE, makeGrant, proposalOf, setUp, verdict } from "./support.ts";

async function collect(events) {
  const all = [];
  for await (const event of await events) if (event.event !== "keepalive") all.push(event);
  return all;
}

/** Rates a right and a wrong output of each of five items. */
async function withRatings() {
  const parts = await setUp((request) => verdict(request.lastText.includes("Answer") ? "pass" : "fail"), { items: 5 });
  const { app, suite } = parts;
  for (const { id: item_id, expected } of suite.items) {
    await app.call("rate_output", { item_id, output: expected, scores: { correct: 1 } });
    await app.call("rate_output", { item_id, output: "No idea", scores: { correct: 0 } });
  }
  return { ...parts, judge: await suite.addJudge(LLM_JUDGE), eval_id: suite.ids.eval_id };
}

test("run_comparison starts a job for each run config and streams them to their end", async () => {
  const { app, suite } = await setUp();
  const run_config_ids = [suite.config.id, (await suite.addRunConfig({ system: "Be brief." })).id];
  const events = await collect(app.events("run_comparison", { eval_id: suite.ids.eval_id, run_config_ids }));
  expect(events[0]).toMatchObject({ event: "progress", data: { progress: { total: 20, success: 0 } } });
  expect(events.at(-1)).toMatchObject({ event: "done", data: { progress: { total: 20, success: 20, error: 0 } } });
  expect(events.at(-1).data.jobs.map((job) => job.properties.run_config.id)).toEqual(run_config_ids);
});

test("the jobs of a stream outlive its connection, and one bad id starts none", async () => {
  const held = gate();
  const { app, suite } = await setUp((request) => held.opened.then(() => answerRightly(request)));
  const input = { eval_id: suite.ids.eval_id, run_config_ids: [suite.config.id] };
  await expect(app.asAgent("run_comparison", input)).rejects.toThrow("Only a person");
  expect((await app.refusal("run_comparison", { ...input, run_config_ids: [suite.config.id, "none"] })).status).toBe(
    404,
  );
  expect((await app.call("list_jobs")).items).toEqual([]);

  const events = await app.events("run_comparison", input);
  for await (const { event } of events) if (event === "progress") break;
  held.open();
  const [{ id }] = (await app.call("list_jobs")).items;
  expect((await waitForJob(app, id)).status).toBe("succeeded");
});

test("the jobs of a comparison share its budget", async () => {
  const config = { parameters: { max_tokens: 10 }, system: "Answer. ".repeat(10) };
  const { model, app, suite } = await setUp(answerWithUsage, { config });
  const run_config_ids = [suite.config.id, (await suite.addRunConfig({ ...config, template: "So: {{text}}" })).id];
  const input = { eval_id: suite.ids.eval_id, run_config_ids, budget: { tokens: 1000 } };
  const { jobs } = (await collect(app.events("run_comparison", input))).at(-1).data;
  expect(jobs.map((job) => job.pause_reason)).toEqual(["budget", "budget"]);
  expect(model.requests.length).toBe(8);
});

test("run_calibration has every judge score every rated output, and pays for each verdict once", async () => {
  const { model, app, eval_id } = await withRatings();
  for (const _ of [1, 2]) {
    const { data } = (await collect(app.events("run_calibration", { eval_id }))).at(-1);
    expect(data.progress).toEqual({ total: 20, success: 20, error: 0 });
    expect(data.jobs).toMatchObject(Array(2).fill({ type: "calibration", status: "succeeded" }));
  }
  expect(model.requests).toHaveLength(10);
  expect((await app.call("get_calibration", { eval_id })).judges).toMatchObject(Array(2).fill({ kappa: 1 }));
});

test("an agent calibrates with approval, and only where there are ratings", async () => {
  const { app, eval_id, judge } = await withRatings();
  const input = { eval_id, eval_config_ids: [judge.id] };
  const { summary, spend } = await proposalOf(app, "calibrate_judges", input);
  // The other four are of test items.
  expect(summary).toContain("6 rated outputs");
  await expect(app.asAgent("calibrate_judges", input)).rejects.toThrow("no budget");
  const { job_ids } = await app.asAgent("calibrate_judges", input, { grant_id: await makeGrant(app, spend.budget) });
  expect(await waitForJob(app, job_ids[0])).toMatchObject({ status: "succeeded", progress: { success: 6 } });

  const unrated = await setUp();
  expect((await unrated.app.refusal("calibrate_judges", { eval_id: unrated.suite.ids.eval_id })).message).toContain(
    "rate some",
  );
});
