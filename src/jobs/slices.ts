import pLimit from "p-limit";
import { StorageError, UserError } from "../core/errors.ts";
import { ACTIVE_STATUSES, isActive, type Waiting } from "../core/jobs/job.ts";
import type { Account } from "../models/index.ts";
import type { Platform } from "../platform/platform.ts";
import type { Consumer } from "../queue/queue.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Tx } from "../storage/store.ts";
import type { JobSlicesTable } from "../storage/tables/jobs.ts";
import { conclude, couldNotGoOn } from "./conclusion.ts";
import { type Control, watch } from "./control.ts";
import { copyWaitingToJob, type Hold, SliceLost, updateHeldSlice } from "./hold.ts";
import { sliceOutOfRoom } from "./news.ts";
import { createPace, logErrors, sumSlices } from "./progress.ts";
import type { JobRow } from "./queries.ts";
import { waitsForEarlierJob } from "./sequence.ts";
import { type Halt, type Parts, tryLockJob, updateJob } from "./transitions.ts";
import type { Pause, Slice } from "./worker.ts";

/** A fault may be the database's and pass, so a slice is run again before its job is failed. */
const MAX_FAULTS = 3;

/** Why a worker's `run` came to an end. */
type SliceExit =
  { type: "finished" } | { type: "stopped" } | { type: "paused"; pause: Pause } | { type: "faulted"; error: unknown };

