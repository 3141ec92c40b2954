import type { Job } from "../../core/jobs/job.ts";
import { useLiveJobs } from "../live/index.tsx";

/** Returns a function that gives the newer of a job that was read and the event stream's copy of it. */
export function useLiveCopy(): (job: Job) => Job {
  const live = useLiveJobs();
  return (job) => live.find(({ id, version }) => id === job.id && version > job.version) ?? job;
}
