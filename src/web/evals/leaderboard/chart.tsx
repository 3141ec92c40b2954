import { type ScaleLinear, scaleLinear } from "d3-scale";
import type { ReactNode } from "react";
import { formatInterval, formatMean, isOwnRival, spanOf } from "../../../core/evals/figures.ts";
import { bestFirst, rangeOf, type Score } from "../../../core/evals/scores.ts";
import { INKS } from "../../ui/interval-bar.tsx";
import { Section } from "../../ui/page.tsx";
import { useQueryParams } from "../../ui/query-params.ts";
import { Tooltip } from "../../ui/tooltip.tsx";
import { markOf } from "../verdict.tsx";
import type { LeaderboardRow } from "./rows.ts";

export interface Point {
  row: LeaderboardRow;
  mean: number;
  /** Across the chart, from 0 to 100. */
  x: number;
  /** What `x` stands for, in words. */
  note: string;
  named: boolean;
}

interface ChartProps {
  title: string;
  description: string;
  score: Score;
  points: Point[];
  links: Array<[Point, Point]>;
  ticks: Array<{ x: number; label: string }>;
  axis: string;
}

/** The points keep clear of the chart's sides. */
export const ACROSS = [4, 96];

const intervalOf = (score: Score, row: LeaderboardRow): LeaderboardRow["ci95"] =>
  isOwnRival(score, row) ? null : row.ci95;

/** Run configs by their score, each on its interval. It is laid out in percent, and so fits any width unmeasured. */
export function Chart({ title, description, score, points, links, ticks, axis }: ChartProps): ReactNode {
  const rows = points.map(({ row, x }) => ({ ...row, x, ci95: intervalOf(score, row) }));
  const { min, max } = spanOf(rows);
  const scale = scaleLinear(min < max ? [min, max] : rangeOf(score, [min]), [100, 0]).nice(4);
  const y = (value: number): string => `${scale(value)}%`;
  const baseline = points.find(({ row }) => !row.paired);
  // Of names that would be written over each other, the best score's stays.
  const named: Point[] = [];
  for (const point of points.filter((each) => each.named).sort((a, b) => bestFirst(score, a.mean, b.mean))) {
    const apart = (other: Point) =>
      Math.abs(other.x - point.x) > 6 || Math.abs(scale(other.mean) - scale(point.mean)) > 7;
    if (named.every(apart)) named.push(point);
  }

  return (
    <Section title={title} description={description}>
      <figure
        aria-label={title}
        className={`panel mt-auto pt-6 pr-5 pb-2 text-xs text-muted tabular-nums ${score.unit ? "pl-22" : "pl-14"}`}
      >
        <div className="relative h-52">
          <svg aria-hidden className="absolute size-full overflow-visible fill-current">
            <ScoreAxis score={score} scale={scale} />
            {ticks.map(({ x, label }) => (
              <text key={x} x={`${x}%`} y="100%" dy={18} textAnchor="middle">
                {label}
              </text>
            ))}
            {baseline && (
              <line
                x2="100%"
                y1={y(baseline.mean)}
                y2={y(baseline.mean)}
                strokeDasharray="3 3"
                className="stroke-muted"
              />
            )}
            {rows.map(
              ({ run_config_id, ci95, paired, x }) =>
                ci95 && (
                  <line
                    key={run_config_id}
                    x1={`${x}%`}
                    x2={`${x}%`}
                    y1={y(ci95[0])}
                    y2={y(ci95[1])}
                    strokeWidth={4}
                    strokeLinecap="round"
                    className={`stroke-current opacity-20 ${INKS[markOf(paired)]}`}
                  />
                ),
            )}
            {links.map(([from, to]) => (
              <line
                key={to.row.run_config_id}
                x1={`${from.x}%`}
                y1={y(from.mean)}
                x2={`${to.x}%`}
                y2={y(to.mean)}
                data-link
                strokeWidth={1.5}
                className="stroke-primary/50"
              />
            ))}
          </svg>
          {points.map((point) => (
            <Dot
              key={point.row.run_config_id}
              point={point}
              score={score}
              top={y(point.mean)}
              named={named.includes(point)}
            />
          ))}
        </div>
        <figcaption className="mt-6 text-center">{axis}</figcaption>
      </figure>
    </Section>
  );
}

/** The gridlines and their labels. `scale` gives a score's height in percent. */
export function ScoreAxis({ score, scale }: { score: Score; scale: ScaleLinear<number, number> }): ReactNode {
  const y = (value: number): string => `${scale(value)}%`;
  const isRating = score.type !== "number" && score.type !== "pass_fail";
  const level = (value: number): string =>
    isRating ? String(value).replace("-", "−") : formatMean(score, value).replace(".0%", "%");
  return scale.ticks(4).map((tick) => (
    <g key={tick}>
      <line x2="100%" y1={y(tick)} y2={y(tick)} className="stroke-line" />
      <text x={-8} y={y(tick)} textAnchor="end" dominantBaseline="middle">
        {level(tick)}
      </text>
    </g>
  ));
}

function Dot({ point, score, top, named }: { point: Point; score: Score; top: string; named: boolean }): ReactNode {
  const [, setParams] = useQueryParams();
  const { run_config_id, run_config_name, number, paired } = point.row;
  const ci95 = intervalOf(score, point.row);
  const lines = [
    `#${number} ${run_config_name}`,
    `${formatMean(score, point.mean)}${ci95 ? ` (${formatInterval(score, ci95)})` : ""}`,
    point.note,
    paired?.quotes_held_out && "Quotes held-out items",
  ].filter(Boolean);
  return (
    <Tooltip text={lines.join("\n")}>
      {/* The table above gives the keyboard the same rows. */}
      <button
        type="button"
        tabIndex={-1}
        aria-label={lines.join(", ")}
        style={{ left: `${point.x}%`, top }}
        className={`group absolute grid size-5 -translate-1/2 place-content-center rounded-full ${INKS[markOf(paired)]}`}
        onClick={() => setParams({ open: run_config_id })}
      >
        <span
          className={`size-2.5 rounded-full ring-2 ring-base-100 group-hover:scale-125 ${paired ? "bg-current" : "border-2 border-base-content bg-base-100"}`}
        />
        {named && <span className="absolute right-3.5 bottom-3.5 text-base-content">#{number}</span>}
      </button>
    </Tooltip>
  );
}
