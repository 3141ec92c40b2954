import { describe, expect, onTestFinished, test } from "vitest";
import { invalid } from "../../src/core/errors.ts";
import { jobNews } from "../../src/jobs/index.ts";
import { fakeClock } from "../support/clock.ts";
import { answerRightly, waitForJob } from "../support/evals.ts";
import { gate, getJob, jobBecomes, setUp, throughBackoffs } from "./support.ts";
import { stopped, withWorker } from "./test-worker.ts";

describe("the worker's contract", () => {
  test.each([
    ["throws", () => Promise.reject(new Error("No words"))],
    ["returns the wrong shape", async () => ({ eval: 7 })],
  ])("a job is still made when describe %s", async (_, describe) => {
    const { app, start } = await withWorker({ describe });
    expect(await waitForJob(app, await start())).toMatchObject({ status: "succeeded", properties: {} });
  });

  test("a job whose worker can't pause is refused a pause, and can be cancelled", async () => {
    const { app, start } = await withWorker({ canPause: false, run: (_, slice) => stopped(slice) });
    const id = await start();
    expect(await app.refusal("pause_job", { id })).toMatchObject({
      status: 409,
      message: expect.stringContaining("Cancel"),
    });
    expect(await app.call("cancel_job", { id })).toMatchObject({ status: "cancelled", can_pause: false });
  });

  test("a recount that can't know the errors keeps the live count", async () => {
    const entry = { item_id: "item_a", repeat: 0, run_config_id: null, stage: "judge", message: "No" };
    const { app, start } = await withWorker({
      run: (_, slice) => slice.commit({ success: 9, failed: [{ unit: "a", entry }] }),
      recount: async () => ({ total: 8, success: 7 }),
    });
    expect((await waitForJob(app, await start())).progress).toEqual({ total: 8, success: 7, error: 1 });
  });

  test("a worker's refusal fails the job at once", async () => {
    const { app, start } = await withWorker({ run: () => Promise.reject(invalid("The eval is gone.")) });
    expect(await waitForJob(app, await start())).toMatchObject({ status: "failed", cause: "The eval is gone." });
  });

  test("a worker that keeps throwing fails its job, and an error that can't be printed shows its class", async () => {
    class Unprintable {
      toString() {
        throw new Error("No");
      }
    }
    const clock = fakeClock();
    let runs = 0;
    const run = async () => {
      runs++;
      throw new Unprintable();
    };
    const { app, start } = await withWorker({ run }, { clock, expectErrors: true });
    const { job } = await throughBackoffs(app, clock, await start());
    expect(job).toMatchObject({ status: "failed", cause: "Unprintable" });
    expect(runs).toBe(3);
  });

  test("a slice that another process has taken can commit nothing more", async () => {
    const resumed = gate();
    const outcomes = [];
    const run = async (_, slice) => {
      await resumed.opened;
      await slice.commit({ success: 5 }).then(
        () => outcomes.push("committed"),
        () => outcomes.push("refused"),
      );
    };
    const { app, start } = await withWorker({ run });
    const id = await start();
    await jobBecomes(app, id, { status: "running" });
    await app.wired().platform.store.write((tx) => tx.updateTable("job_slices").set({ epoch: 99 }).execute());
    resumed.open();
    await expect.poll(() => outcomes[0]).toBe("refused");
  });
});

