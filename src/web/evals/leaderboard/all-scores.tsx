import type { ReactNode } from "react";
import type { Leaderboard } from "../../../core/evals/comparisons.ts";
import { formatInterval, formatMean, isOwnRival } from "../../../core/evals/figures.ts";
import type { Score } from "../../../core/evals/scores.ts";
import { formatCount } from "../../../core/format.ts";
import { Section } from "../../ui/page.tsx";
import { useQueryParams } from "../../ui/query-params.ts";

type Result = Leaderboard["results"][number];

const NAME_WIDTH = 200;
const SCORE_WIDTH = 150;

/** Each run config on each of the eval's scores. Nothing where there is only one. */
export function AllScores({ board: { score: ranked, scores, results } }: { board: Leaderboard }): ReactNode {
  const [, setParams] = useQueryParams();
  if (!scores) return null;
  return (
    <Section title="All scores" description="Means, with their 95% intervals. Choose a score to rank and test by it.">
      <div data-scrolls-sideways className="panel overflow-x-auto">
        <table
          aria-label="All scores"
          style={{ minWidth: NAME_WIDTH + SCORE_WIDTH * scores.length }}
          className="table table-fixed tabular-nums"
        >
          <thead>
            <tr>
              <th>Run config</th>
              {scores.map(({ key, name, better }) => (
                <th key={key} style={{ width: SCORE_WIDTH }} className="text-right">
                  <button
                    type="button"
                    aria-pressed={key === ranked.key}
                    className="max-w-full truncate hover:underline aria-pressed:text-base-content"
                    onClick={() => setParams({ score: key })}
                  >
                    {name}
                  </button>
                  {better === "lower" && <p className="text-xs font-normal">lower is better</p>}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {results.map((result) => (
              <tr key={result.run_config_id}>
                <th scope="row" className="truncate font-medium">
                  {result.run_config_name}
                </th>
                {scores.map((score) => (
                  <Figure key={score.key} score={score} result={result} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Section>
  );
}

function Figure({ score, result }: { score: Score; result: Result }): ReactNode {
  const { mean, ci95, scored = result.total } = result.other_scores.find(({ key }) => key === score.key) ?? result;
  if (isOwnRival(score, result)) return <td className="text-right text-muted">Baseline</td>;
  return (
    <td className="text-right">
      <span className="font-medium">{formatMean(score, mean)}</span>
      <p className="text-xs text-muted">{formatInterval(score, ci95)}</p>
      {scored < result.total && (
        <p className="text-xs text-muted">
          {formatCount(scored)} of {formatCount(result.total)} scored
        </p>
      )}
    </td>
  );
}
