import { formatCost, formatCount, formatList, formatPercent, humanize, plural } from "../format.ts";
import type { FormOption } from "../judges/answer-form.ts";
import type { Split } from "../schemas.ts";
import { ROUNDING } from "../statistics/evidence.ts";
import type { PairedComparison } from "./comparisons.ts";
import type { PairFigures, ResultSummary } from "./results.ts";
import { limitsOf, type Scale, type ScoreType } from "./scores.ts";

export const SCORE_TYPES: Record<ScoreType, string> = {
  pass_fail: "Pass or fail",
  five_star: "1 to 5 stars",
  pass_fail_critical: "Pass, fail or critical",
  number: "A number",
};

const UP_TO_THREE_DIGITS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/** The scale whose figures a score's are written like. A share is a percentage, as one of passes is. */
export const shownAs = ({ type, format }: Scale): ScoreType => (format ? "pass_fail" : type);

/** A number's size, with its unit. It may be a millionth of a dollar or a minute in milliseconds. */
function formatSize({ unit }: Scale, value: number): string {
  const size = Math.abs(value);
  if (unit === "USD") return formatCost(size);
  const figure = size < 1000 ? UP_TO_THREE_DIGITS.format(size) : formatCount(Math.round(size));
  return unit ? `${figure} ${unit}` : figure;
}

/** "from 0 to 10", "at least 0", or nothing where both ends are open. */
export function describeLimits(scale: Scale): string {
  const [min, max] = limitsOf(scale);
  if (Number.isFinite(min)) return Number.isFinite(max) ? `from ${min} to ${max}` : `at least ${min}`;
  return Number.isFinite(max) ? `at most ${max}` : "";
}

/** Such as "A number, from 0 to 10, lower is better". */
export function describeScale(scale: Scale): string {
  const { type, unit, better = "higher", pass_at } = scale;
  if (type !== "number") return SCORE_TYPES[type];
  if (scale.format === "win_rate") return "Win, tie or loss";
  const passing = pass_at !== undefined && `passes at ${formatMean(scale, pass_at)} or ${better}`;
  const kind = scale.format ? ["A percentage"] : [unit ? `In ${unit}` : SCORE_TYPES.number, describeLimits(scale)];
  const parts = [...kind, `${better} is better`, passing];
  return parts.filter(Boolean).join(", ");
}

/** A share of passes is a percentage. Any other mean keeps its own scale. */
export function formatMean(scale: Scale, mean: number | null): string {
  if (shownAs(scale) === "pass_fail" || mean === null) return formatPercent(mean);
  if (scale.type === "number") return `${mean < 0 ? "−" : ""}${formatSize(scale, mean)}`;
  return mean.toFixed(2).replace("-", "−");
}

export const formatInterval = (score: Scale, interval: readonly number[] | null): string =>
  interval?.map((end) => formatMean(score, end)).join(" to ") ?? "";

export function signed(value: number, digits = 0): string {
  const size = Math.abs(value).toLocaleString("en-US", {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
  });
  return /[1-9]/.test(size) ? `${value < 0 ? "−" : "+"}${size}` : size;
}

/** A difference of two means, in points or in a number's own unit. */
export function formatChange(scale: Scale, difference: number): string {
  const type = shownAs(scale);
  if (type !== "number") return type === "pass_fail" ? signed(difference * 100, 1) : signed(difference, 2);
  if (Math.abs(difference) < ROUNDING) return formatSize(scale, 0);
  return `${difference < 0 ? "−" : "+"}${formatSize(scale, difference)}`;
}

/** The same where no heading gives the unit. */
export const describeChange = (scale: Scale, difference: number): string =>
  `${formatChange(scale, difference)}${shownAs(scale) === "number" ? "" : " points"}`;

/** Whether this is the baseline's win rate against itself, which is a half and says nothing. */
export const isOwnRival = ({ format }: Scale, { pairwise, scored }: { pairwise?: object; scored: number }): boolean =>
  format === "win_rate" && pairwise === undefined && scored > 0;

export const describePairs = ({ wins, losses, ties }: Omit<PairFigures, "longer">): string =>
  `${plural(wins, "win")}, ${plural(losses, "loss", "losses")} and ${plural(ties, "tie")}.`;

