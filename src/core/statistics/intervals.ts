import normalQuantile from "@stdlib/stats-base-dists-normal-quantile";
import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { type Evidence, type Observation, weigh } from "./evidence.ts";

export type Range = readonly [number, number];
export type Interval = [number, number];

export interface Estimate {
  mean: number | null;
  ci95: Interval | null;
}

export const ALPHA = 0.05;

/** The mean of scores that lie in `range`, with Wilson's interval where each is 0 or 1, and Student's otherwise. */
export function estimateMean(observations: readonly Observation[], range: Range): Estimate {
  if (observations.length === 0) return { mean: null, ci95: null };
  const evidence = weigh(observations);
  const binary = range[0] <= 0 && range[1] === 1 && observations.every(({ value }) => value === 0 || value === 1);
  return { mean: evidence.mean, ci95: binary ? wilson(evidence) : student(evidence, range, ALPHA) };
}

function wilson({ mean, size }: Evidence): Interval {
  const z = normalQuantile(1 - ALPHA / 2, 0, 1);
  const pull = z ** 2 / size;
  const centre = (mean + pull / 2) / (1 + pull);
  const reach = (z * Math.sqrt((mean * (1 - mean) + pull / 4) / size)) / (1 + pull);
  return [mean === 0 ? 0 : centre - reach, mean === 1 ? 1 : centre + reach];
}

/** Without any spread Student's interval would be a point, and claim certainty from as little as one item. */
export function student(evidence: Evidence, range: Range, alpha: number): Interval {
  const { mean, pieces, size, deviation } = evidence;
  if (deviation === 0) return allowingForUnseen(evidence, range, alpha);
  const reach = (tQuantile(1 - alpha / 2, pieces.length - 1) * deviation) / Math.sqrt(size);
  return [Math.max(range[0], mean - reach), Math.min(range[1], mean + reach)];
}

/** Where the mean would lie if the largest share of items that a sample of this size can miss were at either extreme. */
export function allowingForUnseen({ mean, size }: Evidence, [lowest, highest]: Range, alpha: number): Interval {
  const unseen = 1 - (alpha / 2) ** (1 / size);
  return [mean - unseen * (mean - lowest), mean + unseen * (highest - mean)];
}
