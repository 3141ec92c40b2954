import type { ReactNode } from "react";
import {
  formatChange,
  formatInterval,
  formatMean,
  formatP,
  isOwnRival,
  signed,
  spanOf,
} from "../../../core/evals/figures.ts";
import type { ResultSummary } from "../../../core/evals/results.ts";
import { formatCost, formatCount, formatDuration } from "../../../core/format.ts";
import { sourceOf } from "../../../core/workspace/run-configs.ts";
import { PeopleBadge } from "../../reviews/peoples-check.tsx";
import { Badge } from "../../ui/badge.tsx";
import { IntervalBar } from "../../ui/interval-bar.tsx";
import { useQueryParams } from "../../ui/query-params.ts";
import { type Column, RowButton, Table } from "../../ui/table.tsx";
import { ProblemCounts } from "../problem-counts.tsx";
import { markOf, QuotesBadge, VerdictBadge } from "../verdict.tsx";
import { ResultDrawer } from "./result-drawer.tsx";
import { type Board, costRate, type ResultRow, rowsOf } from "./rows.ts";

type Result = ResultSummary & { model?: string | null; app_name?: string; number?: number };

const FIGURE = "text-right tabular-nums";

/** Each run config's score and its verdict against the baseline. A row opens a drawer with the evidence. */
export function Standings({ board }: { board: Board<Result> }): ReactNode {
  const [params, setParams] = useQueryParams();
  const { score } = board;
  const rows = rowsOf(board);
  const axis = { ...spanOf(rows), reference: rows.find(({ paired }) => !paired)?.mean ?? undefined };
  const open = rows.find(({ run_config_id }) => run_config_id === params.get("open"));

  const columns: Array<Column<ResultRow<Result>> | false> = [
    {
      header: "Run config",
      cell: ({ run_config_id, run_config_name, number, paired, ...source }) => (
        <>
          <div className="flex flex-wrap items-center gap-x-2">
            <RowButton onClick={() => setParams({ open: run_config_id })}>{run_config_name}</RowButton>
            {paired?.quotes_held_out && <QuotesBadge />}
            <PeopleBadge check={paired?.people} />
          </div>
          {number && <Under>{`#${number} · ${sourceOf(source)}`}</Under>}
        </>
      ),
    },
    {
      header: score.name,
      className: `w-22 ${score.unit ? "@3xl:w-40" : "@3xl:w-32"} ${FIGURE}`,
      cell: ({ mean, ci95, ...row }) =>
        isOwnRival(score, row) ? (
          <span className="text-muted">–</span>
        ) : (
          <>
            <span className="font-semibold">{formatMean(score, mean)}</span>
            <div className="@max-3xl:hidden">
              <Under>{formatInterval(score, ci95)}</Under>
            </div>
          </>
        ),
    },
    {
      header: "95% interval",
      className: "w-1/6 @6xl:w-1/5",
      cell: ({ mean, ci95, paired, ...row }) =>
        mean !== null &&
        !isOwnRival(score, row) && (
          <IntervalBar
            {...axis}
            label={`95% interval ${formatInterval(score, ci95)}`}
            value={mean}
            interval={ci95}
            tone={markOf(paired)}
          />
        ),
    },
    rows.some(({ people }) => people) && {
      header: "By people",
      className: `w-22 @3xl:w-32 ${FIGURE} @max-2xl:hidden`,
      cell: ({ people }) =>
        people && (
          <>
            {formatMean(score, people.mean)}
            <div className="@max-3xl:hidden">
              <Under>{formatInterval(score, people.ci95)}</Under>
            </div>
          </>
        ),
    },
    {
      header: "Against the baseline",
      className: "w-44 tabular-nums @4xl:w-60",
      cell: ({ paired }) => {
        if (!paired) return <Badge className="border border-edge bg-transparent">Baseline</Badge>;
        const { difference, p_value, prompt_token_growth: growth } = paired;
        const grown = growth ? `Prompt ${signed(growth)} tokens` : null;
        return (
          <>
            <div className="flex items-center gap-2">
              <VerdictBadge paired={paired} />
              {difference !== null && <span className="font-medium">{formatChange(score, difference)}</span>}
            </div>
            <Under>
              {grown}
              {p_value !== null && (
                <span className={grown ? "@max-4xl:hidden" : ""}>
                  {grown && " · "}
                  {formatP(p_value)}
                </span>
              )}
            </Under>
          </>
        );
      },
    },
    rows.some(({ cost_usd }) => cost_usd) && {
      header: "Cost / 1,000",
      className: `w-26 ${FIGURE} @max-4xl:hidden`,
      cell: (row) => formatCost(costRate(row)),
    },
    rows.some(({ latency_ms }) => latency_ms !== null) && {
      header: score.name === "Latency" ? "Median" : "Latency",
      className: `w-20 ${FIGURE} @max-5xl:hidden`,
      cell: ({ latency_ms }) => formatDuration(latency_ms),
    },
    {
      header: "Scored",
      className: `w-22 ${FIGURE}`,
      cell: ({ scored, total, errors, cut_off }) => (
        <>
          {formatCount(scored)}
          {scored + errors < total && <Under>of {formatCount(total)}</Under>}
          <ProblemCounts errors={errors} cut_off={cut_off} />
        </>
      ),
    },
  ];

  return (
    <>
      <Table
        label="Standings"
        columns={columns.filter((column) => column !== false)}
        rows={rows}
        rowKey={({ run_config_id }) => run_config_id}
      />
      {open && <ResultDrawer board={board} row={open} onClose={() => setParams({ open: "" })} />}
    </>
  );
}

const Under = ({ children }: { children: ReactNode }): ReactNode => (
  <p className="truncate text-xs text-muted">{children}</p>
);
