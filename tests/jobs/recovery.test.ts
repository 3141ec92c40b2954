// @module-tag slow
import { sql } from "kysely";
import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { fakeClock } from "../support/clock.ts";
import { onPostgres } from "../support/database.ts";
import { answerRightly, indexOf, makeEval, waitForJob } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { startServer } from "../support/process.ts";
import {
  answerWithUsage,
  CALL_USD,
  gate,
  jobBecomes,
  LLM_JUDGE,
  PRICE,
  setUp,
  throughBackoffs,
  verdict,
} from "./support.ts";

const answerBelow = (limit) => (request) => (indexOf(request) < limit ? answerWithUsage(request) : undefined);

test("killed at 30 of 50, resumed, stopped by its provider and resumed, a job asks for no stored item again", {
  tags: "smoke",
}, async () => {
  // Answers are counted, since items need not reach the model in order.
  const answered = [];
  const answerUpTo = (count) => (request) => {
    if (answered.length === count) return undefined;
    answered.push(indexOf(request));
    return answerWithUsage(request);
  };
  const { model, app, suite } = await setUp(answerUpTo(30), { items: 50, priced: true });
  const id = await suite.start({ concurrency: 4 });
  await jobBecomes(app, id, { progress: { success: 30 } });
  await expect.poll(() => model.requests.length).toBe(34);
  const stored = new Set(answered);

  model.script = (request) => answerUpTo(40)(request) ?? request.fail(401);
  await app.killAndRestart();
  expect(await waitForJob(app, id)).toMatchObject({ status: "paused", progress: { success: 40 } });

  model.script = answerUpTo(Infinity);
  await app.call("resume_job", { id });
  const job = await waitForJob(app, id);
  expect(job).toMatchObject({ status: "succeeded", progress: { total: 50, success: 50, error: 0 } });
  expect(job.spent.tokens).toBe(50 * 110);
  expect(job.spent.usd).toBeCloseTo(50 * CALL_USD, 9);
  expect(job.spent.unconfirmed_usd).toBeGreaterThanOrEqual(4 * CALL_USD);
  expect(model.requests.slice(34).filter((request) => stored.has(indexOf(request)))).toEqual([]);
  expect(answered.toSorted((a, b) => a - b)).toEqual([...Array(50).keys()]);
});

test("a job pauses after three crashes in a row with no progress, and any progress starts the count again", async () => {
  const { model, app, suite } = await setUp(() => undefined);
  const id = await suite.start({ concurrency: 1 });
  async function crashInCall(times: number) {
    for (let crash = 0; crash < times; crash++) {
      await model.nextRequest();
      await app.killAndRestart();
    }
  }
  await crashInCall(2);
  const request = await model.nextRequest();
  request.reply(answerRightly(request));
  await jobBecomes(app, id, { progress: { success: 1 } });
  await crashInCall(3);
  expect(await waitForJob(app, id)).toMatchObject({ status: "paused", pause_reason: "crashes" });
  expect(model.requests).toHaveLength(6);

  model.script = answerRightly;
  await app.call("resume_job", { id });
  expect(await waitForJob(app, id)).toMatchObject({ status: "succeeded", progress: { success: 10 } });
});

test("results whose charges the database refuses are bought three times, and then the job fails", async () => {
  const clock = fakeClock();
  const { model, app, suite } = await setUp(undefined, { items: 4, app: { clock, expectErrors: true } });
  const { store } = app.wired().platform;
  const refuseCharges = onPostgres
    ? sql`alter table spend add check (tokens = 0)`
    : sql`create trigger refuse before insert on spend when new.tokens > 0 begin select raise(abort, 'No'); end`;
  await store.write((tx) => refuseCharges.execute(tx));
  const { job } = await throughBackoffs(app, clock, await suite.start());
  expect(job).toMatchObject({ status: "failed", progress: { success: 0 } });
  expect(model.requests.length).toBeLessThanOrEqual(3 * 4);
  expect(job.spent.unconfirmed_tokens).toBeGreaterThanOrEqual(model.requests.length * 110);
});

