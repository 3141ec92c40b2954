import type { JobError, JobProperties, JobStatus, PauseReason, Waiting } from "../../core/jobs/job.ts";
import type { Author, PersonRef } from "../../core/schemas.ts";
import type { Json } from "../json.ts";

export interface JobsTable {
  id: string;
  /** Its place in the order of creation. */
  number: number;
  type: string;
  project_id: string;
  status: JobStatus;
  /** Only the job's worker knows their shape. */
  params: Json<unknown>;
  /** Equal for jobs that do the same work. */
  fingerprint: string;
  properties: Json<JobProperties>;
  /** 1 if what goes wrong in it may quote something that agents must not see. */
  sealed: number;
  can_pause: number;
  concurrency: number;
  slices: number;
  /** Raised each time it is resumed, so that a slice still winding down can't pause or end the new attempt. */
  attempt: number;
  /** 1 while this attempt only tries the error log's items again. */
  only_errors: number;
  total: number;
  success: number;
  error: number;
  /** Null until a slice has reported it. */
  reused: number | null;
  remaining_ms: number | null;
  /** A copy of the wait of its slices that ends last. */
  waiting: Json<Waiting> | null;
  /** Shared by jobs that run one after another, in the order of `sequence_index`. */
  sequence_id: string | null;
  sequence_index: number;
  pause_reason: PauseReason | null;
  /** While it is paused for budget: the grant whose ceiling it reached. */
  short_grant_id: string | null;
  message: Json<string> | null;
  cause: Json<string> | null;
  started_by: Author["kind"];
  /** Null for the first owner, like `payer_person`. */
  started_by_person: Json<PersonRef> | null;
  /** The conversation that started it. It is told when the job halts, unless another pays. */
  conversation_id: string | null;
  /** Whoever started it or last resumed it. Their conversation is told when it halts. */
  payer: Author["kind"];
  payer_person: Json<PersonRef> | null;
  payer_conversation_id: string | null;
  /** What it spends under: the payer's grant, or a narrower one made for it. */
  grant_id: string | null;
  created_at: number;
  ended_at: number | null;
  version: number;
}

export interface JobSlicesTable {
  id: string;
  job_id: string;
  number: number;
  epoch: number;
  /** 1 from being taken until being let go. After a crash it stays 1, and its reservations are still open. */
  held: number;
  /** The last attempt of the job in which it got to its end. */
  finished_attempt: number;
  /** How often it has thrown in a row. */
  faults: number;
  /** How often in a row its process has died while holding it, with no progress in between. */
  crashes: number;
  success: number;
  reused: number | null;
  waiting: Json<Waiting> | null;
  /** Only the job's worker knows its shape. */
  checkpoint: Json<unknown> | null;
}

export interface JobErrorsTable {
  job_id: string;
  /** The worker's name for the unit of work. It orders the log, and is its cursor. */
  unit: string;
  /** Empty for an error that is about no item. */
  item_id: string;
  entry: Json<JobError>;
}

export interface JobsTables {
  jobs: JobsTable;
  job_slices: JobSlicesTable;
  job_errors: JobErrorsTable;
}
