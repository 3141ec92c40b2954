import { StorageError, UserError } from "../core/errors.ts";
import { ACTIVE_STATUSES, isActive } from "../core/jobs/job.ts";
import type { Account } from "../models/index.ts";
import type { Platform } from "../platform/platform.ts";
import type { Consumer } from "../queue/queue.ts";
import type { Tx } from "../storage/store.ts";
import { conclude, couldNotGoOn } from "./conclusion.ts";
import { concurrencyOf, copyWaitingToJob, type Hold, SliceLost, updateHeldSlice } from "./hold.ts";
import { sliceOutOfRoom } from "./news.ts";
import type { JobRow } from "./queries.ts";
import { personIn } from "./queries.ts";
import { createSliceRunner, type SliceExit } from "./run-slice.ts";
import { waitsForEarlierJob } from "./sequence.ts";
import { type Halt, type Parts, tryLockJob, updateJob } from "./transitions.ts";
import type { Pause } from "./worker.ts";

/** A fault may be the database's and pass, so a slice is run again before its job is failed. */
const MAX_FAULTS = 3;
/** A job that kills its process would otherwise do so again at every start. */
const MAX_CRASHES = 3;

const KEEPS_CRASHING: Pause = {
  reason: "crashes",
  message: `This job was cut off ${MAX_CRASHES} times in a row with no progress, and may be the cause. Check the server's log and memory, then resume it.`,
};

/** Takes slices from the queue, runs their workers, and ends a job when its last slice is done. */
export function createSliceConsumer(platform: Platform, parts: Parts): Consumer {
  const { models, transitions } = parts;
  const { bus, store } = platform;
  const runSlice = createSliceRunner(platform, parts);

  async function lockSlice(tx: Tx, id: string): Promise<Hold | undefined> {
    const slice = tx.selectFrom("job_slices").selectAll().where("id", "=", id);
    const found = await slice.executeTakeFirst();
    const job = found && (await tryLockJob(tx, found.job_id));
    // Read again, since it may have changed during the wait for the lock.
    return job && { job, slice: await slice.executeTakeFirstOrThrow() };
  }

  /** Cleans up after a process that never released its slice, and refuses whatever that process may still write. */
  async function takeOver(tx: Tx, hold: Hold): Promise<Hold> {
    const crashes = hold.slice.crashes + Number(isActive(hold.job.status));
    const changes = { epoch: hold.slice.epoch + 1, held: 0, waiting: null, crashes };
    let job = await copyWaitingToJob(tx, await updateHeldSlice(tx, hold, changes));
    await models.spending.takeOver(tx, hold.slice.id);
    if (isActive(job.status) && crashes >= MAX_CRASHES)
      job = await transitions.halt(tx, job, pausing(job, KEEPS_CRASHING));
    else await transitions.announce(tx, job);
    return { job, slice: { ...hold.slice, ...changes } };
  }

  async function take(tx: Tx, id: string): Promise<Hold | undefined> {
    let found = await lockSlice(tx, id);
    if (found?.slice.held) found = await takeOver(tx, found);
    if (!found || !isActive(found.job.status) || (await waitsForEarlierJob(tx, found.job))) return undefined;
    const changes = { epoch: found.slice.epoch + 1, held: 1 };
    let job = await updateHeldSlice(tx, found, changes);
    if (job.status === "pending") {
      job = await updateJob(tx, job.id, { status: "running" });
      await transitions.announce(tx, job);
    }
    return { job, slice: { ...found.slice, ...changes } };
  }

  /** Lets go of the slice. Returns whether it was the job's last. */
  async function release(tx: Tx, hold: Hold, exit: SliceExit, settle: (tx: Tx) => Promise<void>): Promise<boolean> {
    const finished = exit.type === "finished" && { finished_attempt: hold.job.attempt };
    const faulted = exit.type === "faulted" && { faults: hold.slice.faults + 1 };
    let job = await updateHeldSlice(tx, hold, { held: 0, waiting: null, ...finished, ...faulted });
    if (job.waiting !== null) job = await copyWaitingToJob(tx, job);
    await settle(tx);
    const current = isActive(job.status) && job.attempt === hold.job.attempt;
    const halt = current && haltFor(exit, hold);
    await (halt ? transitions.halt(tx, job, halt) : transitions.announce(tx, job));
    if (!current || !finished) return false;
    const unfinished = tx.selectFrom("job_slices").select("id").where("job_id", "=", job.id);
    return !(await unfinished.where("finished_attempt", "<", job.attempt).limit(1).executeTakeFirst());
  }

  /**
   * Where the database refuses the charges themselves, all that was reserved counts as unconfirmed spend instead.
   * The fault must be recorded, or the slice would buy the same results again for ever.
   */
  async function settleAndRelease(hold: Hold, exit: SliceExit, account: Account): Promise<boolean> {
    try {
      return await store.write((tx) => release(tx, hold, exit, account.close));
    } catch (error) {
      if (error instanceof SliceLost || error instanceof StorageError) throw error;
      const giveUp = (tx: Tx): Promise<void> => models.spending.takeOver(tx, hold.slice.id);
      await store.write((tx) => release(tx, hold, { type: "faulted", error }, giveUp));
      throw error;
    }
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
        personId: personIn(hold.job.payer_person)?.id ?? null,
        conversationId: hold.job.payer_conversation_id,
        jobId: hold.job.id,
        forAgent: hold.job.payer === "agent",
        block: 2 * concurrencyOf(hold),
      });
      try {
        const exit = await runSlice(hold, account, shutdown);
        const wasLast = await orReport(id, settleAndRelease(hold, exit, account));
        if (wasLast) await orReport(id, conclude(platform, parts, hold.job));
        if (exit.type === "faulted" && !(exit.error instanceof UserError)) throw exit.error;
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

    // A running slice may be waiting for a dead worker's reservation, in the very place that could take it over.
    async releaseAbandoned(runningIds) {
      const held = await store.db.selectFrom("job_slices").select(["id", "epoch"]).where("held", "=", 1).execute();
      if (held.length === 0) return;
      const running = new Set(await runningIds());
      for (const { id, epoch } of held.filter((slice) => !running.has(slice.id))) {
        await store.write(async (tx) => {
          const found = await lockSlice(tx, id);
          if (found?.slice.held && found.slice.epoch === epoch) await takeOver(tx, found);
        });
      }
    },
  };
}

/** A job that can't pause fails instead. */
const pausing = (job: JobRow, pause: Pause): Halt =>
  job.can_pause ? { status: "paused", ...pause } : { status: "failed", message: pause.message, cause: pause.cause };

function haltFor(exit: SliceExit, { job, slice }: Hold): Halt | undefined {
  if (exit.type === "paused") return pausing(job, exit.pause);
  if (exit.type !== "faulted") return undefined;
  const isFinal = exit.error instanceof UserError || slice.faults + 1 >= MAX_FAULTS;
  return isFinal ? couldNotGoOn(exit.error) : undefined;
}
