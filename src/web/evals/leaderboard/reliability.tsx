import type { ReactNode } from "react";
import { formatShare } from "../../../core/evals/figures.ts";
import type { ResultSummary } from "../../../core/evals/results.ts";
import { formatCount } from "../../../core/format.ts";

const HEADINGS = ["Repeats", "Items", "Pass every time", "Pass at least once"];

/** How reliably items pass, for the run configs that were run with repeats. */
export function Reliability({ results }: { results: ResultSummary[] }): ReactNode {
  if (!results.some(({ repeats }) => repeats)) return null;
  return (
    <div data-scrolls-sideways className="panel mt-3 overflow-x-auto">
      <table aria-label="Reliability over repeats" className="table tabular-nums">
        <thead className="bg-base-200">
          <tr>
            <th scope="col">Run config</th>
            {HEADINGS.map((heading) => (
              <th key={heading} scope="col" className="text-right">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {results.map(
            ({ run_config_id, run_config_name, repeats }) =>
              repeats && (
                <tr key={run_config_id}>
                  <th scope="row" className="font-medium wrap-anywhere">
                    {run_config_name}
                  </th>
                  <td className="text-right">{formatCount(repeats.count)}</td>
                  <td className="text-right">{formatCount(repeats.items)}</td>
                  <td className="text-right">{formatShare(repeats.pass_every_time)}</td>
                  <td className="text-right">{formatShare(repeats.pass_at_least_once)}</td>
                </tr>
              ),
          )}
        </tbody>
      </table>
    </div>
  );
}
