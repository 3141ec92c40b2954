import { Star } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { PairedComparison } from "../../../core/evals/comparisons.ts";
import {
  describeBiases,
  describeChange,
  describeItems,
  describePairs,
  formatChangeInterval,
  formatInterval,
  formatMean,
  formatP,
  formatRecord,
  signed,
} from "../../../core/evals/figures.ts";
import { canFail, type Score } from "../../../core/evals/scores.ts";
import { formatCost, formatCount, formatDuration, humanize, plural } from "../../../core/format.ts";
import { canReview } from "../../../core/reviews/queues.ts";
import { useApi, useApiMutation, useExtra } from "../../api/queries.ts";
import { paths } from "../../frame/paths.ts";
import PromptChange from "../../prompts/prompt-change.tsx";
import { QuotesWarning } from "../../prompts/prompt-text.tsx";
import { CheckButton } from "../../reviews/check-dialog.tsx";
import { PeoplesWord } from "../../reviews/peoples-check.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Facts } from "../../ui/page.tsx";
import { useQueryParams } from "../../ui/query-params.ts";
import { toast } from "../../ui/toast.tsx";
import { Exhibit } from "../../ui/value.tsx";
import { ALL_ITEMS } from "../reading.ts";
import { VerdictBadge } from "../verdict.tsx";
import { Confusions, WinsAndLosses } from "./evidence.tsx";
import type { Board, ResultRow } from "./rows.ts";

const TESTS = { mcnemar: "exact McNemar test", paired_t: "paired t test", sign: "sign test" };

interface ResultDrawerProps {
  board: Board;
  row: ResultRow;
  onClose(): void;
}

export function ResultDrawer({ board, row, onClose }: ResultDrawerProps): ReactNode {
  const { task_id, eval_id, eval_config_id, split, sample, seed, score } = board;
  const { run_config_id: id, paired } = row;
  const [, setParams] = useQueryParams();
  const quotes = useExtra(useApi("get_run_config", { id }))?.quotes;
  const defaultId = useExtra(useApi("get_task", { id: task_id }))?.default_run_config_id;
  const setDefault = useApiMutation("set_default_run_config", {
    onSuccess() {
      // The baseline is the task's default unless one is named, and the comparison on screen should not turn round.
      if (paired) setParams({ baseline: paired.baseline_id });
      toast(`“${row.run_config_name}” is now the task's default.`);
    },
  });
  const address = {
    eval_id,
    eval_config_id,
    split: split ?? undefined,
    sample: sample ?? undefined,
    seed,
    score: score.key,
  };
  const items = {
    judge: eval_config_id,
    score: score.key,
    split: split ?? ALL_ITEMS,
    sample,
    seed: sample && seed,
    baseline: paired?.baseline_id,
    columns: paired ? `${paired.baseline_id},${id}` : id,
  };
  const toCheck = { ...address, run_config_id: id, baseline_id: paired?.baseline_id };
  const footer = (
    <>
      {!paired?.people && row.scored > 1 && canReview(score, Boolean(paired)) && <CheckButton request={toCheck} />}
      <Link href={paths.runConfig(task_id, id)} className="btn">
        Open the run config
      </Link>
      <Link
        href={paths.eval(task_id, eval_id, "items", {
          ...items,
          only: paired ? "differs" : canFail(score) ? "failures" : undefined,
        })}
        className="btn"
      >
        {paired ? "See where they differ" : canFail(score) ? "See its failures" : "See its items"}
      </Link>
      {defaultId !== id && (
        <Button
          variant={paired?.gain_confirmed ? "primary" : "plain"}
          icon={Star}
          busy={setDefault.isPending}
          onClick={() => setDefault.mutate({ id: task_id, run_config_id: id })}
        >
          Make default
        </Button>
      )}
    </>
  );

  return (
    <Dialog
      size="drawer"
      title={row.run_config_name}
      description={`${describeItems(board)}, judged by ${board.judge_name}`}
      footer={footer}
      onClose={onClose}
    >
      <div className="flex flex-col gap-5">
        {paired && <Finding board={board} paired={paired} />}
        <PeoplesWord check={paired?.people} about={board} request={toCheck} />
        <QuotesWarning taskId={task_id} quotes={quotes} />
        <Facts facts={factsOf(board, row)} />
        {paired && (
          <Exhibit title="What changed" capped>
            <PromptChange from={paired.baseline_id} to={id} />
          </Exhibit>
        )}
        {row.scored > 0 && canFail(score) && <Confusions request={{ ...address, run_config_id: id }} />}
        {paired && paired.pairs > 0 && (
          <WinsAndLosses
            request={{ ...address, baseline_id: paired.baseline_id, candidate_id: id }}
            hrefOf={(item) => paths.eval(task_id, eval_id, "items", { ...items, only: "differs", item, column: id })}
          />
        )}
      </div>
    </Dialog>
  );
}

