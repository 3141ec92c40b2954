import { isActive, type Job, type Progress } from "../core/jobs/job.ts";
import type { ServerEvent, StreamContext } from "../operations/define.ts";
import type { Jobs } from "./index.ts";

const INTERVAL_MS = 250;

/** `progress` events while any of the jobs runs, then `done`. It only watches, so the jobs outlive the connection. */
export async function* streamProgress(
  jobs: Jobs,
  started: Job[],
  { db, caller, signal }: StreamContext,
): AsyncGenerator<ServerEvent> {
  const ids = started.map((job) => job.id);
  let shown = "";
  for (let current = started; ; current = await jobs.getMany(db, ids, caller)) {
    const active = current.filter((job) => isActive(job.status)).map((job) => job.id);
    const data = { progress: together(current), jobs: current };
    if (active.length === 0) return yield { event: "done", data };
    const versions = current.map((job) => job.version).join();
    if (versions !== shown) yield { event: "progress", data };
    shown = versions;
    await jobs.wait(active, INTERVAL_MS, caller, signal);
  }
}

function together(jobs: Job[]): Progress {
  const sum = (count: keyof Progress): number => jobs.reduce((total, job) => total + job.progress[count], 0);
  return { total: sum("total"), success: sum("success"), error: sum("error") };
}
