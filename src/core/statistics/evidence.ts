/** One item's value. Items that are not independent share a `group`, a small whole number, and are one piece of evidence. */
export interface Observation {
  group: number;
  value: number;
}

export interface Evidence {
  /** Over all observations, so a repeated input weighs as often as it appears. */
  mean: number;
  /** Each group's mean. */
  pieces: Float64Array;
  /** The size of a sample without repeats whose mean would be as precise as `mean` (Kish's effective size). */
  size: number;
  /** The standard deviation among the pieces; exactly 0 where they are all alike. */
  deviation: number;
}

/** Differences smaller than this are the rounding of averaged scores. */
export const ROUNDING = 1e-12;

type Numbers = readonly number[] | Float64Array;

export function sum(values: Numbers): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export const average = (values: Numbers): number => sum(values) / values.length;

export function sampleVariance(values: readonly number[]): number {
  const mean = average(values);
  return sum(values.map((value) => (value - mean) ** 2)) / Math.max(1, values.length - 1);
}

export function median(values: readonly number[]): number | null {
  const sorted = Float64Array.from(values).sort();
  const middle = sorted.subarray(Math.ceil(sorted.length / 2) - 1, Math.floor(sorted.length / 2) + 1);
  return sorted.length > 0 ? average(middle) : null;
}

/** Needs at least one observation. */
export function weigh(observations: readonly Observation[]): Evidence {
  const groups = 1 + observations.reduce((highest, { group }) => Math.max(highest, group), 0);
  const [totals, counts] = [new Float64Array(groups), new Float64Array(groups)];
  for (const { group, value } of observations) {
    totals[group] = (totals[group] ?? 0) + value;
    counts[group] = (counts[group] ?? 0) + 1;
  }
  const pieces = totals.map((total, group) => total / (counts[group] ?? 0)).filter((_, group) => counts[group]);
  const centre = average(pieces);
  const deviation = Math.sqrt(sum(pieces.map((piece) => (piece - centre) ** 2)) / Math.max(1, pieces.length - 1));
  return {
    mean: sum(totals) / observations.length,
    pieces,
    size: observations.length ** 2 / sum(counts.map((count) => count ** 2)),
    deviation: deviation < ROUNDING ? 0 : deviation,
  };
}
