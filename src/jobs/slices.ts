import { StorageError, UserError } from "../core/errors.ts";
import { ACTIVE_STATUSES, isActive } from "../core/jobs/job.ts";
import type { Account } from "../models/index.ts";
import type { Platform } from "../platform/platform.ts";
import type { Consumer } from "../queue/queue.ts";
import { fromJson } from "../storage/json.ts";
import type { Tx } from "../storage/store.ts";
import type { JobSlicesTable } from "../storage/tables/jobs.ts";
import { conclude, couldNotGoOn } from "./conclusion.ts";
import { type Control, watch } from "./control.ts";
import { sliceOutOfRoom } from "./news.ts";
import { createPace, logErrors } from "./progress.ts";
import type { JobRow } from "./queries.ts";
import { type Halt, type Parts, tryLockJob, updateJob } from "./transitions.ts";
import type { Pause, Slice } from "./worker.ts";

/** A fault may be the database's and pass, so a slice is run again before its job is failed. */
const MAX_FAULTS = 3;

/** A slice that this process has taken, and its job, as both were at that moment. */
interface Hold {
  job: JobRow;
  slice: JobSlicesTable;
}

type Outcome =
  { type: "finished" } | { type: "stopped" } | { type: "paused"; pause: Pause } | { type: "faulted"; error: unknown };

class SliceLost extends Error {}

/** Takes slices from the queue, runs their workers, and ends a job when its last slice is done. */
export function createSliceConsumer(platform: Platform, parts: Parts): Consumer {
  const { models, transitions, workerOf } = parts;
  const { bus, clock, store } = platform;

  async function take(tx: Tx, id: string): Promise<Hold | undefined> {
    const found = await tx.selectFrom("job_slices").select("job_id").where("id", "=", id).executeTakeFirst();
    let job = found && (await tryLockJob(tx, found.job_id));
    if (!job) return undefined;
    const active = isActive(job.status);
    const slice = await tx
      .updateTable("job_slices")
      .set((eb) => ({ epoch: eb("epoch", "+", 1), held: Number(active) }))
      .where("id", "=", id)
      .returningAll()
      .executeTakeFirstOrThrow();
    await models.spending.takeOver(tx, id);
    if (!active) return undefined;
    if (job.status === "pending") {
      job = await updateJob(tx, job.id, { status: "running" });
      await transitions.announce(tx, job);
    }
    return { job, slice };
  }

  /** Locks the job and changes the slice, unless another process has taken it since. */
  async function fence(tx: Tx, { job, slice }: Hold, changes: Partial<JobSlicesTable>): Promise<JobRow> {
    const current = await tryLockJob(tx, job.id);
    const update = tx
      .updateTable("job_slices")
      .set(changes)
      .where("id", "=", slice.id)
      .where("epoch", "=", slice.epoch);
    if (!current || (await update.executeTakeFirstOrThrow()).numUpdatedRows === 0n) throw new SliceLost();
    return current;
  }

  function committer(hold: Hold, control: Control): Slice["commit"] {
    const timeLeft = createPace(clock);
    const announceSoon = transitions.announcer(hold.job.id, control.closed);
    return async (report, work) => {
      const job = await store.write(async (tx) => {
        const before = await fence(tx, hold, { success: report.success, faults: 0 });
        await work?.(tx);
        const success = report.success + (await successOfOthers(tx, hold));
        const error = Math.max(0, before.error + (await logErrors(tx, before, report)));
        const total = Math.max(before.total, success + error);
        const remaining_ms = isActive(before.status) ? timeLeft(success + error, total) : null;
        return updateJob(tx, before.id, { total, success, error, remaining_ms });
      });
      control.follow(job);
      announceSoon();
    };
  }

  async function work(hold: Hold, account: Account, shutdown: AbortSignal): Promise<Outcome> {
    const { job, slice } = hold;
    if (slice.finished_attempt === job.attempt) return { type: "finished" };
    const control = watch(platform, job, shutdown);
    let pause: Pause | undefined;
    try {
      await control.refresh();
      const worker = workerOf(job.type);
      await worker.run(worker.params.parse(fromJson(job.params)), {
        index: slice.number,
        of: job.slices,
        concurrency: shareOf(job, slice),
        onlyErrors: job.only_errors === 1,
        account,
        stopping: control.stopping,
        aborted: control.aborted,
        commit: committer(hold, control),
        pause(reason) {
          if (!control.stopping.aborted) pause = reason;
          control.stop(reason.reason);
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
    }
    if (pause) return { type: "paused", pause };
    return { type: control.stopping.aborted ? "stopped" : "finished" };
  }

  /** Lets go of the slice. Returns whether it was the job's last. */
  async function release(tx: Tx, hold: Hold, account: Account, outcome: Outcome): Promise<boolean> {
    const finished = outcome.type === "finished" && { finished_attempt: hold.job.attempt };
    const faulted = outcome.type === "faulted" && { faults: hold.slice.faults + 1 };
    const job = await fence(tx, hold, { held: 0, ...finished, ...faulted });
    await account.close(tx);
    const current = isActive(job.status) && job.attempt === hold.job.attempt;
    const halt = current && haltFor(outcome, hold);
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
        const outcome = await work(hold, account, shutdown);
        const wasLast = await orReport(
          id,
          store.write((tx) => release(tx, hold, account, outcome)),
        );
        if (wasLast) await orReport(id, conclude(platform, parts, hold.job));
        if (outcome.type === "faulted" && !isUsersToMend(outcome.error)) throw outcome.error;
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

async function successOfOthers(tx: Tx, { job, slice }: Hold): Promise<number> {
  if (job.slices === 1) return 0;
  const others = tx.selectFrom("job_slices").select("success").where("job_id", "=", job.id).where("id", "!=", slice.id);
  return (await others.execute()).reduce((sum, { success }) => sum + success, 0);
}

const shareOf = ({ concurrency, slices }: JobRow, { number }: JobSlicesTable): number =>
  Math.floor(concurrency / slices) + (number < concurrency % slices ? 1 : 0);

const isUsersToMend = (error: unknown): boolean => error instanceof UserError;

function haltFor(outcome: Outcome, { job, slice }: Hold): Halt | undefined {
  if (outcome.type === "paused") {
    const { message, cause } = outcome.pause;
    return job.can_pause ? { status: "paused", ...outcome.pause } : { status: "failed", message, cause };
  }
  if (outcome.type !== "faulted") return undefined;
  if (!isUsersToMend(outcome.error) && slice.faults + 1 < MAX_FAULTS) return undefined;
  return couldNotGoOn(outcome.error);
}
