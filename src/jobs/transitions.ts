import type { UpdateObject } from "kysely";
import { notFound } from "../core/errors.ts";
import { hasEnded, type Job, type JobStatus, type PauseReason } from "../core/jobs/job.ts";
import type { Models } from "../models/index.ts";
import { AGENT_VIEWER, SYSTEM } from "../operations/caller.ts";
import type { Platform } from "../platform/platform.ts";
import { toJson } from "../storage/json.ts";
import { afterCommit, type Tx } from "../storage/store.ts";
import type { Tables } from "../storage/tables/index.ts";
import { jobNews } from "./news.ts";
import { type JobRow, readJob, type Views } from "./queries.ts";
import { firstActiveIn } from "./sequence.ts";
import type { Worker } from "./worker.ts";

/** Each is called in the transaction that makes it so. */
export interface Listener {
  /**
   * A job has ended or paused. It is as an agent sees it. `shortGrantId` is the grant whose ceiling it has paused at: the
   * payer's own, or the narrower one that it was given.
   */
  halted(tx: Tx, job: Job, shortGrantId: string | null): Promise<void>;
  /** A job that had paused at a conversation's ceiling has been resumed or cancelled. */
  leftCeiling?(tx: Tx, conversationId: string): Promise<void>;
}

export interface Halt {
  status: Exclude<JobStatus, "pending" | "running">;
  reason?: PauseReason;
  message?: string;
  cause?: string;
  shortGrantId?: string;
}

const NEWS_INTERVAL_MS = 200;

const sliceId = (jobId: string, index: number): string => `${jobId}-${index}`;
export const sliceIds = (job: Pick<JobRow, "id" | "slices">): string[] =>
  Array.from({ length: job.slices }, (_, index) => sliceId(job.id, index));

/** Every transaction locks the job before its slices and its grants, and decides only after it holds the lock. */
export function tryLockJob(tx: Tx, id: string): Promise<JobRow | undefined> {
  return tx
    .updateTable("jobs")
    .set((eb) => ({ version: eb("version", "+", 1) }))
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirst();
}

export async function lockJob(tx: Tx, id: string): Promise<JobRow> {
  const row = await tryLockJob(tx, id);
  if (!row) throw notFound("job", id);
  return row;
}

export const updateJob = (tx: Tx, id: string, changes: UpdateObject<Tables, "jobs">): Promise<JobRow> =>
  tx.updateTable("jobs").set(changes).where("id", "=", id).returningAll().executeTakeFirstOrThrow();

/** The changes of status. Each takes a row that the transaction has locked. */
export function createTransitions({ bus, clock, log, queue, store }: Platform, views: Views, listener: Listener) {
  async function announce(tx: Tx, row: JobRow): Promise<void> {
    const job = await views.one(tx, row, SYSTEM);
    afterCommit(tx, () => bus.publish(jobNews, { type: "changed", job }));
  }

  function enqueue(tx: Tx, row: JobRow): void {
    afterCommit(tx, () => {
      for (const id of sliceIds(row)) queue.enqueue("job-slice", id);
    });
  }

  async function dispatch(tx: Tx, row: JobRow): Promise<void> {
    await announce(tx, row);
    enqueue(tx, row);
  }

  /** Call it once a job has halted or left its sequence. */
  async function startNextInSequence(tx: Tx, { sequence_id }: JobRow): Promise<void> {
    const next = sequence_id === null ? undefined : await firstActiveIn(tx, sequence_id);
    if (next?.status === "pending") enqueue(tx, next);
  }

  async function leave(tx: Tx, { short_grant_id, payer_conversation_id }: JobRow): Promise<void> {
    if (short_grant_id && payer_conversation_id) await listener.leftCeiling?.(tx, payer_conversation_id);
  }

  return {
    announce,
    dispatch,
    startNextInSequence,

    /** Returns a function to call after each step of progress. Steps that come close together are told as one. */
    announcer(id: string, closed: AbortSignal): () => void {
      let timer: NodeJS.Timeout | undefined;
      closed.addEventListener("abort", () => clearTimeout(timer));
      async function tell(): Promise<void> {
        timer = undefined;
        const job = await views.one(store.db, await readJob(store.db, id), SYSTEM);
        if (!closed.aborted) bus.publish(jobNews, { type: "changed", job });
      }
      const failed = (error: unknown): void => log.warn({ err: error, job: id }, "A job's progress could not be told");
      return () => {
        timer ??= setTimeout(() => tell().catch(failed), NEWS_INTERVAL_MS);
      };
    },

    async halt(tx: Tx, job: JobRow, { status, reason, message, cause, shortGrantId }: Halt): Promise<JobRow> {
      const row = await updateJob(tx, job.id, {
        status,
        pause_reason: reason ?? null,
        short_grant_id: shortGrantId ?? null,
        message: message === undefined ? null : toJson(message),
        cause: cause === undefined ? null : toJson(cause),
        remaining_ms: null,
        waiting: null,
        ended_at: hasEnded(status) ? clock.now() : null,
      });
      await announce(tx, row);
      await listener.halted(tx, await views.one(tx, row, AGENT_VIEWER), row.short_grant_id);
      await leave(tx, job);
      await startNextInSequence(tx, row);
      return row;
    },

    async reopen(tx: Tx, job: JobRow, changes: Partial<JobRow> = {}): Promise<JobRow> {
      const { id, attempt } = job;
      const cleared = { pause_reason: null, short_grant_id: null, message: null, cause: null, ended_at: null };
      const row = await updateJob(tx, id, { ...changes, ...cleared, status: "pending", attempt: attempt + 1 });
      await tx.updateTable("job_slices").set({ faults: 0, crashes: 0 }).where("job_id", "=", id).execute();
      await dispatch(tx, row);
      await leave(tx, job);
      return row;
    },
  };
}
export type Transitions = ReturnType<typeof createTransitions>;

/** What the parts of the jobs service share. */
export interface Parts {
  models: Models;
  transitions: Transitions;
  workerOf(type: string): Worker;
}
