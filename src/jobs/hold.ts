import { fromJson } from "../storage/json.ts";
import type { Tx } from "../storage/store.ts";
import type { JobSlicesTable } from "../storage/tables/jobs.ts";
import type { JobRow } from "./queries.ts";
import { tryLockJob, updateJob } from "./transitions.ts";

/** A slice that this process has taken, and its job, as both were at that moment. */
export interface Hold {
  job: JobRow;
  slice: JobSlicesTable;
}

/** The slice's share of its job's concurrency. */
export const concurrencyOf = ({ job: { concurrency, slices }, slice }: Hold): number =>
  Math.floor(concurrency / slices) + (slice.number < concurrency % slices ? 1 : 0);

export class SliceLost extends Error {}

/** Locks the job and changes the slice. Throws `SliceLost` if another process has taken the slice since. */
export async function updateHeldSlice(tx: Tx, { job, slice }: Hold, changes: Partial<JobSlicesTable>): Promise<JobRow> {
  const current = await tryLockJob(tx, job.id);
  const update = tx.updateTable("job_slices").set(changes).where("id", "=", slice.id).where("epoch", "=", slice.epoch);
  if (!current || (await update.executeTakeFirstOrThrow()).numUpdatedRows === 0n) throw new SliceLost();
  return current;
}

/** Shows on a locked job the wait of its slices that ends last. */
export async function copyWaitingToJob(tx: Tx, job: JobRow): Promise<JobRow> {
  const slices = await tx.selectFrom("job_slices").select("waiting").where("job_id", "=", job.id).execute();
  const waits = slices.flatMap((slice) => slice.waiting ?? []);
  const [waiting = null] = waits.toSorted((a, b) => (fromJson(b).until ?? 0) - (fromJson(a).until ?? 0));
  return waiting === job.waiting ? job : updateJob(tx, job.id, { waiting });
}
