import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { answerWithUsage, getJob } from "../jobs/support.ts";
import { makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { deploy, expectNoErrors, initdb, ownPostgres } from "./support.ts";

/** What `answerWithUsage` bills. */
const CALL_TOKENS = 110;

describe.runIf(initdb)("two jobs under one tight budget, on two workers with one slice each", () => {
  const postgres = ownPostgres();

  async function start(script, tokens: number) {
    const model = await startModel(script);
    const site = await deploy(postgres, model);
    const [server, ...workers] = await Promise.all([site.server(), site.worker(), site.worker()]);
    const suite = await makeEval(server, { items: 500, config: { parameters: { max_tokens: 100 } } });
    const other = await suite.addRunConfig({ name: "Other", parameters: { max_tokens: 101 } });
    const run_config_ids = [suite.config.id, other.id];
    const stream = await server.open("run_comparison", {
      eval_id: suite.ids.eval_id,
      run_config_ids,
      concurrency: 8,
      budget: { tokens },
    });
    await stream.body.cancel();
    const ids = (await server.call("list_jobs")).items.map(({ id }) => id);
    return { model, site, server, workers, jobs: () => Promise.all(ids.map((id) => getJob(server, id))) };
  }

  async function expectBudgetUsedUp({ model, site, jobs }, tokens: number) {
    await expect.poll(async () => (await jobs()).map((job) => job.pause_reason)).toEqual(["budget", "budget"]);
    await expect.poll(() => site.query("select id from reservations")).toEqual([]);
    const counted = (await jobs()).reduce((sum, { spent }) => sum + spent.tokens + spent.unconfirmed_tokens, 0);
    expect(counted).toBeGreaterThanOrEqual(model.requests.length * CALL_TOKENS);
    expect(counted).toBeLessThanOrEqual(tokens);
    expect(counted).toBeGreaterThan(tokens - 500);
  }

  test("the survivor doesn't wait for ever for the reservation of a worker that was killed", async () => {
    const started = await start((request) => (request.number === 1 ? answerWithUsage(request) : undefined), 20_000);
    const { model, workers } = started;
    await expect.poll(() => model.requests.length).toBe(17);
    await workers[0].kill();
    model.script = answerWithUsage;
    for (const request of model.requests.slice(1)) request.reply(answerWithUsage(request));
    await expectBudgetUsedUp(started, 20_000);
    expectNoErrors(started.server.process(), workers[1]);
  });

  test("workers that are killed at random never stall the jobs or pass the budget", async () => {
    const started = await start((request) => delay(100, answerWithUsage(request)), 60_000);
    const { site, workers, jobs } = started;
    const done = async () => (await jobs()).reduce((sum, { progress }) => sum + progress.success, 0);
    const kills = fc.sample(fc.tuple(fc.nat(1), fc.integer({ min: 5, max: 40 })), { seed: 13, numRuns: 4 });
    for (const [number, [victim, afterItems]] of kills.entries()) {
      const target = (await done()) + afterItems;
      await expect.poll(done).toBeGreaterThanOrEqual(target);
      await workers[victim].kill();
      // The last survivor has to finish alone.
      if (number < kills.length - 1) workers[victim] = await site.worker();
    }
    await expectBudgetUsedUp(started, 60_000);
  });
});
