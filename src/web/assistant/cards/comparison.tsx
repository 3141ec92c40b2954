import { ArrowUpRight } from "lucide-react";
import { lazy, type ReactNode, Suspense } from "react";
import { Link } from "wouter";
import type { Comparison, PairedComparison } from "../../../core/evals/comparisons.ts";
import {
  describeItems,
  formatChange,
  formatInterval,
  formatMean,
  formatP,
  formatRecord,
  signed,
  spanOf,
} from "../../../core/evals/figures.ts";
import type { ResultSummary } from "../../../core/evals/results.ts";
import { formatCost, plural } from "../../../core/format.ts";
import { useApi } from "../../api/queries.ts";
import { QuotesBadge, VerdictBadge } from "../../evals/verdict.tsx";
import { paths } from "../../frame/paths.ts";
import { Badge } from "../../ui/badge.tsx";
import { IntervalBar } from "../../ui/interval-bar.tsx";
import { Disclosure } from "../transcript/disclosure.tsx";
import { Placeholder } from "./placeholder.tsx";

const PromptChange = lazy(() => import("../../prompts/prompt-change.tsx"));

/** Drawn from what the server stored, whatever the model says about it. */
export function ComparisonCard({ id }: { id: string }): ReactNode {
  const { data, error } = useApi("get_comparison", { id }, { staleTime: Infinity });
  return (
    <section aria-label="Comparison" className="panel">
      {data ? <Card comparison={data} /> : <Placeholder thing="comparison" error={error} className="h-56" />}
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
        {look > 0 && <Badge>{`Corrected for look ${look} at test`}</Badge>}
      </header>
      <Plot comparison={comparison} />
      {comparisons.map((paired) => (
        <Finding key={paired.candidate_id} comparison={comparison} paired={paired} />
      ))}
    </>
  );
}

function Plot({ comparison }: { comparison: Comparison }): ReactNode {
  const { results } = comparison;
  const axis = { ...spanOf(results), reference: results[0]?.mean ?? undefined };
  const intervalOf = ({ ci95 }: ResultSummary): string => formatInterval(comparison.score, ci95);
  return (
    <div className="grid grid-cols-[fit-content(40%)_minmax(3rem,1fr)_auto_auto] items-center gap-x-4 gap-y-1 px-3 py-2.5 tabular-nums">
      {results.map((result, index) => (
        <div key={result.run_config_id} className="contents">
          <Link href={paths.runConfig(comparison.task_id, result.run_config_id)} className="truncate hover:underline">
            {result.run_config_name}
            {index === 0 && <span className="text-xs text-muted"> baseline</span>}
          </Link>
          {result.mean === null ? (
            <span className="text-xs text-muted">Not scored</span>
          ) : (
            <IntervalBar
              {...axis}
              label={`95% interval ${intervalOf(result)}`}
              value={result.mean}
              interval={result.ci95}
              tone={index === 0 ? "neutral" : "accent"}
            />
          )}
          <span className="text-right font-medium">{formatMean(comparison.score, result.mean)}</span>
          <span className="text-right text-xs text-muted">
            <span className="@max-xl:hidden">{intervalOf(result)}</span>
            {result.errors > 0 && <span className="text-warning"> {plural(result.errors, "error")}</span>}
          </span>
        </div>
      ))}
    </div>
  );
}

function Finding({ comparison, paired }: { comparison: Comparison; paired: PairedComparison }): ReactNode {
  const { difference, ci95, p_value, prompt_token_growth: growth } = paired;
  const change = (value: number): string => formatChange(comparison.score, value);
  const [before, after] = [paired.baseline_id, paired.candidate_id].map(
    (id) => comparison.results.find(({ run_config_id }) => run_config_id === id)?.cost_usd ?? null,
  );
  const facts = [
    p_value !== null && formatP(p_value),
    formatRecord(paired),
    growth !== null && `prompt ${signed(growth)} tokens`,
    after == null || before == null ? "cost unknown" : `cost ${formatCost(after)} against ${formatCost(before)}`,
  ];
  return (
    <div className="flex flex-col gap-1 border-t border-line px-3 py-2.5">
      <p className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <VerdictBadge paired={paired} />
        <span className="min-w-0 truncate font-medium">{paired.candidate_name}</span>
        {difference !== null && (
          <span className="tabular-nums">
            {change(difference)} points
            {ci95 && <span className="text-muted"> ({ci95.map(change).join(" to ")})</span>}
          </span>
        )}
        {paired.quotes_held_out && <QuotesBadge />}
      </p>
      <p className="verbatim">{paired.note}</p>
      <p className="text-xs text-muted tabular-nums">{facts.filter(Boolean).join(" · ")}</p>
      <Disclosure label="What changed">
        <Suspense>
          <PromptChange from={paired.baseline_id} to={paired.candidate_id} />
        </Suspense>
      </Disclosure>
    </div>
  );
}
