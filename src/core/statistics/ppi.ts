/** Prediction-powered inference for a mean: PPI++, by Angelopoulos, Duchi and Zrnic (2023). */

import normalCdf from "@stdlib/stats-base-dists-normal-cdf";
import normalQuantile from "@stdlib/stats-base-dists-normal-quantile";
import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { average, type Observation, ROUNDING, sampleVariance, sum } from "./evidence.ts";
import { ALPHA, type Interval } from "./intervals.ts";

/** One item. Those that have `rated` must have been drawn at random. */
export interface Prediction {
  /** Items that are not independent share one. */
  group: number;
  judged: number;
  rated?: number;
}

export interface Correction {
  mean: number;
  /** The part of the variance that more ratings would shrink. */
  ratedVariance: number;
  variance: number;
}

const LARGE_SAMPLE = 30;

export const zFor = (alpha: number): number => normalQuantile(1 - alpha / 2, 0, 1);

/**
 * Estimates the mean that people would give all items. It needs at least two rated ones. `step` is the smallest
 * difference between two ratings, such as one star.
 */
export function correctMean(items: readonly Prediction[], step: number): Correction {
  const labelled = items.filter((item): item is Required<Prediction> => item.rated !== undefined);
  const others = items.filter(({ rated }) => rated === undefined);
  const weight = judgeWeight(labelled, items);
  const residuals = labelled.map(({ group, judged, rated }) => ({ group, value: rated - weight * judged }));
  const predictions = others.map(({ group, judged }) => ({ group, value: weight * judged }));
  const seen = varianceOfSum([residuals]);
  const ratedVariance = Math.max(seen, unseenVariance(labelled.length, step)) * smallSampleFactor(labelled.length);
  return {
    mean: meanOf(residuals) + meanOf(predictions),
    ratedVariance,
    variance: varianceOfSum([residuals, predictions]) + ratedVariance - seen,
  };
}

/** The paper's lambda: 0 for a judge that tells nothing, which leaves the plain mean of the ratings. */
function judgeWeight(labelled: Array<Required<Prediction>>, all: readonly Prediction[]): number {
  const spread = sampleVariance(all.map(({ judged }) => judged));
  if (spread < ROUNDING) return 0;
  const [meanRated, meanJudged] = [
    average(labelled.map(({ rated }) => rated)),
    average(labelled.map(({ judged }) => judged)),
  ];
  const covariance = average(labelled.map(({ rated, judged }) => (rated - meanRated) * (judged - meanJudged)));
  return Math.max(0, Math.min(1, (covariance / spread) * (1 - labelled.length / all.length)));
}

const meanOf = (part: Observation[]): number => (part.length > 0 ? average(part.map(({ value }) => value)) : 0);

/** Of the sum of the parts' means. A group's deviations add up before they are squared, so it is one piece of evidence. */
function varianceOfSum(parts: Observation[][]): number {
  const byGroup = new Map<number, number>();
  for (const part of parts) {
    const mean = meanOf(part);
    for (const { group, value } of part) byGroup.set(group, (byGroup.get(group) ?? 0) + (value - mean) / part.length);
  }
  return sum(Array.from(byGroup.values(), (deviation) => deviation ** 2));
}

/**
 * A sample can miss a rare bias altogether, and the paper's interval then takes the judge for perfect. So the interval
 * always has room for a bias of one step on the largest share of items that so many ratings could have missed.
 */
function unseenVariance(rated: number, step: number): number {
  const unseen = 1 - (ALPHA / 2) ** (1 / rated);
  return ((unseen * step) / zFor(ALPHA)) ** 2;
}

/** The paper's interval is a normal one, which is too narrow for a few ratings. There it is widened to Student's. */
function smallSampleFactor(rated: number): number {
  if (rated >= LARGE_SAMPLE) return 1;
  return ((tQuantile(1 - ALPHA / 2, rated - 1) / zFor(ALPHA)) ** 2 * rated) / (rated - 1);
}

export function intervalOf({ mean, variance }: Correction, alpha = ALPHA): Interval {
  const reach = zFor(alpha) * Math.sqrt(variance);
  return [mean - reach, mean + reach];
}

/** Two-sided, against a mean of 0. */
export const pValueOf = ({ mean, variance }: Correction): number =>
  2 * normalCdf(-Math.abs(mean) / Math.sqrt(variance), 0, 1);
