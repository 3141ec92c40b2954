import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { answerWithUsage, CALL_USD, gate, getJob, PRICE } from "../jobs/support.ts";
import { makeEval, waitForJob } from "../support/evals.ts";
import { tempFile } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { spawnCli } from "../support/process.ts";
import { deploy, expectNoErrors, initdb, ownPostgres } from "./support.ts";

describe.runIf(initdb)("a server and two workers", () => {
  const postgres = ownPostgres();

  async function start(script) {
    const model = await startModel(script);
    const site = await deploy(postgres, model);
    const [server, ...workers] = await Promise.all([site.server(), site.worker(), site.worker()]);
    await server.call("save_model_override", { model: "custom/task", price: PRICE });
    return { model, site, server, workers };
  }

  test("keep to one budget", async () => {
    const held = gate();
    const { model, server, workers } = await start(async (request) => {
      if (request.number > 1) await held.opened;
      return answerWithUsage(request);
    });
    const suite = await makeEval(server, { items: 400, config: { parameters: { max_tokens: 10 } } });
    const id = await suite.start({ concurrency: 16, budget: { usd: 0.3 } });
    // The first bill, and then more than one worker's share.
    await expect.poll(() => model.requests.length).toBe(1 + 16);
    held.open();

    const job = await waitForJob(server, id);
    expect(job).toMatchObject({ status: "paused", pause_reason: "budget" });
    await expect.poll(async () => (await getJob(server, id)).progress.success - model.requests.length).toBe(0);
    expect(model.requests.length * CALL_USD).toBeLessThanOrEqual(0.3 + 1e-9);
    expect(model.requests.length * CALL_USD).toBeGreaterThan(0.27);
    expectNoErrors(server.process(), ...workers);
  });

  test("make one first call between them to a server that bills beyond the output limit", async () => {
    const usage = { prompt_tokens: 10, completion_tokens: 3000 };
    const { model, server } = await start(() => delay(500, { text: "Hi", usage }));
    const suite = await makeEval(server, { items: 40, config: { parameters: { max_tokens: 10 } } });
    const { job } = await suite.run({ concurrency: 16, budget: { tokens: 5000 } });
    expect(job.pause_reason).toBe("budget");
    expect(model.requests).toHaveLength(1);
  });

  test("are asked for by an eval that none has taken", async () => {
    const site = await deploy(postgres);
    const args = ["eval", tempFile("log.csv", "text,said,label\nHi,a,a\n"), "--output", "said", "--expected", "label"];
    const { output, ended } = spawnCli(args, { ...site.env, WHETSTONE_WORKER_CONCURRENCY: "0" });
    await expect.poll(() => output.stderr).toContain("check that a worker is running");
    await site.worker();
    expect(await ended).toMatchObject({ code: 0, stdout: expect.stringContaining("100.0%") });
  });

  test("share a provider's limit", async () => {
    const held = gate();
    const { model, site, server } = await start((request) =>
      held.opened.then(() => delay(50, answerWithUsage(request))),
    );
    await server.call("save_provider", { name: "custom", max_concurrency: 3 });
    const suite = await makeEval(server, { items: 40 });
    const id = await suite.start({ concurrency: 16 });
    // Each worker is about to call.
    await expect.poll(() => site.query("select id from reservations")).toHaveLength(2);
    await expect.poll(() => model.requests.length).toBeGreaterThanOrEqual(3);
    held.open();

    expect((await waitForJob(server, id)).progress.success).toBe(40);
    expect(model.mostInFlight).toBe(3);
  });

  test("hand work back at SIGTERM, without waiting for the model or for a lock to run out", async () => {
    const { model, site, server, workers } = await start(undefined);
    const suite = await makeEval(server, { items: 40 });
    const id = await suite.start({ concurrency: 16 });
    await expect.poll(() => model.requests.length).toBe(16);

    const endings = await Promise.all(workers.map((worker) => worker.kill("SIGTERM")));
    expect(endings).toMatchObject([0, 1].map(() => ({ code: 0, stderr: "" })));
    expect(await site.query("select held from job_slices")).toEqual([{ held: 0 }, { held: 0 }]);
    expect(await site.query("select * from reservations")).toEqual([]);
    expect(await site.query("select state from bullmq.job")).toEqual([{ state: "waiting" }, { state: "waiting" }]);

    model.script = answerWithUsage;
    await site.worker();
    expect(await waitForJob(server, id)).toMatchObject({ status: "succeeded", spent: { tokens: 40 * 110 } });
  });
});
