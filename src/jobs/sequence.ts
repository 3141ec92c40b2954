import { ACTIVE_STATUSES } from "../core/jobs/job.ts";
import type { Db } from "../storage/store.ts";
import type { JobsTable } from "../storage/tables/jobs.ts";

/** A job's place among jobs that run one after another. */
export type Position = Pick<JobsTable, "sequence_id" | "sequence_index">;

export const NO_SEQUENCE: Position = { sequence_id: null, sequence_index: 0 };

/** The first job of a sequence that has neither ended nor paused. It is the only one that may start. */
export function firstActiveIn(db: Db, sequenceId: string): Promise<JobsTable | undefined> {
  return db
    .selectFrom("jobs")
    .selectAll()
    .where("status", "in", ACTIVE_STATUSES)
    .where("sequence_id", "=", sequenceId)
    .orderBy("sequence_index")
    .limit(1)
    .executeTakeFirst();
}

/** Whether a pending job has to wait for an earlier one of its sequence. */
export async function waitsForEarlierJob(db: Db, { status, sequence_id, sequence_index }: JobsTable): Promise<boolean> {
  if (status !== "pending" || sequence_id === null || sequence_index === 0) return false;
  const first = await firstActiveIn(db, sequence_id);
  return first !== undefined && first.sequence_index < sequence_index;
}
