import type { Client } from "../../core/client.ts";
import { isOwnRival } from "../../core/evals/figures.ts";
import { bestValue, canFail } from "../../core/evals/scores.ts";
import { clip, oneLine } from "../../core/format.ts";
import type { Job } from "../../core/jobs/job.ts";
import type { Report } from "./report.ts";

const FAILURES_READ = 20;
const REASONS_SHOWN = 3;
const INPUT_SHOWN = 50;

/** A few of the judge's reasons for each run config, since a score alone hides a right answer in the wrong form. */
export async function failuresIn(client: Client, jobs: Job[], report: Report): Promise<string[]> {
  const sections: string[] = [];
  for (const [index, job] of jobs.entries()) {
    const result = report.results[index];
    for (const score of (report.scores ?? [report.score]).filter(canFail)) {
      const { mean = null } = result?.other_scores.find(({ key }) => key === score.key) ?? result ?? {};
      const shown =
        mean === null || mean === bestValue(score) || (result && isOwnRival(score, result))
          ? []
          : await reasonsIn(client, job, score.key);
      const heading = `Some failures of ${index + 1}${report.scores ? ` on ${score.name}` : ""}:`;
      if (shown.length > 0) sections.push([heading, ...shown].join("\n  "));
    }
  }
  return sections;
}

async function reasonsIn(client: Client, { id }: Job, score: string): Promise<string[]> {
  const { items } = await client.call("list_item_results", {
    job_ids: [id],
    score,
    only: "failures",
    limit: FAILURES_READ,
  });
  return items
    .filter((row, at) => items.findIndex(({ cells }) => cells[0]?.reason === row.cells[0]?.reason) === at)
    .flatMap(({ input, cells: [cell] }) =>
      cell?.reason ? `${clip(oneLine(input), INPUT_SHOWN)} → ${oneLine(cell.reason)}` : [],
    )
    .slice(0, REASONS_SHOWN);
}
