import type { ReactNode } from "react";
import type { Calibration } from "../../../core/evals/calibration.ts";
import type { Eval, EvalConfig } from "../../../core/evals/evals.ts";
import { formatCount, plural } from "../../../core/format.ts";
import { type JudgeSpec, judgeModel } from "../../../core/judges/index.ts";
import { Badge } from "../../ui/badge.tsx";
import { useQueryParams } from "../../ui/query-params.ts";
import { type Column, RowButton, Table } from "../../ui/table.tsx";
import type { Reading } from "../reading.ts";
import { describeKind } from "./kinds.ts";

type Standing = Calibration["judges"][number];

const figure = (value: number | null): ReactNode =>
  value === null ? <span className="text-muted">–</span> : value.toFixed(2).replace("-", "−");

const FIGURE = "text-right tabular-nums";

export const DISAGREES_ON: Column<Pick<Standing, "disagreements" | "scored" | "errors">> = {
  header: "Disagrees on",
  className: `w-28 ${FIGURE}`,
  cell: ({ disagreements, scored, errors }) => (
    <>
      {scored === 0 ? (
        <span className="text-muted">Not run</span>
      ) : (
        `${formatCount(disagreements)} of ${formatCount(scored)}`
      )}
      {errors > 0 && <p className="text-xs text-warning">{plural(errors, "error")}</p>}
    </>
  ),
};

interface JudgeNameProps {
  row: Pick<Standing, "eval_config_id" | "name">;
  evaluation: Eval;
  judges: EvalConfig[];
}

export function JudgeName({ row: { eval_config_id: id, name }, evaluation, judges }: JudgeNameProps): ReactNode {
  const [, setParams] = useQueryParams();
  const spec = judges.find((other) => other.id === id)?.judge;
  return (
    <>
      <div className="flex items-center gap-2">
        <RowButton onClick={() => setParams({ judge: id })}>{name}</RowButton>
        {id === evaluation.default_eval_config_id && <Badge tone="accent">Default</Badge>}
      </div>
      <p className="truncate text-xs text-muted">{spec && summaryOf(spec, name)}</p>
    </>
  );
}

interface RankingProps {
  reading: Reading;
  judges: EvalConfig[];
  calibration: Calibration;
}

export function Ranking({ reading: { evaluation, judge }, judges, calibration }: RankingProps): ReactNode {
  const byKappa = calibration.score.type === "pass_fail";

  const byAlpha: Column<Standing> = {
    header: "Alpha",
    className: `w-26 ${FIGURE}`,
    cell: ({ alpha }) => (
      <>
        {figure(alpha)}
        <p className="text-xs text-muted">people {figure(calibration.raters.alpha)}</p>
      </>
    ),
  };
  const columns: Array<Column<Standing>> = [
    { header: "Rank", className: "w-14 text-muted tabular-nums", cell: ({ rank }) => rank ?? "–" },
    { header: "Judge", cell: (row) => <JudgeName row={row} evaluation={evaluation} judges={judges} /> },
    {
      header: byKappa ? "Cohen's kappa" : "Kendall's tau-b",
      className: "w-32 @4xl:w-52",
      cell: ({ kappa, kendall }) => <Agreement value={byKappa ? kappa : kendall} />,
    },
    ...(calibration.raters.shared > 0 ? [byAlpha] : []),
    { header: "Spearman", className: `w-24 ${FIGURE} @max-5xl:hidden`, cell: ({ spearman }) => figure(spearman) },
    { header: "Pearson", className: `w-20 ${FIGURE} @max-5xl:hidden`, cell: ({ pearson }) => figure(pearson) },
    {
      header: "Mean error",
      className: `w-24 ${FIGURE} @max-4xl:hidden`,
      cell: ({ mean_absolute_error }) => figure(mean_absolute_error),
    },
    DISAGREES_ON,
  ];
  return (
    <Table
      label="Judges"
      columns={columns}
      rows={calibration.judges}
      rowKey={({ eval_config_id }) => eval_config_id}
      currentKey={judge.id}
    />
  );
}

/** What its name leaves unsaid. A judge that was given no name is named after its kind and model. */
function summaryOf(spec: JudgeSpec, name: string): string {
  const { label, description } = describeKind(spec.type);
  const model = spec.type === "imported" ? spec.model_name : judgeModel(spec)?.model;
  const parts = [label, model, "rubric" in spec && spec.rubric].filter((part) => part && !name.includes(part));
  return parts.join(" · ") || description;
}

/** From 0, which is what chance gives, to 1 for full agreement. */
function Agreement({ value }: { value: number | null }): ReactNode {
  return (
    <div className="flex items-center gap-3">
      <span className="w-10 font-medium tabular-nums">{figure(value)}</span>
      {value !== null && (
        <div className="h-1.5 flex-1 overflow-hidden rounded-full bg-base-300">
          <div className="h-full bg-primary" style={{ width: `${100 * Math.max(0, value)}%` }} />
        </div>
      )}
    </div>
  );
}
