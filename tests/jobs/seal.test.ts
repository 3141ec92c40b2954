import { expect, test } from "vitest";
import { answerRightly, indexOf, waitForJob } from "../support/evals.ts";
import { makeGrant, proposalOf, setUp, splitItems } from "./support.ts";

async function asAgent(script = answerRightly) {
  const parts = await setUp(script, { items: splitItems() });
  const grant_id = await makeGrant(parts.app, { tokens: 10_000_000 });
  const agent = (name, input) => parts.app.asAgent(name, input, { grant_id });
  const run = async (options = {}) =>
    waitForJob(parts.app, (await agent("run_eval", { ...parts.suite.ids, ...options })).job_id);
  return { ...parts, agent, run };
}

const looksIn = (app) =>
  app.wired().platform.store.db.selectFrom("test_looks").select("look").orderBy("number").execute();

test("without a split an agent gets val, and takes no look at test", async () => {
  const { model, app, run } = await asAgent();
  expect((await run()).properties.split).toBe("val");
  expect(model.requests.map(indexOf).sort()).toEqual([10, 11, 12, 13, 14, 15, 16, 17, 18, 19]);
  expect(await looksIn(app)).toEqual([]);
});

test("an agent runs test only whole, and each new run goes into the ledger as its job is made", async () => {
  const { app, suite, agent, run } = await asAgent();
  const sampled = { ...suite.ids, split: "test", sample: 3 };
  await expect(proposalOf(app, "run_eval", sampled)).rejects.toThrow("only by name and whole");
  for (const name of ["run_eval", "estimate_eval"])
    await expect(agent(name, sampled)).rejects.toThrow("only by name and whole");
  await expect(app.asAgent("run_eval", { ...suite.ids, split: "test" })).rejects.toThrow("no budget");
  expect(await looksIn(app)).toEqual([]);

  const { id } = await run({ split: "test" });
  await run({ split: "test" });
  expect(await looksIn(app)).toHaveLength(1);
  await run({ split: "test", fresh: true });
  expect(await looksIn(app)).toHaveLength(2);
  expect((await agent("get_job_result", { id })).summary).toMatchObject({ scored: 10, mean: 1 });
  expect((await agent("estimate_eval", { ...suite.ids, split: "test" })).first_request).toBeNull();
});

test("no job tells an agent of a test item, not even a person's job over all items", async () => {
  const { model, app, suite, agent, run } = await asAgent((request) => request.fail(400, `Bad: ${request.lastText}`));
  const ofAll = (await suite.run()).job;
  const failed = await run({ split: "test" });
  model.script = (request) => request.fail(401, `Denied: ${request.lastText}`);
  const paused = await run({ split: "test" });
  expect([failed.cause, paused.cause]).toEqual(Array(2).fill(expect.stringMatching(/Question 2\d/)));

  const ids = [ofAll.id, failed.id, paused.id];
  const seen = [await agent("list_jobs", {}), await agent("wait_for_jobs", { ids })];
  for (const id of ids)
    for (const name of ["get_job", "get_job_result", "list_job_errors"]) seen.push(await agent(name, { id }));
  seen.push(await proposalOf(app, "resume_job", { id: paused.id }), await agent("cancel_job", { id: paused.id }));
  const text = JSON.stringify(seen);
  expect(text).not.toMatch(/Question 2\d/);
  for (const { id } of suite.items.slice(20)) expect(text).not.toContain(id);
  expect((await agent("get_job_result", { id: ofAll.id })).summary).toBeNull();
  expect((await agent("list_job_errors", { id: ofAll.id })).items).toHaveLength(20);

  await app.call("move_items", { task_id: suite.task.id, ids: [suite.items[0].id], to: "test" });
  expect((await agent("list_job_errors", { id: ofAll.id })).items).toHaveLength(19);
});

test("an agent can't reach test by taking over a person's job", async () => {
  const { app, suite, agent } = await asAgent((request) => request.fail(400));
  for (const options of [{}, { split: "test", sample: 2 }]) {
    const { id } = (await suite.run(options)).job;
    for (const name of ["resume_job", "retry_job_errors"])
      await expect(agent(name, { id })).rejects.toThrow("only by name");
  }
  await expect(agent("run_eval", { ...suite.ids, resume: true })).rejects.toThrow("resume_job");
  await agent("resume_job", { id: (await suite.run({ split: "test" })).job.id });
  expect(await looksIn(app)).toHaveLength(1);
});

test("an agent can't step through test with small budgets, and sees errors and spending only at the end", async () => {
  const script = (request) => (indexOf(request) === 20 ? request.fail(400) : answerRightly(request));
  const { app, agent, run } = await asAgent(script);
  const { id } = await run({ split: "test", concurrency: 1, budget: { tokens: 4250 } });
  expect(await app.call("get_job", { id })).toMatchObject({ status: "paused", progress: { error: 1 } });
  const paused = await agent("get_job", { id });
  expect(paused).toMatchObject({ figures_withheld: true, progress: { error: 0 }, spent: { tokens: 0 } });
  expect(paused.message).not.toMatch(/\d/);

  await agent("resume_job", { id, budget: { tokens: 1_000_000 } });
  const { progress, spent } = await waitForJob(app, id);
  expect(await agent("get_job", { id })).toMatchObject({ progress, spent });
});
