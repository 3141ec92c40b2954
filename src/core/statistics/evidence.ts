/** One item's value. Items with the same input share a `group`, and are one piece of evidence between them. */
export interface Observation {
  group: string;
  value: number;
}

export interface Evidence {
  /** Over all observations, so a repeated input weighs as often as it appears. */
  mean: number;
  /** Each group's mean. */
  pieces: number[];
  /** The size of a sample without repeats whose mean would be as precise as `mean` (Kish's effective size). */
  size: number;
  /** The standard deviation among the pieces; exactly 0 where they are all alike. */
  deviation: number;
}

/** Differences smaller than this are the rounding of averaged scores. */
export const ROUNDING = 1e-12;

export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export const average = (values: readonly number[]): number => sum(values) / values.length;

export function median(values: readonly number[]): number | null {
  const sorted = Float64Array.from(values).sort();
  const middle = sorted.subarray(Math.ceil(sorted.length / 2) - 1, Math.floor(sorted.length / 2) + 1);
  return sorted.length > 0 ? average([...middle]) : null;
}

/** Needs at least one observation. */
export function weigh(observations: readonly Observation[]): Evidence {
  const groups = new Map<string, { total: number; count: number }>();
  let total = 0;
  for (const { group, value } of observations) {
    total += value;
    const known = groups.get(group);
    if (known) {
      known.total += value;
      known.count += 1;
    } else groups.set(group, { total: value, count: 1 });
  }
  const pieces = Array.from(groups.values(), (group) => group.total / group.count);
  const centre = average(pieces);
  const deviation = Math.sqrt(sum(pieces.map((piece) => (piece - centre) ** 2)) / Math.max(1, pieces.length - 1));
  return {
    mean: total / observations.length,
    pieces,
    size: observations.length ** 2 / sum(Array.from(groups.values(), (group) => group.count ** 2)),
    deviation: deviation < ROUNDING ? 0 : deviation,
  };
}