describe("endings", () => {
  test("each pause and ending is told once", async () => {
    let runs = 0;
    const { app, start, halts, act } = await withWorker({ run: async (_, slice) => ++runs === 1 && stopped(slice) });
    const id = await start();
    await expect.poll(() => runs).toBe(1);
    await act("pause", id);
    await act("resume", id);
    await waitForJob(app, id);
    await app.restart();
    await waitForJob(app, await start());
    expect(halts.filter(([job]) => job === id).map(([, status]) => status)).toEqual(["paused", "succeeded"]);
  });

  test.each(["pause", "cancel"])("a %s that races with completion gives one consistent ending", async (action) => {
    let finish = gate();
    const { app, start, halts, act } = await withWorker({ run: () => finish.opened });
    for (const turns of [0, 1, 3, 10, 30, 100]) {
      finish = gate();
      const id = await start();
      await jobBecomes(app, id, { status: "running" });
      finish.open();
      for (let turn = 0; turn < turns; turn++) await new Promise(setImmediate);
      const told = await act(action, id).then(
        (job) => job.status,
        (error) => (error.status === 409 ? "succeeded" : error),
      );
      await waitForJob(app, await start());
      expect((await getJob(app, id)).status).toBe(told);
      expect(halts.filter(([job]) => job === id)).toEqual([[id, told]]);
    }
  });

  test("an action in the wrong state gets 409, and the right one 202", async () => {
    const { app, start } = await withWorker({ run: (_, slice) => stopped(slice) });
    const id = await start();
    const post = async (action) => (await app.request(`/api/jobs/${id}/${action}`, { method: "POST" })).status;
    expect(await app.refusal("delete_job", { id })).toMatchObject({ status: 409 });
    const answers = [];
    for (const action of [
      "resume",
      "retry_errors",
      "pause",
      "pause",
      "resume",
      "cancel",
      "cancel",
      "resume",
      "pause",
    ]) {
      answers.push(await post(action));
    }
    expect(answers).toEqual([409, 409, 202, 409, 202, 202, 409, 409, 409]);
    await app.call("delete_job", { id });
    expect(await app.refusal("get_job", { id })).toMatchObject({ status: 404 });
  });

  test("a resume soon after a pause keeps the slow calls in flight, and the job says that there are some", async () => {
    const clock = fakeClock();
    const { model, app, suite } = await setUp(() => undefined, { app: { clock } });
    const id = await suite.start({ concurrency: 2 });
    const inFlight = [await model.nextRequest(), await model.nextRequest()];
    const waiting = { message: expect.stringContaining("Calls in flight") };
    await app.call("pause_job", { id });
    await jobBecomes(app, id, { status: "paused", waiting });
    clock.advance(3000);
    expect(await app.call("resume_job", { id })).toMatchObject({ status: "pending", waiting });
    await expect.poll(clock.waits).toHaveLength(2);
    clock.advance(60_000);

    model.script = answerRightly;
    for (const request of inFlight) request.reply(answerRightly(request));
    expect(await waitForJob(app, id)).toMatchObject({ progress: { success: 10 }, waiting: null });
    expect(model.requests).toHaveLength(10);
  });

  test("a pause lets calls in flight finish, starts no more, and outlasts a restart", async () => {
    const { model, app, suite } = await setUp(() => undefined);
    const id = await suite.start({ concurrency: 2 });
    const inFlight = [await model.nextRequest(), await model.nextRequest()];
    expect(await app.call("pause_job", { id })).toMatchObject({ status: "paused", pause_reason: "user" });
    for (const request of inFlight) request.reply(answerRightly(request));
    await jobBecomes(app, id, { progress: { success: 2 } });
    await app.restart();
    expect((await getJob(app, id)).status).toBe("paused");

    model.script = answerRightly;
    await app.call("resume_job", { id });
    expect((await waitForJob(app, id)).progress.success).toBe(10);
    expect(model.requests).toHaveLength(10);
  });

  test("progress and the ending are told on the bus", async () => {
    const finish = gate();
    onTestFinished(finish.open);
    async function run(_, slice) {
      for (const success of [1, 2, 3]) await slice.commit({ success });
      await finish.opened;
    }
    const { app, start } = await withWorker({ run });
    const told = [];
    app.wired().platform.bus.subscribe(jobNews, ({ job }) => told.push([job.status, job.progress.success]));
    await start();
    await expect.poll(() => told.at(-1)).toEqual(["running", 3]);
    finish.open();
    await expect.poll(() => told.at(-1)).toEqual(["succeeded", 3]);
  });

  test("a cancel cuts off calls in flight, and shows them as unconfirmed spend", async () => {
    const { model, app, suite } = await setUp(() => undefined);
    const id = await suite.start({ concurrency: 1 });
    const request = await model.nextRequest();
    await app.call("cancel_job", { id });
    expect(await request.abandoned).toBe(true);
    await expect.poll(async () => (await getJob(app, id)).spent.unconfirmed_tokens).toBeGreaterThan(0);
    expect(await getJob(app, id)).toMatchObject({ status: "cancelled", progress: { success: 0, error: 0 } });
  });

  test("a job whose task is deleted under it fails, and stops calling", async () => {
    const { model, app, suite } = await setUp(() => undefined, { items: 200 });
    const id = await suite.start({ concurrency: 1 });
    const request = await model.nextRequest();
    await app.call("delete_task", { id: suite.task.id });
    model.script = answerRightly;
    request.reply("Answer 0");
    expect(await waitForJob(app, id)).toMatchObject({ status: "failed" });
    expect(model.requests.length).toBeLessThan(50);
  });
});

describe("waiting and listing", () => {
  test("a wait answers in the order asked, and on a timeout with what it has", async () => {
    let runs = 0;
    const { app, start } = await withWorker({ run: async (_, slice) => ++runs > 1 && stopped(slice) });
    const done = (await waitForJob(app, await start())).id;
    const ids = [await start(), done];
    expect(await app.call("wait_for_jobs", { ids, timeout: 0.05 })).toMatchObject({
      timed_out: true,
      jobs: [
        { id: ids[0], ended_at: null },
        { id: done, status: "succeeded" },
      ],
    });
    expect(await app.refusal("wait_for_jobs", { ids: [done, "job_none"] })).toMatchObject({ status: 404 });
  });

  test("a waiter that disconnects affects neither the job nor other waiters", async () => {
    const clock = fakeClock();
    const finish = gate();
    onTestFinished(finish.open);
    const { app, start } = await withWorker({ run: () => finish.opened }, { clock });
    const waiting = () => clock.waits().filter((ms) => ms === 777_000).length;
    const input = { ids: [await start()], timeout: 777 };
    const leaving = new AbortController();
    const left = app.call("wait_for_jobs", input, { signal: leaving.signal }).catch(() => "left");
    const stayed = app.call("wait_for_jobs", input);
    await expect.poll(waiting).toBe(2);
    leaving.abort();
    expect(await left).toBe("left");
    await expect.poll(waiting).toBe(1);
    finish.open();
    expect(await stayed).toMatchObject({ timed_out: false, jobs: [{ status: "succeeded" }] });
  });

  test("jobs are listed newest first, in pages, and filtered", async () => {
    const { app, start } = await withWorker();
    const ids = [await start(), await start({ project_id: "project_b" }), await start()];
    await app.call("wait_for_jobs", { ids });
    const listed = async (filter) => (await app.call("list_jobs", filter)).items.map((job) => job.id);
    const { next_cursor: cursor } = await app.call("list_jobs", { limit: 2 });
    expect(await listed({ status: "succeeded", type: "noop" })).toEqual(ids.toReversed());
    expect(await listed({ cursor })).toEqual([ids[0]]);
    expect(await listed({ project_id: "project_b" })).toEqual([ids[1]]);
    expect([await listed({ status: "running" }), await listed({ type: "eval" })]).toEqual([[], []]);
    expect(await app.refusal("list_jobs", { cursor: "nonsense" })).toMatchObject({ status: 400 });
  });
});
