import { describe, expect, test } from "vitest";
import { z } from "zod";
import { agentCaller } from "../../src/operations/caller.ts";
import { onPostgres } from "../support/database.ts";
import { waitForJob } from "../support/evals.ts";
import { gate, getJob, jobBecomes } from "./support.ts";
import { stopped, withWorker } from "./test-worker.ts";

describe("a job that is not shaped like an eval", () => {
  test("carries on after a crash from the checkpoint that was committed with its results", async () => {
    const found = [];
    const { app, start } = await withWorker({
      checkpoint: z.object({ round: z.number() }),
      async run(_, slice) {
        if (found.push(slice.checkpoint) > 1) return;
        await slice.commit({ success: 1, checkpoint: { round: 1 } });
        const failing = () => Promise.reject(new Error("The results can't be stored"));
        await expect(slice.commit({ success: 2, checkpoint: { round: 2 } }, failing)).rejects.toThrow();
        await slice.commit({ success: 3 });
        await stopped(slice);
      },
    });
    const id = await start();
    await jobBecomes(app, id, { progress: { success: 3 } });
    await app.killAndRestart();
    await waitForJob(app, id);
    expect(found).toEqual([undefined, { round: 1 }]);
  });

  test("keeps properties of its own", async () => {
    const properties = { title: "Search", rounds: 4, models: ["a", "b"] };
    const { app, start } = await withWorker({ describe: async () => properties });
    expect((await waitForJob(app, await start())).properties).toEqual(properties);
  });

  test("logs errors that are about no item, which agents read unless the job is sealed", async () => {
    const entry = { stage: "reflect", message: "No text came back" };
    const { app, start } = await withWorker({
      run: (_, slice) => slice.commit({ success: 1, reused: 1, failed: [{ unit: "round-1", entry }] }),
    });
    const logged = [{ ...entry, item_id: null, repeat: 0, run_config_id: null }];
    for (const sealed of [false, true]) {
      const { id, reused } = await waitForJob(app, await start({ sealed }));
      expect(reused).toBe(1);
      expect((await app.call("list_job_errors", { id })).items).toEqual(logged);
      expect((await app.asAgent("list_job_errors", { id })).items).toEqual(sealed ? [] : logged);
      expect((await app.asAgent("get_job", { id })).reused).toBe(sealed ? null : 1);
    }
  });

  test.for([false, true])("is cut into slices only if its worker asks: %s", async (canSlice) => {
    const shares = [];
    const run = async (_, slice) => {
      shares.push(slice.concurrency);
      await slice.commit({ success: 2, reused: 1 });
      await slice.commit({ success: 3 });
    };
    const { app, start } = await withWorker({ canSlice, run });
    const job = await waitForJob(app, await start({ concurrency: 16 }));
    expect(shares).toEqual(canSlice && onPostgres ? [8, 8] : [16]);
    expect(job).toMatchObject({ reused: shares.length, progress: { success: 3 * shares.length } });
  });

  test("shows a long wait until it is over, the slice ends or its process dies", async () => {
    const waiting = { until: 2_000_000_000_000, message: "The provider asked for a wait." };
    const slices = [];
    const { app, start, act } = await withWorker({ run: (_, slice) => slices.push(slice) && stopped(slice) });
    const id = await start();
    async function waitInRun(count) {
      await expect.poll(() => slices.length).toBe(count);
      expect(await getJob(app, id)).toMatchObject({ status: "running", waiting: null });
      slices.at(-1).setWaiting(waiting);
      await jobBecomes(app, id, { waiting });
    }
    await waitInRun(1);
    slices[0].setWaiting(null);
    await jobBecomes(app, id, { waiting: null });
    await waitInRun(1);
    await act("pause", id);
    await act("resume", id);
    await waitInRun(2);
    await app.killAndRestart();
    await waitInRun(3);
  });
});

describe("jobs that are started to run one after another", () => {
  const named = (...names) => names.map((name) => ({ params: { name }, fingerprint: name }));

  async function withSequence() {
    const started = [];
    const gates = { a: gate(), b: gate(), c: gate(), d: gate() };
    const run = ({ name }, slice) => started.push(name) && Promise.race([gates[name].opened, stopped(slice)]);
    return { started, gates, ...(await withWorker({ params: z.object({ name: z.string() }), run })) };
  }

  test("each starts once all before it have ended or paused, after a crash too", async () => {
    const { app, startMany, started, gates, act } = await withSequence();
    const [a, b, c, d] = await startMany(named("a", "b", "c", "d"), { sequential: true });
    await expect.poll(() => started).toEqual(["a"]);
    await act("cancel", b);
    await app.killAndRestart();
    await expect.poll(() => started).toEqual(["a", "a"]);
    expect(await getJob(app, c)).toMatchObject({ status: "pending", waiting: { until: null } });
    await act("pause", a);
    await jobBecomes(app, c, { status: "running", waiting: null });
    expect(await getJob(app, d)).toMatchObject({ status: "pending" });
    gates.c.open();
    await expect.poll(() => started).toEqual(["a", "a", "c", "d"]);
  });

  test("resuming puts unfinished and new jobs in a new order under one new budget", async () => {
    const { app, startMany, started, gates, act } = await withSequence();
    const [a, b, d] = await startMany(named("a", "b", "d"), { sequential: true, budget: { tokens: 10 } });
    await expect.poll(() => started).toEqual(["a"]);
    await act("pause", b);
    const options = { resume: true, sequential: true, budget: { tokens: 20 } };
    const ids = await startMany(named("c", "b", "a"), options);
    expect(ids.slice(1)).toEqual([b, a]);
    const { db } = app.wired().platform.store;
    const grants = db.selectFrom("jobs").innerJoin("grants", "grants.id", "grant_id").where("jobs.id", "in", ids);
    expect(await grants.select(["grants.id", "tokens"]).distinct().execute()).toMatchObject([{ tokens: 20 }]);

    // The job that was left behind no longer waits for those that moved.
    gates.d.open();
    await waitForJob(app, d);
    for (const name of ["a", "b", "c"]) gates[name].open();
    await app.call("wait_for_jobs", { ids });
    expect(started.filter((name) => name !== "d")).toEqual(["a", "c", "b", "a"]);
    await expect(startMany(named("a"), options, agentCaller())).rejects.toThrow("resume_job");
  });
});
