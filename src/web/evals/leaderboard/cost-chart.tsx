import { scaleLinear, scaleLog } from "d3-scale";
import type { ReactNode } from "react";
import type { Score } from "../../../core/evals/scores.ts";
import { formatCompact, formatCost, formatCount } from "../../../core/format.ts";
import { ACROSS, Chart, type Point } from "./chart.tsx";
import { type Contender, costRate, PER_ITEMS, tokenRate } from "./entrants.ts";

const MEASURES = [
  { name: "cost", of: costRate, format: formatCost, unit: `for ${formatCount(PER_ITEMS)} items`, axis: "Cost" },
  { name: "tokens", of: tokenRate, format: formatCompact, unit: "tokens an item", axis: "Tokens an item" },
];

/** Prices of models often differ a hundredfold, which a linear axis would squeeze into one corner. */
const LOG_FROM = 20;
const ALL_NAMED_UP_TO = 8;

/** Score against cost, or against tokens where too few prices are known. */
export function CostChart({ score, contenders }: { score: Score; contenders: Contender[] }): ReactNode {
  const measure = MEASURES.find(({ of }) => {
    const known = contenders.map(of).filter((amount) => amount !== null);
    return known.length > 1 && known.some((amount) => amount > 0);
  });
  if (!measure) return null;
  const measured = contenders
    .flatMap((contender) => {
      const [amount, mean] = [measure.of(contender), contender.mean];
      return amount === null || mean === null ? [] : { contender, mean, amount };
    })
    .sort((a, b) => a.amount - b.amount || b.mean - a.mean);
  const [least = 0, most = 0] = [measured[0]?.amount, measured.at(-1)?.amount];
  const logarithmic = least > 0 && most / least >= LOG_FROM;
  const x = logarithmic ? scaleLog([least, most], ACROSS).nice() : scaleLinear([0, most], ACROSS).nice(4);
  const ticks = logarithmic ? x.ticks().filter((tick) => tick.toExponential(0).startsWith("1")) : x.ticks(4);

  const frontier: Point[] = [];
  const points = measured.map(({ contender, mean, amount }) => {
    const unbeaten = frontier.every((cheaper) => cheaper.mean < mean);
    const named = unbeaten || measured.length <= ALL_NAMED_UP_TO;
    const point = { contender, mean, named, x: x(amount), note: `${measure.format(amount)} ${measure.unit}` };
    if (unbeaten) frontier.push(point);
    return point;
  });
  const leftOut = contenders.length - points.length;

  return (
    <Chart
      title={`Score against ${measure.name}`}
      description={`The line joins those that nothing cheaper outscores.${leftOut > 0 ? ` ${leftOut} with no known ${measure.name} left out.` : ""}`}
      score={score}
      points={points}
      links={frontier.slice(1).map((point, index) => [frontier[index] ?? point, point])}
      ticks={ticks.map((tick) => ({ x: x(tick), label: measure.format(tick) }))}
      axis={`${measure.axis}${measure.name === "cost" ? ` ${measure.unit}` : ""}${logarithmic ? ", on a log scale" : ""}`}
    />
  );
}
