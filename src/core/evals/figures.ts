import { formatCount, formatPercent, humanize, plural } from "../format.ts";
import type { Split } from "../schemas.ts";
import type { PairedComparison } from "./comparisons.ts";
import type { ResultSummary } from "./results.ts";
import type { Score, ScoreType } from "./scores.ts";

type Scale = Pick<Score, "type">;

export const SCORE_TYPES: Record<ScoreType, string> = {
  pass_fail: "Pass or fail",
  five_star: "1 to 5 stars",
  pass_fail_critical: "Pass, fail or critical",
};

/** A share of passes is a percentage. Any other mean keeps its own scale. */
export const formatMean = ({ type }: Scale, mean: number | null): string =>
  type === "pass_fail" || mean === null ? formatPercent(mean) : mean.toFixed(2).replace("-", "−");

export const formatInterval = (score: Scale, interval: readonly number[] | null): string =>
  interval?.map((end) => formatMean(score, end)).join(" to ") ?? "";

export function signed(value: number, digits = 0): string {
  const size = Math.abs(value).toLocaleString("en-US", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
  return /[1-9]/.test(size) ? `${value < 0 ? "−" : "+"}${size}` : size;
}

/** A difference of two means, in points. */
export const formatChange = ({ type }: Scale, difference: number): string =>
  type === "pass_fail" ? signed(difference * 100, 1) : signed(difference, 2);

export const formatChangeInterval = (score: Scale, interval: readonly number[]): string =>
  interval.map((end) => formatChange(score, end)).join(" to ");

const UNITS = { pass_fail: [100, " point"], five_star: [1, " star"], pass_fail_critical: [1, ""] } as const;

/** The size of a difference or a margin, with its unit. */
export function formatAmount({ type }: Scale, value: number, digits = 2): string {
  const [scale, unit] = UNITS[type];
  const figure = Number((value * scale).toPrecision(digits));
  return `${figure}${unit}${unit && figure !== 1 ? "s" : ""}`;
}

export const formatP = (p: number): string => (p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`);

export const formatRecord = ({ wins, losses, pairs }: PairedComparison): string =>
  `${plural(wins, "win")} and ${plural(losses, "loss", "losses")} in ${plural(pairs, "item")}`;

/** Why a result with `cut_off_blocks_verdict` gets no verdict, and what to do about it. */
export const explainCutOff = ({ cut_off, outputs, run_config_name }: ResultSummary): string =>
  `${formatCount(cut_off)} of ${plural(outputs, "output")} of "${run_config_name}" reached a token limit that no person chose. Raise its max_tokens and run it again.`;

export function describeItems({ split, sample }: { split?: Split | null; sample?: number | null }): string {
  return `${split ? `${humanize(split)} split` : "All items"}${sample ? `, a sample of ${formatCount(sample)}` : ""}`;
}

/** The ends of an axis that holds all of these estimates with their intervals. */
export function spanOf(estimates: Array<{ mean: number | null; ci95: readonly number[] | null }>): {
  min: number;
  max: number;
} {
  const ends = estimates.flatMap(({ ci95, mean }) => ci95 ?? mean ?? []);
  return ends.length > 0 ? { min: Math.min(...ends), max: Math.max(...ends) } : { min: 0, max: 1 };
}
