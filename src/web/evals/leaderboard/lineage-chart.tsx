import { scalePoint } from "d3-scale";
import type { ReactNode } from "react";
import type { Leaderboard } from "../../../core/evals/comparisons.ts";
import { formatMoment } from "../../../core/format.ts";
import { useApiList, useExtra } from "../../api/queries.ts";
import { ACROSS, Chart, type Point } from "./chart.tsx";
import type { Contender } from "./entrants.ts";

const MOST_TICKS = 12;

export function LineageChart({ board, contenders }: { board: Leaderboard; contenders: Contender[] }): ReactNode {
  const configs = useExtra(useApiList("list_run_configs", { task_id: board.task_id })) ?? [];
  const inOrder = contenders.filter(({ mean }) => mean !== null).sort((a, b) => a.number - b.number);
  const x = scalePoint(
    inOrder.map(({ number }) => number),
    ACROSS,
  );
  const points = inOrder.map(
    (contender): Point => ({
      contender,
      mean: contender.mean ?? 0,
      x: x(contender.number) ?? 0,
      note: `Made ${formatMoment(contender.created_at)}`,
      named: false,
    }),
  );

  // A parent that was dropped after screening has no result here, and the line passes through it.
  function ancestorOf(id: string | null | undefined): Point | undefined {
    if (!id) return undefined;
    const point = points.find(({ contender }) => contender.run_config_id === id);
    return point ?? ancestorOf(configs.find((config) => config.id === id)?.parent_id);
  }
  const links = points.flatMap((point): Array<[Point, Point]> => {
    const ancestor = ancestorOf(point.contender.parent_id);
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
      ticks={points.flatMap(({ x, contender }, index) => (index % step ? [] : { x, label: `#${contender.number}` }))}
      axis="Run configs, in the order they were made"
    />
  );
}
