import type { JobError, JobProperties, JobStatus, PauseReason } from "../../core/jobs/job.ts";
import type { Author } from "../../core/schemas.ts";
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
  remaining_ms: number | null;
  pause_reason: PauseReason | null;
  /** While it is paused for budget: the grant whose ceiling it reached. */
  short_grant_id: string | null;
  message: Json<string> | null;
  cause: Json<string> | null;
  started_by: Author["kind"];
  /** The conversation that started it. It is told when the job halts, unless another pays. */
  conversation_id: string | null;
  /** Whoever started it or last resumed it. Their conversation is told when it halts. */
  payer: Author["kind"];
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
  success: number;
}

export interface JobErrorsTable {
  job_id: string;
  /** The worker's name for the unit of work. It orders the log, and is its cursor. */
  unit: string;
  item_id: string;
  entry: Json<JobError>;
}

export interface JobsTables {
  jobs: JobsTable;
  job_slices: JobSlicesTable;
  job_errors: JobErrorsTable;
}