test("a failed job can be resumed", async () => {
  const { model, app, suite } = await setUp((request) => request.fail(400));
  const { job } = await suite.run();
  model.script = answerWithUsage;
  await app.call("resume_job", { id: job.id });
  expect(await waitForJob(app, job.id)).toMatchObject({ status: "succeeded", progress: { success: 10, error: 0 } });
  expect((await app.call("list_job_errors", { id: job.id })).items).toEqual([]);
});

test("a shutdown hands a running job to the next start", async () => {
  const { model, app, suite } = await setUp(answerBelow(5));
  const id = await suite.start();
  await jobBecomes(app, id, { progress: { success: 5 } });
  model.script = answerWithUsage;
  await app.restart();
  expect(await waitForJob(app, id)).toMatchObject({ status: "succeeded", spent: { tokens: 10 * 110 } });
});

test.each([false, true])("`resume` carries on a killed job with nothing recovered (fresh: %s)", async (fresh) => {
  const prepare = (platform) => Object.assign(platform.queue, { recover: async () => {} });
  const { model, app, suite } = await setUp(answerBelow(5), { app: { prepare } });
  const id = await suite.start({ fresh, resume: true });
  await jobBecomes(app, id, { progress: { success: 5 } });
  await expect.poll(() => model.requests.length).toBe(10);
  model.script = answerWithUsage;
  await app.killAndRestart();

  const { job } = await suite.run({ fresh, resume: true, concurrency: 2 });
  expect(job).toMatchObject({ id, status: "succeeded", concurrency: 2, progress: { success: 10 } });
  expect(model.requests).toHaveLength(15);
  expect(await suite.start({ fresh, resume: true })).not.toBe(id);
});

test.each([
  { items: 2000, judge: { type: "exact" }, calls: 2000 },
  { items: 200, judge: LLM_JUDGE, calls: 400 },
])(
  "kill -9 halfway through $items items repeats at most twice the concurrency",
  { timeout: 120_000 },
  async ({ calls, ...options }) => {
    const concurrency = 8;
    let killed: Promise<unknown>;
    const model = await startModel((request) => {
      if (request.number === calls / 2) killed = server.kill();
      return request.model === "judge" ? verdict("pass") : answerWithUsage(request);
    });
    const server = await startServer({ model });
    for (const name of ["task", "judge"])
      await server.call("save_model_override", { model: `custom/${name}`, price: PRICE });
    const suite = await makeEval(server, options);
    const id = await suite.start({ concurrency });
    await expect.poll(() => killed, { timeout: 60_000 }).toBeDefined();
    await server.start();

    const job = await waitForJob(server, id);
    const { items } = options;
    expect(job).toMatchObject({ status: "succeeded", progress: { total: items, success: items, error: 0 } });
    expect((await server.call("get_job_result", { id })).summary).toMatchObject({ scored: items, errors: 0, mean: 1 });
    expect(job.spent.tokens).toBe(calls * 110);
    expect(job.spent.usd).toBeCloseTo(calls * CALL_USD, 9);
    const repeated = model.requests.length - calls;
    expect(repeated).toBeLessThanOrEqual(2 * concurrency);
    expect(job.spent.unconfirmed_usd).toBeGreaterThanOrEqual(repeated * CALL_USD);
  },
);

test.runIf(onPostgres)("overlapping jobs in two processes don't both pay for an output", async () => {
  const held = gate();
  const { model, app, suite } = await setUp((request) => held.opened.then(() => answerWithUsage(request)), {
    items: 100,
  });
  await startApp({ model, dataDir: app.dataDir });
  const ids = [];
  for (let count = 0; count < 4; count++) ids.push(await suite.start({ concurrency: 16 }));
  for (const id of ids) await jobBecomes(app, id, { status: "running" });
  held.open();
  const { jobs } = await app.call("wait_for_jobs", { ids });
  expect(jobs.map((job) => job.progress.success)).toEqual([100, 100, 100, 100]);
  expect(model.requests).toHaveLength(100);
});
