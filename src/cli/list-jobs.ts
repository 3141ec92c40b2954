import type { Client } from "../core/client.ts";
import type { Job, JobStatus } from "../core/jobs/job.ts";
import { allOf } from "../core/paging.ts";

/** The statuses are read in turn, so a job that moves on to a later one meanwhile is not missed. */
export async function jobsIn(client: Client, statuses: readonly JobStatus[]): Promise<Job[]> {
  const jobs: Job[] = [];
  for (const status of statuses) jobs.push(...(await allOf((cursor) => client.call("list_jobs", { status, cursor }))));
  return jobs;
}
