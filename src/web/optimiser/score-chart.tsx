import { scaleLinear } from "d3-scale";
import type { ReactNode } from "react";
import { formatMean } from "../../core/evals/figures.ts";
import { rangeOf } from "../../core/evals/scores.ts";
import { formatCount, plural } from "../../core/format.ts";
import { type CandidateSummary, FATE_LABELS, type Optimisation } from "../../core/optimiser/optimisation.ts";
import { ScoreAxis } from "../evals/leaderboard/chart.tsx";
import { Section } from "../ui/page.tsx";
import { Tooltip } from "../ui/tooltip.tsx";

interface ScoreChartProps {
  optimisation: Optimisation;
  candidates: CandidateSummary[];
  onOpen(number: number): void;
}

/** The leader's score against calls, and a dot for every candidate that was run on val. It is laid out in percent. */
export function ScoreChart({ optimisation, candidates, onOpen }: ScoreChartProps): ReactNode {
  const { score, curve, stage, max_calls, calls, reused } = optimisation;
  const dots = candidates.flatMap(({ score: mean, ...candidate }) => (mean === null ? [] : { ...candidate, mean }));
  const means = dots.map(({ mean }) => mean);
  const [min, max] = [Math.min(...means), Math.max(...means)];
  const used = calls.search + reused;
  const across = scaleLinear([0, stage === "search" ? max_calls : Math.max(1, used)], [0, 100]);
  const up = scaleLinear(min < max ? [min, max] : rangeOf(score, means), [100, 0]).nice(4);
  const x = (value: number): string => `${across(value)}%`;
  const y = (value: number): string => `${up(value)}%`;
  const steps = curve.map((point, index) => `${index === 0 ? "M0," : `H${across(point.calls)}V`}${up(point.score)}`);

  return (
    <Section
      title="Score against calls"
      description={`${score.name} on val. Winners are picked there, so only test can confirm one.`}
    >
      <figure
        aria-label="Score against calls"
        className={`panel pt-6 pr-8 pb-2 text-xs text-muted tabular-nums ${score.unit ? "pl-22" : "pl-16"}`}
      >
        <div className="relative h-48">
          <svg aria-hidden className="absolute size-full overflow-visible fill-current">
            <ScoreAxis score={score} scale={up} />
            {across.ticks(5).map((tick) => (
              <text key={tick} x={x(tick)} y="100%" dy={20} textAnchor="middle">
                {formatCount(tick)}
              </text>
            ))}
          </svg>
          <svg
            aria-hidden
            viewBox="0 0 100 100"
            preserveAspectRatio="none"
            className="absolute size-full overflow-visible"
          >
            {steps.length > 0 && (
              <path
                d={`${steps.join("")}H${Math.min(100, across(used))}`}
                vectorEffect="non-scaling-stroke"
                strokeWidth={2}
                className="fill-none stroke-primary"
              />
            )}
          </svg>
          {dots.map(({ number, mean, val_items, fate, calls }) => {
            const lines = [
              `#${number}: ${number === 0 ? "Baseline" : FATE_LABELS[fate]}`,
              `${formatMean(score, mean)} on ${plural(val_items, "val item")}`,
            ];
            return (
              <Tooltip key={number} text={lines.join("\n")}>
                {/* The list of candidates gives the keyboard the same ones. */}
                <button
                  type="button"
                  tabIndex={-1}
                  aria-label={lines.join(", ")}
                  style={{ left: x(calls), top: y(mean) }}
                  className="group absolute grid size-5 -translate-1/2 place-content-center"
                  onClick={() => onOpen(number)}
                >
                  <span
                    className={`size-2.5 rounded-full ring-2 ring-base-100 group-hover:scale-125 ${fate === "led" ? "bg-primary" : "bg-muted"}`}
                  />
                </button>
              </Tooltip>
            );
          })}
        </div>
        <figcaption className="mt-7 text-center">Calls</figcaption>
      </figure>
    </Section>
  );
}
