import { scalePoint } from "d3-scale";
import type { ReactNode } from "react";
import type { Leaderboard } from "../../../core/evals/comparisons.ts";
import { formatMoment } from "../../../core/format.ts";
import { useApiList, useExtra } from "../../api/queries.ts";
import { ACROSS, Chart, type Point } from "./chart.tsx";
import type { LeaderboardRow } from "./rows.ts";

const MOST_TICKS = 12;

export function LineageChart({ board, rows }: { board: Leaderboard; rows: LeaderboardRow[] }): ReactNode {
  const configs = useExtra(useApiList("list_run_configs", { task_id: board.task_id })) ?? [];
  const inOrder = rows.filter(({ mean }) => mean !== null).sort((a, b) => a.number - b.number);
  const x = scalePoint(
    inOrder.map(({ number }) => number),
    ACROSS,
  );
  const points = inOrder.map(
    (row): Point => ({
      row,
      mean: row.mean ?? 0,
      x: x(row.number) ?? 0,
      note: `Made ${formatMoment(row.created_at)}`,
      named: false,
    }),
  );

  // A parent that was dropped after screening has no result here, and the line passes through it.
  function ancestorOf(id: string | null | undefined): Point | undefined {
    if (!id) return undefined;
    const point = points.find(({ row }) => row.run_config_id === id);
    return point ?? ancestorOf(configs.find((config) => config.id === id)?.parent_id);
  }
  const links = points.flatMap((point): Array<[Point, Point]> => {
    const ancestor = ancestorOf(point.row.parent_id);
    return ancestor ? [[ancestor, point]] : [];
  });
  const step = Math.ceil(points.length / MOST_TICKS);

  return (
    <Chart
      title="Candidates over time"
      description={`The dashes mark the baseline.${links.length > 0 ? " A line joins each edit to its parent." : ""}`}
      score={board.score}
      points={points}
      links={links}
      ticks={points.flatMap(({ x, row }, index) => (index % step ? [] : { x, label: `#${row.number}` }))}
      axis="Run configs, in the order they were made"
    />
  );
}
