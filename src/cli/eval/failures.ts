import type { Client } from "../../core/client.ts";
import { clip, oneLine } from "../../core/format.ts";
import type { Job } from "../../core/jobs/job.ts";
import type { Report } from "./report.ts";

const FAILURES_READ = 20;
const REASONS_SHOWN = 3;
const INPUT_SHOWN = 50;

/** A few of the judge's reasons for each run config, since a score alone hides a right answer in the wrong form. */
export async function failuresIn(client: Client, jobs: Job[], { results }: Report): Promise<string[]> {
  const sections: string[] = [];
  for (const [index, job] of jobs.entries()) {
    if ((results[index]?.mean ?? 1) === 1) continue;
    const { items } = await client.call("list_item_results", {
      job_ids: [job.id],
      only: "failures",
      limit: FAILURES_READ,
    });
    const shown = items
      .filter((row, at) => items.findIndex(({ cells }) => cells[0]?.reason === row.cells[0]?.reason) === at)
      .flatMap(({ input, cells: [cell] }) =>
        cell?.reason ? `${clip(oneLine(input), INPUT_SHOWN)} → ${oneLine(cell.reason)}` : [],
      )
      .slice(0, REASONS_SHOWN);
    if (shown.length > 0) sections.push([`Some failures of ${index + 1}:`, ...shown].join("\n  "));
  }
  return sections;
}