function Finding({ board: { score, results }, paired }: { board: Board; paired: PairedComparison }): ReactNode {
  const { difference, ci95, p_value, uncorrected_p_value: uncorrected, test, prompt_token_growth: growth } = paired;
  const baseline = results.find(({ run_config_id }) => run_config_id === paired.baseline_id);
  const facts = [
    p_value !== null && `${formatP(p_value)}${test ? ` by the ${TESTS[test]}` : ""}`,
    uncorrected !== null &&
      formatP(uncorrected) !== formatP(p_value ?? uncorrected) &&
      `${formatP(uncorrected)} before correction`,
    formatRecord(paired),
    growth && `prompt ${signed(growth)} tokens`,
  ];
  return (
    <div className="panel flex flex-col gap-1.5 p-4">
      <p className="flex flex-wrap items-center gap-x-2 tabular-nums">
        <VerdictBadge paired={paired} />
        {difference !== null && <span className="text-lg font-semibold">{describeChange(score, difference)}</span>}
        <span className="text-muted wrap-anywhere">
          {ci95 && `(${formatChangeInterval(score, ci95)}) `}against {baseline?.run_config_name}
        </span>
      </p>
      <p>{paired.note}</p>
      <p className="text-xs text-muted tabular-nums">{facts.filter(Boolean).join(" · ")}</p>
    </div>
  );
}

/** A comparison that an earlier version stored doesn't list the eval's scores. */
function OtherScores({ row, scores }: { row: ResultRow; scores: Score[] }): ReactNode {
  return row.other_scores.map(({ key, mean, ci95 }) => {
    const score = scores.find((other) => other.key === key) ?? { name: humanize(key), type: "number" as const };
    return (
      <p key={key}>
        {score.name} {formatMean(score, mean)}{" "}
        {ci95 && <span className="text-muted">({formatInterval(score, ci95)})</span>}
      </p>
    );
  });
}

function factsOf({ score, scores = [] }: Board, row: ResultRow): Record<string, ReactNode> {
  const { mean, ci95, scored, total, errors, cost_usd, judge_cost_usd, input_tokens, output_tokens } = row;
  return {
    [score.name]: mean === null ? "Not scored" : `${formatMean(score, mean)} (${formatInterval(score, ci95)})`,
    ...(row.pairwise && {
      Record: describePairs(row.pairwise),
      Order: describeBiases(row.pairwise).order,
      Length: describeBiases(row.pairwise).length,
    }),
    "People would say":
      row.people &&
      `${formatMean(score, row.people.mean)} (${formatInterval(score, row.people.ci95)}), by ${plural(row.people.rated, "rating")}`,
    "Other scores": row.other_scores.length > 0 ? <OtherScores row={row} scores={scores} /> : null,
    "Items scored": `${formatCount(scored)} of ${formatCount(total)}${errors > 0 ? `, with ${plural(errors, "error")}` : ""}`,
    "Cut off": row.cut_off > 0 ? `${formatCount(row.cut_off)} of ${plural(row.outputs, "output")}` : null,
    "Cost of outputs": formatCost(cost_usd),
    "Cost of judging": judge_cost_usd === 0 ? null : formatCost(judge_cost_usd),
    Tokens:
      input_tokens + output_tokens > 0 ? `${formatCount(input_tokens)} in, ${formatCount(output_tokens)} out` : null,
    "Median latency": row.latency_ms === null ? null : formatDuration(row.latency_ms),
  };
}
