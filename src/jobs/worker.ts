import type { Expression, SqlBool } from "kysely";
import type { z } from "zod";
import type { Estimate } from "../core/evals/estimate.ts";
import type { JobError, JobProperties, PauseReason, Waiting } from "../core/jobs/job.ts";
import type { Account } from "../models/index.ts";
import type { Caller } from "../operations/caller.ts";
import type { Db, Tx } from "../storage/store.ts";

/** A type of job. The lifecycle, the queue and the budget are the jobs service's; a worker only does the work. */
export interface Worker<Params = unknown, Checkpoint = unknown> {
  type: string;
  params: z.ZodType<Params>;
  /** The shape of the state that it saves with `Report.checkpoint`, if it saves any. */
  checkpoint?: z.ZodType<Checkpoint>;
  /** True only if running again carries on from what is stored. */
  canPause: boolean;
  /** Set if several processes may each do a share of one job. Without it a job has one slice. */
  canSlice?: boolean;
  /**
   * What the job runs, for people and agents to read. Properties of the type's own are kept, and shown on its page.
   * If this throws, or gives a standard property the wrong shape, the job is made without properties.
   */
  describe(db: Db, params: Params): Promise<JobProperties>;
  /**
   * Does a slice's share. It returns when that is done, or soon after `slice.stopping` aborts. It is run again after a
   * pause, a crash or a fault. A `UserError` fails the job at once.
   */
  run(params: Params, slice: Slice<Checkpoint>): Promise<void>;
  /** The whole job's progress according to stored rows. Without `error`, the live count of errors stands. */
  recount?(db: Db, params: Params): Promise<Recount>;
  /** What the work that is left would cost, for the person who resumes it or approves that. */
  estimate?(db: Db, params: Params, caller: Caller, jobId: string): Promise<Estimate>;
  /** Throws if the caller, or the grant that it would spend under, may not start or resume the job. */
  admit?(tx: Tx, params: Params, caller: Caller, grantId: string | null): Promise<void>;
  /**
   * A condition that holds for the items whose errors an agent may read. Without it, that is every item.
   * An agent may read an error that is about no item unless the job is sealed.
   */
  openToAgents?(itemId: Expression<string>): Expression<SqlBool>;
}

export interface Recount {
  total: number;
  success: number;
  error?: number;
}

/** One share of a job, held by one process at a time. */
export interface Slice<Checkpoint = unknown> {
  jobId: string;
  /** What the job spends under; null without a ceiling. */
  grantId: string | null;
  index: number;
  of: number;
  /** Its share of the job's concurrency. */
  concurrency: number;
  /** Set while the job only tries the items of its error log again. */
  onlyErrors: boolean;
  /** The last checkpoint that was committed before this run of the slice. Needs `Worker.checkpoint`. */
  checkpoint: Checkpoint | undefined;
  account: Account;
  /** Start nothing new. What is in flight may still finish, and be committed. */
  stopping: AbortSignal;
  /** Give up what is in flight too. `stopping` has aborted by then. */
  aborted: AbortSignal;
  /** Commits `work` and the progress that it makes together. Throws if another process has taken the slice. */
  commit(report: Report<Checkpoint>, work?: (tx: Tx) => Promise<void>): Promise<void>;
  /** Stops the slice, and pauses the job once what is in flight has been committed. */
  pause(pause: Pause): void;
  /**
   * Shows a long wait on the job, until it is called with null or the slice stops. The message must quote no item.
   * It is stored in the background, and never throws.
   */
  setWaiting(waiting: Waiting | null): void;
  /** Which of these units are in the job's error log. */
  failedAmong(units: string[]): Promise<Set<string>>;
}

/** An entry of the error log. One that is about no item needs only `stage` and `message`. */
export type NewJobError = Pick<JobError, "stage" | "message"> & Partial<JobError>;

export interface Report<Checkpoint = unknown> {
  /** How many of the slice's units are done in all, those that were cached included. */
  success: number;
  /** The job's total, where that is known only as it runs. Left out, the last one stands. */
  total?: number;
  /** How many of the slice's outputs in all came from storage, with no call. Left out, the last count stands. */
  reused?: number;
  /** JSON to carry on from after a pause or a crash. Left out, the last one stands. */
  checkpoint?: Checkpoint;
  /** Units that failed since the last report. A unit's name is an `Id`, and sorts as the log should. */
  failed?: Array<{ unit: string; entry: NewJobError }>;
  /** Units that are done now, and so leave the error log if they are in it. */
  succeeded?: string[];
}

export interface Pause {
  reason: PauseReason;
  /** In our own words, so it quotes no item. */
  message: string;
  cause?: string;
  /** For `budget`: the grant whose ceiling was reached. */
  shortGrantId?: string;
}
