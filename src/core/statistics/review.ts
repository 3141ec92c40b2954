/** What may be concluded from a review queue's ratings, allowing for those that are missing and for earlier looks. */
import { average, ROUNDING } from "./evidence.ts";
import { ALPHA, type Interval, type Range } from "./intervals.ts";
import type { Verdict } from "./paired.ts";
import { type Correction, correctMean, intervalOf, type Prediction, pValueOf, zFor } from "./ppi.ts";

/** `rated` is null for an item that was drawn, and then skipped or left unfinished. */
export type ReviewedItem = Omit<Prediction, "rated"> & { rated?: number | null };

export interface Grades {
  range: Range;
  /** The smallest difference between two ratings. */
  step: number;
}

/** The normal quantile at which a true gap is shown four times in five. */
const POWER_Z = 0.8416;

/** Raters may skip just what they would have failed, so the missing ratings are also tried at either end of the range. */
function correctBothWays(items: readonly ReviewedItem[], { range, step }: Grades) {
  const assuming = (missing?: number): Correction =>
    correctMean(
      items.map(({ group, judged, rated }) => ({ group, judged, rated: rated === null ? missing : rated })),
      step,
    );
  const observed = assuming();
  const all = items.some(({ rated }) => rated === null) ? [observed, ...range.map(assuming)] : [observed];
  const clamp = (value: number): number => Math.max(range[0], Math.min(range[1], value));
  function interval(alpha: number): Interval {
    const ends = all.flatMap((correction) => intervalOf(correction, alpha));
    return [clamp(Math.min(...ends)), clamp(Math.max(...ends))];
  }
  return { observed, all, interval, estimate: { mean: clamp(observed.mean), ci95: interval(ALPHA) } };
}

export const reviewMean = (items: readonly ReviewedItem[], grades: Grades): { mean: number; ci95: Interval } =>
  correctBothWays(items, grades).estimate;

export interface ReviewedDifference {
  difference: number;
  ci95: Interval;
  p_value: number;
  verdict: Verdict;
  status: "confirmed" | "judges_taste" | "open";
  more_ratings: number | null;
}

/** The values are differences, candidate minus baseline. `direction` is -1 where lower is better. */
export function reviewDifference(
  items: readonly ReviewedItem[],
  grades: Grades,
  { look, direction }: { look: number; direction: 1 | -1 },
): ReviewedDifference {
  const { observed, all, interval, estimate } = correctBothWays(items, grades);
  const leans = Math.sign(observed.mean);
  const uncorrected = Math.max(...all.map((each) => (each.mean * leans > 0 ? pValueOf(each) : 1)));
  const p_value = Math.min(1, uncorrected * look ** 2);
  const verdict = p_value >= ALPHA ? "inconclusive" : leans * direction > 0 ? "better" : "worse";

  const judged = average(items.map((item) => item.judged));
  const lead = Math.abs(judged) < ROUNDING ? 0 : judged;
  const [lowest, highest] = interval(ALPHA / look ** 2);
  const isOverstated = lead > 0 ? highest < lead : lead < 0 && lowest > lead;
  const isShown = verdict !== "inconclusive";
  const status = isShown && leans * lead >= 0 ? "confirmed" : isShown || isOverstated ? "judges_taste" : "open";
  const more_ratings = status === "open" ? ratingsToSettle(items, observed, lead, look + 1) : null;
  return { difference: estimate.mean, ci95: estimate.ci95, p_value, verdict, status, more_ratings };
}

/**
 * How many more would, at the next look, tell the present estimate from no difference or from the judge's lead,
 * whichever is farther. Null where rating every item would not.
 */
function ratingsToSettle(items: readonly ReviewedItem[], now: Correction, lead: number, look: number): number | null {
  const rated = items.filter((item) => typeof item.rated === "number").length;
  const gap = Math.max(Math.abs(now.mean), (lead - now.mean) * Math.sign(lead));
  const allowed = (gap / (zFor(ALPHA / look ** 2) + POWER_Z)) ** 2 - Math.max(0, now.variance - now.ratedVariance);
  const needed = allowed > 0 ? Math.ceil((rated * now.ratedVariance) / allowed) : Infinity;
  if (needed > items.length) return null;
  return Math.min(items.length - rated, Math.max(10, Math.ceil((needed - rated) / 10) * 10));
}
