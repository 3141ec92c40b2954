import { average, ROUNDING, sampleVariance, sum } from "./evidence.ts";

/** Two raters' values for one thing. */
export type Rated = readonly [number, number];

/** A statistic is null where it is undefined, as a correlation is when one rater always says the same. */
export interface Agreement {
  pearson: number | null;
  spearman: number | null;
  kendall: number | null;
  mean_absolute_error: number | null;
}

export const agreement = (pairs: readonly Rated[]): Agreement => ({
  pearson: pearson(pairs),
  spearman: spearman(pairs),
  kendall: kendall(pairs),
  mean_absolute_error: pairs.length > 0 ? average(pairs.map(([x, y]) => Math.abs(x - y))) : null,
});

function pearson(pairs: readonly Rated[]): number | null {
  const meanX = average(pairs.map(([x]) => x));
  const meanY = average(pairs.map(([, y]) => y));
  const spreadX = sum(pairs.map(([x]) => (x - meanX) ** 2));
  const spreadY = sum(pairs.map(([, y]) => (y - meanY) ** 2));
  if (spreadX < ROUNDING || spreadY < ROUNDING) return null;
  const r = sum(pairs.map(([x, y]) => (x - meanX) * (y - meanY))) / Math.sqrt(spreadX * spreadY);
  return Math.max(-1, Math.min(1, r));
}

function spearman(pairs: readonly Rated[]): number | null {
  const rankX = ranker(pairs.map(([x]) => x));
  const rankY = ranker(pairs.map(([, y]) => y));
  return pearson(pairs.map(([x, y]) => [rankX(x), rankY(y)]));
}

/** Ranks one of `values` among them. Ties share the mean of their ranks. */
function ranker(values: readonly number[]): (value: number) => number {
  const ranks = new Map<number, number>();
  let below = 0;
  for (const [value, count] of [...tally(values)].sort(([a], [b]) => a - b)) {
    ranks.set(value, below + (count + 1) / 2);
    below += count;
  }
  return (value) => ranks.get(value) ?? 0;
}

/** Kendall's tau-b by Knight's method: in order of x, the discordant pairs are the inversions of y. */
function kendall(pairs: readonly Rated[]): number | null {
  const all = (pairs.length * (pairs.length - 1)) / 2;
  const tiedX = tiedPairs(pairs.map(([x]) => x));
  const tiedY = tiedPairs(pairs.map(([, y]) => y));
  if (tiedX === all || tiedY === all) return null;
  const tiedBoth = tiedPairs(pairs.map(([x, y]) => `${x} ${y}`));
  const discordant = mergeSort(pairs.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]).map(([, y]) => y)).inversions;
  return (all - tiedX - tiedY + tiedBoth - 2 * discordant) / Math.sqrt((all - tiedX) * (all - tiedY));
}

function mergeSort(values: number[]): { sorted: number[]; inversions: number } {
  if (values.length < 2) return { sorted: values, inversions: 0 };
  const left = mergeSort(values.slice(0, values.length >> 1));
  const right = mergeSort(values.slice(values.length >> 1));
  const sorted: number[] = [];
  let inversions = left.inversions + right.inversions;
  let taken = 0;
  for (const value of left.sorted) {
    for (let next = right.sorted[taken]; next !== undefined && next < value; next = right.sorted[++taken]) {
      sorted.push(next);
    }
    sorted.push(value);
    inversions += taken;
  }
  return { sorted: sorted.concat(right.sorted.slice(taken)), inversions };
}

/** Cohen's kappa for pass and fail. A value of over a half is a pass. */
export function kappa(pairs: readonly Rated[]): number | null {
  const passes = pairs.map(([x, y]) => [Number(x > 0.5), Number(y > 0.5)] as const);
  const rateX = average(passes.map(([x]) => x));
  const rateY = average(passes.map(([, y]) => y));
  const byChance = rateX * rateY + (1 - rateX) * (1 - rateY);
  if (pairs.length === 0 || byChance === 1) return null;
  return (average(passes.map(([x, y]) => Number(x === y))) - byChance) / (1 - byChance);
}

function tally<T>(values: readonly T[]): Map<T, number> {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

const tiedPairs = <T>(values: readonly T[]): number =>
  sum(Array.from(tally(values).values(), (count) => (count * (count - 1)) / 2));

/**
 * Krippendorff's alpha for interval data, which on pass and fail equals the nominal one. Each unit lists the values that
 * its raters gave. 1 is full agreement, and 0 is what chance gives.
 */
export function krippendorffAlpha(units: ReadonlyArray<readonly number[]>): number | null {
  const pairable = units.filter((values) => values.length > 1);
  const all = pairable.flat();
  // The mean squared difference of two values is twice their variance, so neither side needs every pair.
  const expected = all.length * sampleVariance(all);
  if (pairable.length === 0 || expected < ROUNDING) return null;
  return 1 - sum(pairable.map((values) => values.length * sampleVariance(values))) / expected;
}