/** What a reader should know of a pairwise judge's habits before trusting its win rate, a sentence each. */
export function describeBiases({
  wins,
  losses,
  ties,
  position_agreement,
  longer,
}: Omit<PairFigures, "longer"> & { longer: { wins: number; pairs: number; ci95: readonly number[] | null } }): {
  order: string;
  length: string;
} {
  const pairs = wins + losses + ties;
  const flipped = Math.round((1 - position_agreement) * pairs);
  const order = `The order decided ${formatCount(flipped)} of ${plural(pairs, "pair")} (${formatPercent(1 - position_agreement)})${flipped > 0 ? ", which count as ties" : ""}.`;
  if (!longer.ci95) return { order, length: "No pair of different lengths had a winner." };
  const [low = 0, high = 1] = longer.ci95;
  const tendency =
    low > 0.5
      ? "The longer output tends to win"
      : high < 0.5
        ? "The shorter output tends to win"
        : "Length is not shown to matter";
  const share = `${formatPercent(longer.wins / longer.pairs)}, ${formatPercent(low)} to ${formatPercent(high)}`;
  return {
    order,
    length: `${tendency}: the longer won ${formatCount(longer.wins)} of ${formatCount(longer.pairs)} (${share}).`,
  };
}

export const formatChangeInterval = (score: Scale, interval: readonly number[]): string =>
  interval.map((end) => formatChange(score, end)).join(" to ");

const UNITS = { pass_fail: [100, " point"], five_star: [1, " star"], pass_fail_critical: [1, ""] } as const;

/** The size of a difference or a margin, with its unit. */
export function formatAmount(score: Scale, value: number, digits = 2): string {
  const type = shownAs(score);
  if (type === "number") return formatMean(score, Number(value.toPrecision(digits)));
  const [scale, unit] = UNITS[type];
  const figure = Number((value * scale).toPrecision(digits));
  return `${figure}${unit}${unit && figure !== 1 ? "s" : ""}`;
}

/** A gate that passes only because it has too few rows to fail must say so. */
export function describePower(
  { pairs, detectable_difference }: Pick<PairedComparison, "pairs" | "detectable_difference">,
  score: Scale,
): string {
  return detectable_difference === null
    ? `No drop, however large, could be shown on ${plural(pairs, "row")}.`
    : `On ${plural(pairs, "row")}, only a drop of about ${formatAmount(score, detectable_difference)} or more would show.`;
}

export const formatP = (p: number): string => (p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`);

export const formatRecord = ({ wins, losses, pairs }: PairedComparison): string =>
  `${plural(wins, "win")} and ${plural(losses, "loss", "losses")} in ${plural(pairs, "item")}`;

/** Why a result with `cut_off_blocks_verdict` gets no verdict, and what to do about it. */
export const explainCutOff = ({ cut_off, outputs, run_config_name }: ResultSummary): string =>
  `${formatCount(cut_off)} of ${plural(outputs, "output")} of "${run_config_name}" reached a token limit that no person chose. Raise its max_tokens and run it again.`;

export function describeItems(items: { split?: Split | null; sample?: number | null; failures_of?: string }): string {
  return [items.split ? `${humanize(items.split)} split` : "All items", describePart(items)].filter(Boolean).join(", ");
}

/** Which of a split's items are covered; empty for all of them. */
export function describePart({ sample, failures_of }: { sample?: number | null; failures_of?: string }): string {
  const parts = [failures_of && `failures of "${failures_of}"`, sample && `a sample of ${formatCount(sample)}`];
  return parts.filter(Boolean).join(" and ");
}

/** The ends of an axis that holds all of these estimates with their intervals. */
export function spanOf(estimates: Array<{ mean: number | null; ci95: readonly number[] | null }>): {
  min: number;
  max: number;
} {
  const ends = estimates.flatMap(({ ci95, mean }) => ci95 ?? mean ?? []);
  return ends.length > 0 ? { min: Math.min(...ends), max: Math.max(...ends) } : { min: 0, max: 1 };
}

/** `spell` writes an option as its reader would give it. */
export const describeFormFailures = (
  { failures, of_form, options }: NonNullable<ResultSummary["form_failures"]>,
  spell: (option: FormOption) => string,
): string =>
  `${formatCount(of_form)} of the exact match's ${plural(failures, "failure")} ${of_form === 1 ? "is" : "are"} only of form, and would pass with ${formatList(options.map(spell))}.`;

export interface Share {
  mean: number | null;
  ci95: number[] | null;
}

/** "75.0% (30.1% to 95.4%)". */
export const formatShare = ({ mean, ci95 }: Share): string =>
  ci95 ? `${formatPercent(mean)} (${ci95.map((end) => formatPercent(end)).join(" to ")})` : formatPercent(mean);
