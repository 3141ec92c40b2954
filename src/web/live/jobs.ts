import { ApiError } from "../../core/client.ts";
import { hasEnded, type Job, UNFINISHED_STATUSES } from "../../core/jobs/job.ts";
import { LARGEST_PAGE } from "../../core/paging.ts";
import { read, refreshQueries } from "../api/queries.ts";
import { createStore, useStore } from "../ui/store.ts";
import { batched } from "./batched.ts";

const known = new Map<string, Job>();
const deleted = new Set<string>();
const shown = createStore<Job[]>([]);
const publish = batched(() => shown.set([...known.values()].sort((a, b) => b.created_at - a.created_at)));

/** The latest summary of every unfinished job and of any that changed since the page loaded, newest first. */
export const useLiveJobs = (): Job[] => useStore(shown);

export function noteJob(job: Job): void {
  const before = known.get(job.id);
  if (deleted.has(job.id) || (before && before.version > job.version)) return;
  known.set(job.id, job);
  if (before?.status !== job.status) refreshQueries();
  publish();
}

export function forgetJob(id: string): void {
  deleted.add(id);
  known.delete(id);
  refreshQueries();
  publish();
}

export async function loadJobs(signal: AbortSignal): Promise<void> {
  const unfinished = [...known.values()].filter((job) => !hasEnded(job.status));
  const pages = await Promise.all(
    UNFINISHED_STATUSES.map((status) => read("list_jobs", { status, limit: LARGEST_PAGE }, signal)),
  );
  const listed = pages.flatMap((page) => page.items);
  listed.forEach(noteJob);
  // These ended, or were deleted, while no stream was open.
  for (const { id } of unfinished.filter((job) => !listed.some((other) => other.id === job.id))) {
    await read("get_job", { id }, signal).then(noteJob, (error: unknown) =>
      error instanceof ApiError && error.status === 404 ? forgetJob(id) : Promise.reject(error),
    );
  }
}
