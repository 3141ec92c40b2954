import { ApiError, type Client } from "../../core/client.ts";
import { plural } from "../../core/format.ts";
import type { Job } from "../../core/jobs/job.ts";
import type { Report } from "./report.ts";

/** Draws a review queue for each comparison that has none, or for a lone result. Returns what to tell the user. */
export async function askPeople(
  client: Client,
  jobs: Job[],
  { results, comparisons }: Report,
  size: number | undefined,
): Promise<string[]> {
  if (size === undefined) {
    return comparisons.some(({ people }) => people?.status === "unchecked")
      ? ["To have people check a gain, add --review 50."]
      : [];
  }
  const unchecked =
    comparisons.length > 0
      ? comparisons
          .filter(({ people }) => !people?.queue_id)
          .map(({ baseline_id, candidate_id }) => ({ baseline_id, run_config_id: candidate_id }))
      : results.filter(({ people }) => !people).map(({ run_config_id }) => ({ run_config_id }));
  const lines: string[] = [];
  for (const request of unchecked) {
    try {
      const queue = await client.call("create_review_queue", { ...request, job_ids: jobs.map(({ id }) => id), size });
      lines.push(
        `Drew ${plural(queue.size, "row")} of ${queue.title}. Rate them under Review in the web app ("whetstone serve"), and then run this command again.`,
      );
    } catch (error) {
      if (!(error instanceof ApiError) || error.status >= 500) throw error;
      lines.push(`No review queue was drawn. ${error.message}`);
    }
  }
  return lines;
}