/** Takes slices from the queue, runs their workers, and ends a job when its last slice is done. */
export function createSliceConsumer(platform: Platform, parts: Parts): Consumer {
  const { models, transitions, workerOf } = parts;
  const { bus, clock, log, store } = platform;

  async function take(tx: Tx, id: string): Promise<Hold | undefined> {
    const found = await tx.selectFrom("job_slices").select("job_id").where("id", "=", id).executeTakeFirst();
    let job = found && (await tryLockJob(tx, found.job_id));
    if (!job) return undefined;
    const active = isActive(job.status) && !(await waitsForEarlierJob(tx, job));
    const slice = await tx
      .updateTable("job_slices")
      .set((eb) => ({ epoch: eb("epoch", "+", 1), held: Number(active), waiting: null }))
      .where("id", "=", id)
      .returningAll()
      .executeTakeFirstOrThrow();
    await models.spending.takeOver(tx, id);
    const wasWaiting = job.waiting !== null;
    if (wasWaiting) job = await copyWaitingToJob(tx, job);
    if (!active) return undefined;
    if (job.status === "pending" || wasWaiting) {
      job = await updateJob(tx, job.id, { status: "running" });
      await transitions.announce(tx, job);
    }
    return { job, slice };
  }

  function committer(hold: Hold, control: Control): Slice["commit"] {
    const timeLeft = createPace(clock);
    const announceSoon = transitions.announcer(hold.job.id, control.closed);
    return async (report, work) => {
      const job = await store.write(async (tx) => {
        const counts = { success: report.success, reused: report.reused };
        const checkpoint = report.checkpoint === undefined ? undefined : toJson<unknown>(report.checkpoint);
        const before = await updateHeldSlice(tx, hold, { ...counts, checkpoint, faults: 0 });
        await work?.(tx);
        const { success, reused } = before.slices === 1 ? counts : await sumSlices(tx, before.id);
        const error = Math.max(0, before.error + (await logErrors(tx, before, report)));
        const total = Math.max(before.total, success + error);
        const remaining_ms = isActive(before.status) ? timeLeft(success + error, total) : null;
        return updateJob(tx, before.id, { total, success, error, reused, remaining_ms });
      });
      control.follow(job);
      announceSoon();
    };
  }

  const storeWaiting = (hold: Hold, waiting: Waiting | null): Promise<void> =>
    store
      .write(async (tx) => {
        const job = await updateHeldSlice(tx, hold, { waiting: waiting && toJson(waiting) });
        await transitions.announce(tx, await copyWaitingToJob(tx, job));
      })
      .catch((error: unknown) => log.warn({ err: error, job: hold.job.id }, "A job's wait could not be stored"));

  async function work(hold: Hold, account: Account, shutdown: AbortSignal): Promise<SliceExit> {
    const { job, slice } = hold;
    if (slice.finished_attempt === job.attempt) return { type: "finished" };
    const control = watch(platform, job, shutdown);
    const inOrder = pLimit(1);
    let pause: Pause | undefined;
    try {
      await control.refresh();
      const worker = workerOf(job.type);
      await worker.run(worker.params.parse(fromJson(job.params)), {
        index: slice.number,
        of: job.slices,
        concurrency: shareOf(job, slice),
        onlyErrors: job.only_errors === 1,
        checkpoint: slice.checkpoint === null ? undefined : worker.checkpoint?.parse(fromJson(slice.checkpoint)),
        account,
        stopping: control.stopping,
        aborted: control.aborted,
        commit: committer(hold, control),
        pause(reason) {
          if (!control.stopping.aborted) pause = reason;
          control.stop(reason.reason);
        },
        setWaiting(waiting) {
          if (!control.closed.aborted) void inOrder(storeWaiting, hold, waiting);
        },
        async failedAmong(units) {
          const logged = store.db.selectFrom("job_errors").select("unit").where("job_id", "=", job.id);
          return new Set((await logged.where("unit", "in", units).execute()).map((row) => row.unit));
        },
      });
    } catch (error) {
      if (error !== control.stopping.reason && error !== control.aborted.reason) return { type: "faulted", error };
    } finally {
      control.close();
      // No wait may be stored after the slice has been released.
      await inOrder(() => {});
    }
    if (pause) return { type: "paused", pause };
    return { type: control.stopping.aborted ? "stopped" : "finished" };
  }

  /** Lets go of the slice. Returns whether it was the job's last. */
  async function release(tx: Tx, hold: Hold, account: Account, exit: SliceExit): Promise<boolean> {
    const finished = exit.type === "finished" && { finished_attempt: hold.job.attempt };
    const faulted = exit.type === "faulted" && { faults: hold.slice.faults + 1 };
    let job = await updateHeldSlice(tx, hold, { held: 0, waiting: null, ...finished, ...faulted });
    if (job.waiting !== null) job = await copyWaitingToJob(tx, job);
    await account.close(tx);
    const current = isActive(job.status) && job.attempt === hold.job.attempt;
    const halt = current && haltFor(exit, hold);
    await (halt ? transitions.halt(tx, job, halt) : transitions.announce(tx, job));
    if (!current || !finished) return false;
    const unfinished = tx.selectFrom("job_slices").select("id").where("job_id", "=", job.id);
    return !(await unfinished.where("finished_attempt", "<", job.attempt).limit(1).executeTakeFirst());
  }

  /** A write of the slice's own state. Where even that finds no room, only the bus can tell those who wait. */
  async function orReport<T>(slice_id: string, writing: Promise<T>): Promise<T> {
    try {
      return await writing;
    } catch (error) {
      if (error instanceof StorageError && error.code === "storage_full") bus.publish(sliceOutOfRoom, { slice_id });
      throw error;
    }
  }

  return {
    async handle(id, shutdown) {
      const hold = await orReport(
        id,
        store.write((tx) => take(tx, id)),
      );
      if (!hold) return;
      const account = models.spending.open({
        holderId: id,
        grantId: hold.job.grant_id,
        conversationId: hold.job.payer_conversation_id,
        jobId: hold.job.id,
        block: 2 * shareOf(hold.job, hold.slice),
      });
      try {
        const exit = await work(hold, account, shutdown);
        const wasLast = await orReport(
          id,
          store.write((tx) => release(tx, hold, account, exit)),
        );
        if (wasLast) await orReport(id, conclude(platform, parts, hold.job));
        if (exit.type === "faulted" && !isUserError(exit.error)) throw exit.error;
      } catch (error) {
        if (!(error instanceof SliceLost)) throw error;
      } finally {
        await account.close();
      }
    },

    async due() {
      const rows = await store.db
        .selectFrom("job_slices")
        .innerJoin("jobs", "jobs.id", "job_slices.job_id")
        .select("job_slices.id")
        .where((eb) => eb.or([eb("jobs.status", "in", ACTIVE_STATUSES), eb("job_slices.held", "=", 1)]))
        .orderBy("jobs.number")
        .execute();
      return rows.map((row) => row.id);
    },
  };
}

const shareOf = ({ concurrency, slices }: JobRow, { number }: JobSlicesTable): number =>
  Math.floor(concurrency / slices) + (number < concurrency % slices ? 1 : 0);

const isUserError = (error: unknown): boolean => error instanceof UserError;

function haltFor(exit: SliceExit, { job, slice }: Hold): Halt | undefined {
  if (exit.type === "paused") {
    const { message, cause } = exit.pause;
    return job.can_pause ? { status: "paused", ...exit.pause } : { status: "failed", message, cause };
  }
  if (exit.type !== "faulted") return undefined;
  if (!isUserError(exit.error) && slice.faults + 1 < MAX_FAULTS) return undefined;
  return couldNotGoOn(exit.error);
}
