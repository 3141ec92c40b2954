import { scaleLinear, scaleLog } from "d3-scale";
import type { ReactNode } from "react";
import { bestFirst, type Score } from "../../../core/evals/scores.ts";
import { formatCompact, formatCost, formatCount } from "../../../core/format.ts";
import { ACROSS, Chart, type Point } from "./chart.tsx";
import { costRate, type LeaderboardRow, PER_ITEMS, tokenRate } from "./rows.ts";

const MEASURES = [
  { name: "cost", of: costRate, format: formatCost, unit: `for ${formatCount(PER_ITEMS)} items`, axis: "Cost" },
  { name: "tokens", of: tokenRate, format: formatCompact, unit: "tokens an item", axis: "Tokens an item" },
];

/** Prices of models often differ a hundredfold, which a linear axis would squeeze into one corner. */
const LOG_FROM = 20;
const ALL_NAMED_UP_TO = 8;

/** Score against cost, or against tokens where too few prices are known. */
export function CostChart({ score, rows }: { score: Score; rows: LeaderboardRow[] }): ReactNode {
  const measure = MEASURES.find(({ of }) => {
    const known = rows.map(of).filter((amount) => amount !== null);
    return known.length > 1 && known.some((amount) => amount > 0);
  });
  if (!measure) return null;
  const measured = rows
    .flatMap((row) => {
      const [amount, mean] = [measure.of(row), row.mean];
      return amount === null || mean === null ? [] : { row, mean, amount };
    })
    .sort((a, b) => a.amount - b.amount || bestFirst(score, a.mean, b.mean));
  const { x, ticks, logarithmic } = axisFor(measured.map(({ amount }) => amount));

  const frontier: Point[] = [];
  const points = measured.map(({ row, mean, amount }) => {
    const unbeaten =
      !row.paired?.quotes_held_out && frontier.every((cheaper) => bestFirst(score, mean, cheaper.mean) < 0);
    const named = unbeaten || measured.length <= ALL_NAMED_UP_TO;
    const point = { row, mean, named, x: x(amount), note: `${measure.format(amount)} ${measure.unit}` };
    if (unbeaten) frontier.push(point);
    return point;
  });
  const leftOut = rows.length - points.length;

  return (
    <Chart
      title={`Score against ${measure.name}`}
      description={`The line joins the best score at each cost.${leftOut > 0 ? ` ${leftOut} with no known ${measure.name} left out.` : ""}`}
      score={score}
      points={points}
      links={frontier.slice(1).map((point, index) => [frontier[index] ?? point, point])}
      ticks={ticks.map((tick) => ({ x: x(tick), label: measure.format(tick) }))}
      axis={`${measure.axis}${measure.name === "cost" ? ` ${measure.unit}` : ""}${logarithmic ? ", on a log scale" : ""}`}
    />
  );
}

/** `amounts` are in rising order. A log axis puts what is free just below its smallest power of ten. */
function axisFor(amounts: number[]): { x(amount: number): number; ticks: number[]; logarithmic: boolean } {
  const [least = 0, most = 0] = [amounts.find((amount) => amount > 0), amounts.at(-1)];
  if (most / least < LOG_FROM) {
    const x = scaleLinear([0, most], ACROSS).nice(4);
    return { x, ticks: x.ticks(4), logarithmic: false };
  }
  const [lowest, highest] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(most))];
  const powers = Array.from({ length: highest - lowest + 1 }, (_, step) => 10 ** (lowest + step));
  const free = amounts[0] === 0;
  const x = scaleLog([10 ** (free ? lowest - 0.5 : lowest), 10 ** highest], ACROSS).clamp(true);
  return { x, ticks: free ? [0, ...powers] : powers, logarithmic: true };
}
