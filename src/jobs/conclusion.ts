import { messageOf, UserError } from "../core/errors.ts";
import { isActive } from "../core/jobs/job.ts";
import type { Platform } from "../platform/platform.ts";
import { fromJson } from "../storage/json.ts";
import type { Tx } from "../storage/store.ts";
import type { JobRow } from "./queries.ts";
import { type Halt, type Parts, tryLockJob, updateJob } from "./transitions.ts";
import type { Recount } from "./worker.ts";

export const couldNotGoOn = (error: unknown): Halt => ({
  status: "failed",
  message: "The job could not continue. What it had stored is kept, so resume it once the cause is fixed.",
  cause: messageOf(error),
});

/**
 * Ends a job whose slices have all finished, with counts from stored rows. A crash before this leaves the job active,
 * so a slice is taken again, is found finished, and comes back here.
 */
export async function conclude(
  { log, store }: Platform,
  { transitions, workerOf }: Parts,
  started: JobRow,
): Promise<void> {
  const worker = workerOf(started.type);
  let counts: Recount | undefined;
  let failure: Halt | undefined;
  try {
    counts = await worker.recount?.(store.db, worker.params.parse(fromJson(started.params)));
  } catch (error) {
    if (error instanceof UserError) failure = couldNotGoOn(error);
    else log.warn({ err: error, job: started.id }, "A job could not be recounted, so its live counts stand");
  }
  await store.write(async (tx) => {
    let job = await tryLockJob(tx, started.id);
    if (!job || !isActive(job.status) || job.attempt !== started.attempt) return;
    if (counts) job = await updateJob(tx, job.id, { ...counts, error: counts.error ?? job.error });
    await transitions.halt(tx, job, failure ?? (await endingOf(tx, job)));
  });
}

async function endingOf(tx: Tx, job: JobRow): Promise<Halt> {
  if (job.success > 0 || job.error === 0) return { status: "succeeded" };
  const log = tx.selectFrom("job_errors").select("entry").where("job_id", "=", job.id);
  const first = await log.orderBy("unit").limit(1).executeTakeFirst();
  const message = "Every item failed. The error log has each cause.";
  return { status: "failed", message, cause: first && fromJson(first.entry).message };
}
