import { ChevronRight, Star } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import type { Comparison, PairedComparison } from "../../../core/evals/comparisons.ts";
import {
  describeChange,
  formatAmount,
  formatChangeInterval,
  formatP,
  formatRecord,
  signed,
} from "../../../core/evals/figures.ts";
import { formatCost } from "../../../core/format.ts";
import { useApi, useApiMutation } from "../../api/queries.ts";
import { QuotesBadge, VerdictBadge } from "../../evals/verdict.tsx";
import { PeopleBadge, PeoplesWord } from "../../reviews/peoples-check.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Disclosure } from "../transcript/disclosure.tsx";

const PromptChange = lazy(() => import("../../prompts/prompt-change.tsx"));

interface FindingProps {
  comparison: Comparison;
  paired: PairedComparison;
}

/** One candidate against the baseline. A lead on train or val takes a line, and a result on test starts open. */
export function Finding({ comparison, paired }: FindingProps): ReactNode {
  const [open, setOpen] = useState(!comparison.exploratory);
  const { difference, ci95 } = paired;
  const { margin } = comparison;
  return (
    <div className="border-t border-line">
      <button
        type="button"
        aria-expanded={open}
        className="flex w-full items-center gap-2 px-3 py-2 text-left -outline-offset-2 hover:bg-base-200"
        onClick={() => setOpen(!open)}
      >
        <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2 gap-y-1">
          <VerdictBadge paired={paired} />
          <span className="truncate font-medium">{paired.candidate_name}</span>
          {difference !== null && (
            <span className="tabular-nums">
              {describeChange(comparison.score, difference)}
              {ci95 && <span className="text-muted"> ({formatChangeInterval(comparison.score, ci95)})</span>}
            </span>
          )}
          {margin !== null && paired.as_good && paired.verdict === "inconclusive" && (
            <Badge tone="accent">{`Within a margin of ${formatAmount(comparison.score, margin, 6)}`}</Badge>
          )}
          <PeopleBadge check={paired.people} />
          {paired.quotes_held_out && <QuotesBadge />}
          {paired.prompt_token_growth !== null && paired.prompt_token_growth !== 0 && (
            <span className="ml-auto text-xs text-muted tabular-nums">
              prompt {signed(paired.prompt_token_growth)} tokens
            </span>
          )}
        </span>
        <ChevronRight className={`-mr-1 size-3.5 text-muted ${open ? "rotate-90" : ""}`} />
      </button>
      {open && <Grounds comparison={comparison} paired={paired} />}
    </div>
  );
}

function Grounds({ comparison, paired }: FindingProps): ReactNode {
  const [before, after] = [paired.baseline_id, paired.candidate_id].map(
    (id) => comparison.results.find(({ run_config_id }) => run_config_id === id)?.cost_usd ?? null,
  );
  const facts = [
    paired.p_value !== null && formatP(paired.p_value),
    formatRecord(paired),
    after == null || before == null ? "cost unknown" : `cost ${formatCost(after)} against ${formatCost(before)}`,
  ];
  return (
    <div className="flex flex-col gap-1 px-3 pb-2.5">
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
        <div className="flex flex-1 basis-64 flex-col gap-1">
          <p className="verbatim">{paired.note}</p>
          <p className="text-xs text-muted tabular-nums">{facts.filter(Boolean).join(" · ")}</p>
        </div>
        {paired.gain_confirmed && paired.people?.status !== "judges_taste" && (
          <Adopt taskId={comparison.task_id} runConfigId={paired.candidate_id} />
        )}
      </div>
      <PeoplesWord
        check={paired.people}
        about={comparison}
        request={{ comparison_id: comparison.id, run_config_id: paired.candidate_id }}
      />
      <Disclosure label="What changed">
        <Suspense>
          <PromptChange from={paired.baseline_id} to={paired.candidate_id} />
        </Suspense>
      </Disclosure>
    </div>
  );
}

function Adopt({ taskId, runConfigId }: { taskId: string; runConfigId: string }): ReactNode {
  const task = useApi("get_task", { id: taskId }).data;
  const adopt = useApiMutation("set_default_run_config");
  if (!task) return null;
  if (task.default_run_config_id === runConfigId) return <Badge tone="accent">The task's default</Badge>;
  return (
    <Button icon={Star} busy={adopt.isPending} onClick={() => adopt.mutate({ id: taskId, run_config_id: runConfigId })}>
      Make default
    </Button>
  );
}
