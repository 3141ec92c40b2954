import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { answerWithUsage, CALL_USD, getJob, PRICE } from "../jobs/support.ts";
import { makeEval, waitForJob } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { deploy, expectNoErrors, initdb, ownPostgres } from "./support.ts";

const ITEMS = 300;

describe.runIf(initdb)("two servers and two workers", () => {
  const postgres = ownPostgres();

  test("finish an eval through kill -9, a freeze past the lock and a restart of Postgres", async () => {
    // The model answers so many requests and holds the rest, so each fault meets calls in flight.
    let allowed = 50;
    const model = await startModel(async (request) => {
      while (request.number > allowed) await delay(20);
      return answerWithUsage(request);
    });
    const site = await deploy(postgres, model);
    const [first, second, killed, frozen] = await Promise.all([
      site.server(),
      site.server(),
      site.worker(),
      site.worker(),
    ]);
    await first.call("save_model_override", { model: "custom/task", price: PRICE });
    const suite = await makeEval(first, { items: ITEMS, config: { parameters: { max_tokens: 10 } } });
    const id = await suite.start({ concurrency: 16, budget: { usd: 5 } });
    const allInFlight = () => expect.poll(() => model.requests.length, { timeout: 60_000 }).toBe(allowed + 16);
    const allowMore = () => (allowed = model.requests.length + 40);
    await allInFlight();

    await killed.kill();
    frozen.child.kill("SIGSTOP");
    allowMore();
    const spares = await Promise.all([site.worker(), site.worker()]);
    await allInFlight();
    frozen.child.kill("SIGCONT");
    await expect.poll(() => frozen.output.stderr).toContain("Postgres is back");

    await postgres.stop("SIGQUIT");
    allowed = Number.POSITIVE_INFINITY;
    expect(await second.refusal("get_job", { id })).toMatchObject({ status: 503, code: "storage_unavailable" });
    await postgres.start();

    await expect.poll(async () => (await getJob(second, id)).status, { timeout: 60_000 }).not.toBe("running");
    const job = await waitForJob(second, id);
    expect(job).toMatchObject({ status: "succeeded", progress: { total: ITEMS, success: ITEMS, error: 0 } });
    expect((await first.call("get_job_result", { id })).summary).toMatchObject({ scored: ITEMS, errors: 0, mean: 1 });
    expect(await site.query("select count(*)::int from cells")).toEqual([{ count: ITEMS }]);
    expect(job.spent.usd + job.spent.unconfirmed_usd).toBeGreaterThanOrEqual(model.requests.length * CALL_USD - 1e-9);
    expect(await site.query("select * from reservations")).toEqual([]);

    // The thawed worker is whole again: alone, it runs the next job.
    await Promise.all(spares.map((worker) => worker.kill("SIGTERM")));
    expect((await suite.run({ fresh: true, sample: 20 })).job.status).toBe("succeeded");
    expectNoErrors(first.process(), second.process(), frozen, ...spares);
  });
});
