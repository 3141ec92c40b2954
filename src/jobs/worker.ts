import type { Expression, SqlBool } from "kysely";
import type { z } from "zod";
import type { JobError, JobProperties, PauseReason } from "../core/jobs/job.ts";
import type { Budget, Proposal } from "../core/schemas.ts";
import type { Account } from "../models/index.ts";
import type { Caller } from "../operations/caller.ts";
import type { Db, Tx } from "../storage/store.ts";

/** A type of job. The lifecycle, the queue and the budget are the jobs service's; a worker only does the work. */
export interface Worker<Params = unknown> {
  type: string;
  params: z.ZodType<Params>;
  /** True only if running again carries on from what is stored. */
  canPause: boolean;
  /** If this throws, or gives the wrong shape, the job is made without properties. */
  describe(db: Db, params: Params): Promise<JobProperties>;
  /**
   * Does a slice's share. It returns when that is done, or soon after `slice.stopping` aborts. It is run again after a
   * pause, a crash or a fault. A `UserError` fails the job at once.
   */
  run(params: Params, slice: Slice): Promise<void>;
  /** The whole job's progress according to stored rows. Without `error`, the live count of errors stands. */
  recount?(db: Db, params: Params): Promise<Recount>;
  /** What the work that is left would cost, for the person who approves going on with it. */
  quote?(db: Db, params: Params, caller: Caller, budget: Budget | undefined): Promise<Proposal["spend"]>;
  /** Throws if the caller, or the grant that it would spend under, may not start or resume the job. */
  admit?(tx: Tx, params: Params, caller: Caller, grantId: string | null): Promise<void>;
  /** A condition that holds for the items whose errors an agent may read. Without it, agents may read all. */
  openToAgents?(itemId: Expression<string>): Expression<SqlBool>;
}

export interface Recount {
  total: number;
  success: number;
  error?: number;
}

/** One share of a job, held by one process at a time. */
export interface Slice {
  index: number;
  of: number;
  /** Its share of the job's concurrency. */
  concurrency: number;
  /** Set while the job only tries the items of its error log again. */
  onlyErrors: boolean;
  account: Account;
  /** Start nothing new. What is in flight may still finish, and be committed. */
  stopping: AbortSignal;
  /** Give up what is in flight too. `stopping` has aborted by then. */
  aborted: AbortSignal;
  /** Commits `work` and the progress that it makes together. Throws if another process has taken the slice. */
  commit(report: Report, work?: (tx: Tx) => Promise<void>): Promise<void>;
  /** Stops the slice, and pauses the job once what is in flight has been committed. */
  pause(pause: Pause): void;
  /** Which of these units are in the job's error log. */
  failedAmong(units: string[]): Promise<Set<string>>;
}

export interface Report {
  /** How many of the slice's units are done in all, those that were cached included. */
  success: number;
  /** Units that failed since the last report. A unit's name is an `Id`, and sorts as the log should. */
  failed?: Array<{ unit: string; entry: JobError }>;
  /** Units that are done now, and so leave the error log if they are in it. */
  mended?: string[];
}

export interface Pause {
  reason: PauseReason;
  /** In our own words, so it quotes no item. */
  message: string;
  cause?: string;
  /** For `budget`: the grant whose ceiling was reached. */
  shortGrantId?: string;
}
