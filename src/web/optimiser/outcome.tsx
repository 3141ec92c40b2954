import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { describeChange } from "../../core/evals/figures.ts";
import type { Optimisation } from "../../core/optimiser/optimisation.ts";
import { useApi, useApiMutation, useExtra } from "../api/queries.ts";
import { LookBadge } from "../evals/verdict.tsx";
import { paths } from "../frame/paths.ts";
import { PeopleBadge } from "../reviews/peoples-check.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";

/** Green is kept for what test has confirmed. */
export function OutcomeBadge({ optimisation }: { optimisation: Optimisation }): ReactNode {
  const { stage, confirmed, comparison, margin, score, best } = optimisation;
  if (stage !== "done") return <Badge>{stage === "search" ? "Search on train and val" : "Look at test"}</Badge>;
  if (!confirmed) return <Badge>{best.number === 0 ? "No winner" : "Not confirmed"}</Badge>;
  return (
    <Badge tone="success">
      <Check />
      {margin === null ? `Confirmed: ${describeChange(score, comparison?.difference ?? 0)}` : "Confirmed as good"}
      {comparison?.synthetic_items !== undefined && " on synthetic data"}
    </Badge>
  );
}

export function Outcome({ optimisation }: { optimisation: Optimisation }): ReactNode {
  const { task_id, eval_id, best, comparison, confirmed, summary } = optimisation;
  const judge = best.eval_config_id;
  return (
    <section aria-label="Outcome" className="panel flex flex-wrap items-center gap-x-6 gap-y-3 p-4">
      <div className="flex min-w-64 flex-1 flex-col gap-2">
        <div className="flex flex-wrap gap-2">
          <OutcomeBadge optimisation={optimisation} />
          {comparison?.look && <LookBadge look={comparison.look} />}
          <PeopleBadge check={comparison?.people} />
        </div>
        <p className="wrap-anywhere tabular-nums">{summary}</p>
      </div>
      {optimisation.stage === "done" && best.number > 0 && (
        <div className="flex flex-wrap gap-2">
          {comparison?.comparison_id && (
            <Link
              href={paths.eval(task_id, eval_id, "comparisons", {
                comparison: comparison.comparison_id,
                judge,
                split: "test",
              })}
              className="btn"
            >
              See the comparison
            </Link>
          )}
          <Link
            href={
              best.run_config_id
                ? paths.runConfig(task_id, best.run_config_id)
                : paths.eval(task_id, eval_id, "judges", { judge })
            }
            className="btn"
          >
            Open the winner
          </Link>
          {confirmed && <MakeDefault optimisation={optimisation} />}
        </div>
      )}
    </section>
  );
}

function MakeDefault({ optimisation: { task_id, eval_id, best } }: { optimisation: Optimisation }): ReactNode {
  const task = useExtra(useApi("get_task", { id: task_id }));
  const evaluation = useExtra(useApi("get_eval", { id: eval_id }));
  const setRunConfig = useApiMutation("set_default_run_config");
  const setJudge = useApiMutation("update_eval");
  const { run_config_id, eval_config_id } = best;
  const isDefault = run_config_id
    ? task?.default_run_config_id === run_config_id
    : evaluation?.default_eval_config_id === eval_config_id;
  function adopt(): void {
    if (run_config_id) setRunConfig.mutate({ id: task_id, run_config_id });
    else if (eval_config_id) setJudge.mutate({ id: eval_id, default_eval_config_id: eval_config_id });
  }
  return (
    <Button variant="primary" disabled={isDefault} busy={setRunConfig.isPending || setJudge.isPending} onClick={adopt}>
      {isDefault ? "It is the default" : "Make it the default"}
    </Button>
  );
}
