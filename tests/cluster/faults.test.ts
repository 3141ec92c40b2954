import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { createStory } from "../crash/story.ts";
import { answerWithUsage, CALL_USD, gate, getJob, PRICE } from "../jobs/support.ts";
import { subagentOf } from "../support/chat.ts";
import { makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { deploy, expectNoErrors, initdb, ownPostgres } from "./support.ts";

const ITEMS = 200;
const CONCURRENCY = 16;

describe.runIf(initdb)("two servers and two workers", () => {
  const postgres = ownPostgres();

  test("finish an eval and a conversation through kill -9, a freeze past the lock and a restart of Postgres", async () => {
    const story = createStory({ budgetUsd: 7 });
    // The model holds back the sub-agents' replies and some of the eval's, so each fault meets calls in flight.
    const faultsOver = gate();
    const asked = { ofEval: 0, ofSubagents: 0 };
    let allowed = 40;
    const model = await startModel(async (request) => {
      if (request.model === "judge") {
        for (const number = ++asked.ofEval; number > allowed; ) await delay(20);
        return answerWithUsage(request);
      }
      const reply = story.script(request);
      if (subagentOf(request)) asked.ofSubagents++;
      return subagentOf(request) ? faultsOver.opened.then(() => reply) : reply;
    });
    const allInFlight = (ofSubagents: number) =>
      expect.poll(() => asked, { timeout: 60_000 }).toEqual({ ofEval: allowed + CONCURRENCY, ofSubagents });

    const site = await deploy(postgres, model);
    const [first, second, killed, frozen] = await Promise.all([
      site.server(),
      site.server(),
      site.worker(),
      site.worker(),
    ]);
    await story.setUp(first);
    await first.call("save_model_override", { model: "custom/judge", price: PRICE });
    const suite = await makeEval(first, {
      items: ITEMS,
      config: { model: "custom/judge", parameters: { max_tokens: 10 } },
    });
    const played = story.play(first, second);
    await expect.poll(() => asked.ofSubagents, { timeout: 60_000 }).toBe(2);
    const id = await suite.start({ concurrency: CONCURRENCY, budget: { usd: 50 } });
    await allInFlight(2);

    await killed.kill();
    frozen.child.kill("SIGSTOP");
    allowed = asked.ofEval + 40;
    const spares = await Promise.all([site.worker(), site.worker()]);
    await allInFlight(4);
    frozen.child.kill("SIGCONT");
    await expect.poll(() => frozen.output.stderr).toContain("Postgres is back");

    await postgres.stop("SIGQUIT");
    allowed = Number.POSITIVE_INFINITY;
    faultsOver.open();
    expect(await second.refusal("get_job", { id })).toMatchObject({ status: 503, code: "storage_unavailable" });
    await postgres.start();

    await played;
    await story.expectTheEnd(second, model);
    await expect.poll(async () => (await getJob(second, id)).status).not.toBe("running");
    const { job, summary } = await first.call("get_job_result", { id });
    expect(job).toMatchObject({ status: "succeeded", progress: { total: ITEMS, success: ITEMS, error: 0 } });
    expect(summary).toMatchObject({ scored: ITEMS, errors: 0, mean: 1 });
    const cells = `select count(*)::int from cells join runs on runs.id = run_id where run_config_id = '${suite.config.id}'`;
    expect(await site.query(cells)).toEqual([{ count: ITEMS }]);
    expect(job.spent.usd + job.spent.unconfirmed_usd).toBeGreaterThanOrEqual(asked.ofEval * CALL_USD - 1e-9);
    await expect.poll(() => site.query("select * from reservations")).toEqual([]);

    // The thawed worker is whole again: alone, it runs the next job.
    await Promise.all(spares.map((worker) => worker.kill("SIGTERM")));
    expect((await suite.run({ fresh: true, sample: 20 })).job.status).toBe("succeeded");
    expectNoErrors(first.process(), second.process(), frozen, ...spares);
  });
});
