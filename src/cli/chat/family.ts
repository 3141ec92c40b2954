import type { Client } from "../../core/client.ts";
import { isJobOf, type Job, type JobStatus } from "../../core/jobs/job.ts";
import { allOf } from "../../core/paging.ts";
import { jobsIn } from "../list-jobs.ts";

/** The jobs in these statuses that a conversation or its sub-agents started or resumed. */
export async function jobsOf(client: Client, id: string, statuses: readonly JobStatus[]): Promise<Job[]> {
  const jobs = await jobsIn(client, statuses);
  if (jobs.length === 0) return [];
  const family = new Set([id]);
  for (const parent of family) {
    for (const child of await allOf((cursor) => client.call("list_conversations", { parent, cursor })))
      family.add(child.id);
  }
  return jobs.filter((job) => isJobOf(family, job));
}

/**
 * Whether the conversation rests at the event `seq`, and nothing is left that could wake it. A job's end and a
 * sub-agent's commit together with their message to it, so the conversation is read last.
 */
export async function isSettled(client: Client, id: string, seq: number): Promise<boolean> {
  if ((await client.call("get_conversation", { id })).live_subagents > 0) return false;
  if ((await jobsOf(client, id, ["pending", "running"])).length > 0) return false;
  const now = await client.call("get_conversation", { id });
  return now.seq === seq && now.state === "idle";
}
