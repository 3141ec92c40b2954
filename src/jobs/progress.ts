import type { Clock } from "../core/clock.ts";
import { toJson } from "../storage/json.ts";
import type { Tx } from "../storage/store.ts";
import { type JobRow, NO_ITEM } from "./queries.ts";
import type { Report } from "./worker.ts";

/** Brings the error log in line with a report, and returns by how many rows it grew. */
export async function logErrors(tx: Tx, job: JobRow, { failed = [], succeeded = [] }: Report): Promise<number> {
  const stale = [...(job.error > 0 ? succeeded : []), ...failed.map(({ unit }) => unit)];
  let growth = failed.length;
  if (stale.length > 0) {
    const removal = tx.deleteFrom("job_errors").where("job_id", "=", job.id).where("unit", "in", stale);
    growth -= Number((await removal.executeTakeFirstOrThrow()).numDeletedRows);
  }
  if (failed.length > 0) {
    const rows = failed.map(({ unit, entry: { item_id = null, repeat = 0, run_config_id = null, ...entry } }) => ({
      job_id: job.id,
      unit,
      item_id: item_id ?? NO_ITEM,
      entry: toJson({ item_id, repeat, run_config_id, ...entry }),
    }));
    await tx.insertInto("job_errors").values(rows).execute();
  }
  return growth;
}

/** The sums of the counts that a job's slices have reported. */
export async function sumSlices(tx: Tx, jobId: string): Promise<Pick<JobRow, "success" | "reused">> {
  return tx
    .selectFrom("job_slices")
    .select(({ fn }) => [fn.sum<number>("success").as("success"), fn.sum<number | null>("reused").as("reused")])
    .where("job_id", "=", jobId)
    .executeTakeFirstOrThrow();
}

const PACE_WINDOW_MS = 30_000;

/**
 * Estimates the time left from the pace over the last half minute or so. The first count only sets the start, so what
 * was cached is not taken for speed.
 */
export function createPace(clock: Clock): (done: number, total: number) => number | null {
  let older: { at: number; done: number } | undefined;
  let newer = older;
  return (done, total) => {
    const now = { at: clock.now(), done };
    if (!newer || now.at - newer.at > PACE_WINDOW_MS) [older, newer] = [newer ?? now, now];
    if (!older || done <= older.done || now.at <= older.at) return null;
    return Math.round((Math.max(0, total - done) * (now.at - older.at)) / (done - older.done));
  };
}
