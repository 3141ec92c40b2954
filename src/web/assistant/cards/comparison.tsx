import { ArrowUpRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Comparison } from "../../../core/evals/comparisons.ts";
import { describeItems, formatInterval, formatMean, spanOf } from "../../../core/evals/figures.ts";
import type { ResultSummary } from "../../../core/evals/results.ts";
import { useApi } from "../../api/queries.ts";
import { ProblemCounts } from "../../evals/problem-counts.tsx";
import { LookBadge, markOf } from "../../evals/verdict.tsx";
import { paths } from "../../frame/paths.ts";
import { Badge } from "../../ui/badge.tsx";
import { IntervalBar } from "../../ui/interval-bar.tsx";
import { Finding } from "./finding.tsx";
import { Placeholder } from "./placeholder.tsx";

/** Drawn from what the server stored, whatever the model says about it. */
export function ComparisonCard({ id }: { id: string }): ReactNode {
  const { data, error } = useApi("get_comparison", { id });
  return (
    <section aria-label="Comparison" className="panel overflow-hidden">
      {data ? <Card comparison={data} /> : <Placeholder thing="comparison" error={error} className="h-40" />}
    </section>
  );
}

function Card({ comparison }: { comparison: Comparison }): ReactNode {
  const { id, task_id, eval_id, eval_config_id, eval_name, split, exploratory, comparisons } = comparison;
  const look = Math.max(0, ...comparisons.map((paired) => paired.look ?? 0));
  return (
    <>
      <header className="flex flex-wrap items-center gap-x-2 gap-y-1 px-3 pt-2.5">
        <Link
          href={paths.eval(task_id, eval_id, "comparisons", { comparison: id, judge: eval_config_id, split })}
          className="flex min-w-0 items-center gap-1 font-medium hover:underline"
        >
          <span className="truncate">{eval_name}</span>
          <ArrowUpRight className="size-3.5 text-muted" />
        </Link>
        <span className="flex-1 text-xs whitespace-nowrap text-muted">{describeItems(comparison)}</span>
        {exploratory && <Badge>Exploratory</Badge>}
        {look > 0 && <LookBadge look={look} />}
      </header>
      <Plot comparison={comparison} />
      {comparisons.map((paired) => (
        <Finding key={paired.candidate_id} comparison={comparison} paired={paired} />
      ))}
    </>
  );
}

function Plot({ comparison }: { comparison: Comparison }): ReactNode {
  const { results, comparisons } = comparison;
  const axis = { ...spanOf(results), reference: results[0]?.mean ?? undefined };
  const intervalOf = ({ ci95 }: ResultSummary): string => formatInterval(comparison.score, ci95);
  return (
    <div className="grid grid-cols-[fit-content(40%)_minmax(3rem,1fr)_auto_auto] items-center gap-x-4 gap-y-1 px-3 py-2.5 tabular-nums">
      {results.map((result, index) => (
        <div key={result.run_config_id} className="contents">
          <Link href={paths.runConfig(comparison.task_id, result.run_config_id)} className="truncate hover:underline">
            {result.run_config_name}
            {index === 0 && !/baseline/i.test(result.run_config_name) && (
              <span className="ml-1 text-xs text-muted @max-xl:hidden"> baseline</span>
            )}
          </Link>
          {result.mean === null ? (
            <span className="text-xs text-muted">Not scored</span>
          ) : (
            <IntervalBar
              {...axis}
              label={`95% interval ${intervalOf(result)}`}
              value={result.mean}
              interval={result.ci95}
              tone={markOf(comparisons.find(({ candidate_id }) => candidate_id === result.run_config_id))}
            />
          )}
          <span className="text-right font-medium">{formatMean(comparison.score, result.mean)}</span>
          <span className="text-right text-xs text-muted">
            <span className="@max-xl:hidden">{intervalOf(result)}</span>
            <ProblemCounts {...result} />
          </span>
        </div>
      ))}
    </div>
  );
}
