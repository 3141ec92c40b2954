import pLimit from "p-limit";
import { isActive, type Waiting } from "../core/jobs/job.ts";
import type { Account } from "../models/index.ts";
import type { Platform } from "../platform/platform.ts";
import { fromJson, toJson } from "../storage/json.ts";
import { type Control, watch } from "./control.ts";
import { concurrencyOf, copyWaitingToJob, type Hold, updateHeldSlice } from "./hold.ts";
import { createPace, logErrors, sumSlices } from "./progress.ts";
import { type Parts, updateJob } from "./transitions.ts";
import type { Pause, Slice } from "./worker.ts";

/** Why a worker's `run` came to an end. */
export type SliceExit =
  { type: "finished" } | { type: "stopped" } | { type: "paused"; pause: Pause } | { type: "faulted"; error: unknown };

/** A slice with no call in flight stops well within this. It only affects a message, so it is not on the platform's clock. */
const SHOW_DRAINING_AFTER_MS = 500;
const DRAINING: Waiting = { until: null, message: "Calls in flight are finishing, and their results will be kept." };

/** Runs a held slice's worker, and stores what it reports. */
export function createSliceRunner(platform: Platform, { transitions, workerOf }: Parts) {
  const { clock, log, store } = platform;

  function createCommit(hold: Hold, control: Control): Slice["commit"] {
    const timeLeft = createPace(clock);
    const announceSoon = transitions.announcer(hold.job.id, control.closed);
    return async (report, work) => {
      const counts = { success: report.success, reused: report.reused };
      const checkpoint = report.checkpoint === undefined ? undefined : toJson<unknown>(report.checkpoint);
      const advanced = report.success > hold.slice.success || (checkpoint && checkpoint !== hold.slice.checkpoint);
      const job = await store.write(async (tx) => {
        const before = await updateHeldSlice(tx, hold, { ...counts, checkpoint, faults: 0 });
        await work?.(tx);
        const { success, reused } = before.slices === 1 ? counts : await sumSlices(tx, before.id);
        const error = Math.max(0, before.error + (await logErrors(tx, before, report)));
        if (hold.slice.crashes > 0 && (advanced || error > before.error))
          await updateHeldSlice(tx, hold, { crashes: 0 });
        const total = Math.max(report.total ?? before.total, success + error);
        const remaining_ms = isActive(before.status) ? timeLeft(success + error, total) : null;
        return updateJob(tx, before.id, { total, success, error, reused, remaining_ms });
      });
      control.follow(job);
      announceSoon();
    };
  }

  /** Stores the worker's waits in order. Once the slice is stopping, the only wait is for its calls in flight. */
  function createWaits(hold: Hold, { stopping, closed }: Control) {
    const inOrder = pLimit(1);
    const write = (waiting: Waiting | null): Promise<void> =>
      store
        .write(async (tx) => {
          const job = await updateHeldSlice(tx, hold, { waiting: waiting && toJson(waiting) });
          await transitions.announce(tx, await copyWaitingToJob(tx, job));
        })
        .catch((error: unknown) => log.warn({ err: error, job: hold.job.id }, "A job's wait could not be stored"));
    let timer: NodeJS.Timeout | undefined;
    stopping.addEventListener("abort", () => {
      if (!closed.aborted) timer = setTimeout(() => inOrder(write, DRAINING), SHOW_DRAINING_AFTER_MS);
    });
    return {
      set(waiting: Waiting | null): void {
        if (!stopping.aborted && !closed.aborted) void inOrder(write, waiting);
      },
      /** Nothing is stored after this has resolved. */
      close(): Promise<void> {
        clearTimeout(timer);
        return inOrder(() => {});
      },
    };
  }

  return async (hold: Hold, account: Account, shutdown: AbortSignal): Promise<SliceExit> => {
    const { job, slice } = hold;
    if (slice.finished_attempt === job.attempt) return { type: "finished" };
    const control = watch(platform, job, shutdown);
    const waits = createWaits(hold, control);
    let pause: Pause | undefined;
    try {
      await control.refresh();
      const worker = workerOf(job.type);
      await worker.run(worker.params.parse(fromJson(job.params)), {
        jobId: job.id,
        grantId: job.grant_id,
        index: slice.number,
        of: job.slices,
        concurrency: concurrencyOf(hold),
        onlyErrors: job.only_errors === 1,
        checkpoint: slice.checkpoint === null ? undefined : worker.checkpoint?.parse(fromJson(slice.checkpoint)),
        account,
        stopping: control.stopping,
        aborted: control.aborted,
        commit: createCommit(hold, control),
        pause(reason) {
          if (!control.stopping.aborted) pause = reason;
          control.stop(reason.reason);
        },
        setWaiting: waits.set,
        async failedAmong(units) {
          const logged = store.db.selectFrom("job_errors").select("unit").where("job_id", "=", job.id);
          return new Set((await logged.where("unit", "in", units).execute()).map((row) => row.unit));
        },
      });
    } catch (error) {
      if (error !== control.stopping.reason && error !== control.aborted.reason) return { type: "faulted", error };
    } finally {
      control.close();
      await waits.close();
    }
    if (pause) return { type: "paused", pause };
    return { type: control.stopping.aborted ? "stopped" : "finished" };
  };
}
