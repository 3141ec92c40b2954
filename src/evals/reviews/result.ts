import { describeChange, formatChangeInterval, formatInterval, formatMean } from "../../core/evals/figures.ts";
import { directionOf, limitsOf, type Score } from "../../core/evals/scores.ts";
import { plural } from "../../core/format.ts";
import { type ReviewResult, type ReviewSubject, scaleToAsk, TIE } from "../../core/reviews/queues.ts";
import { FEWEST_REVIEWED, MOST_REVIEWED } from "../../core/reviews/sizes.ts";
import { average } from "../../core/statistics/evidence.ts";
import {
  type ReviewedDifference,
  type ReviewedItem,
  reviewDifference,
  reviewMean,
} from "../../core/statistics/review.ts";
import type { JudgedItem } from "../../storage/tables/reviews.ts";
import { convert } from "../ratings/covered.ts";

export interface Ratings {
  queue_id: string;
  look: number;
  population: JudgedItem[];
  /** For each drawn item, each rater's ratings of its outputs, as they were given. */
  drawn: number[][][];
}

/** One rater's ratings of an item's outputs, on the scale of the judge's score. */
function onScale(ratings: number[], score: Score): number[] {
  const [baseline = 0, candidate = 0] = ratings;
  if (score.format === "win_rate") return [TIE, TIE + TIE * Math.sign(candidate - baseline)];
  return ratings.map((rating) => convert(rating, scaleToAsk(score), score) ?? rating);
}

/** Its statistics bring in the distributions, so it is loaded only when a queue ends. */
export function resultOf(subject: ReviewSubject, { queue_id, look, population, drawn }: Ratings): ReviewResult {
  const { score, run_configs } = subject;
  const rated = drawn.filter((raters) => raters.length > 0).length;
  const missing = drawn.length - rated;
  if (rated < FEWEST_REVIEWED) {
    const note = `Only ${rated} of ${plural(drawn.length, "item")} were rated, which shows nothing. Extend the queue to rate the rest.`;
    return { means: [], comparison: run_configs.length > 1 ? { status: "open", queue_id, note } : null, note };
  }

  const [lowest, highest] = limitsOf(score);
  const step = score.format === "win_rate" ? TIE : score.type === "number" ? (highest - lowest) / 4 : 1;
  const itemsBy = (read: (values: number[]) => number): ReviewedItem[] =>
    population.map(([group, ...scores], index) => {
      const values = drawn[index]?.map((ratings) => read(onScale(ratings, score)));
      return { group, judged: read(scores), rated: values && (values.length > 0 ? average(values) : null) };
    });
  const means = run_configs.map((_, side) => ({
    ...{ queue_id, rated, missing },
    ...reviewMean(
      itemsBy((values) => values[side] ?? 0),
      { range: [lowest, highest], step },
    ),
  }));
  const gaps =
    missing > 0
      ? [
          `${missing} of the ${drawn.length} items were skipped or left unrated, and the interval allows for any rating of them.`,
        ]
      : [];

  const [[baseline, candidate], [first]] = [run_configs, means];
  if (baseline && first && !candidate) {
    const figure = `By ${plural(rated, "rating")}, people would give it ${formatMean(score, first.mean)} (95% interval ${formatInterval(score, first.ci95)}), where the judge gives ${formatMean(score, baseline.judge_mean)}.`;
    return { means, comparison: null, note: [figure, ...gaps].join(" ") };
  }

  const checked = reviewDifference(
    itemsBy(([before = 0, after = 0]) => after - before),
    { range: [lowest - highest, highest - lowest], step },
    { look, direction: directionOf(score) },
  );
  const byJudge = describeChange(score, (candidate?.judge_mean ?? 0) - (baseline?.judge_mean ?? 0));
  const note = [
    `By ${plural(rated, "rated pair")}, people would find ${describeChange(score, checked.difference)} (95% interval ${formatChangeInterval(score, checked.ci95)}), where the judge finds ${byJudge}.`,
    conclusion(checked, drawn.length),
    ...gaps,
    ...(look > 1 ? [`This is look ${look} by people, and its p-value is multiplied by ${look ** 2}.`] : []),
  ].join(" ");
  return { means, comparison: { ...checked, queue_id, note }, note };
}

function conclusion({ status, verdict, more_ratings }: ReviewedDifference, size: number): string {
  if (status === "confirmed") return `People confirm that it is ${verdict} on these items.`;
  if (status === "judges_taste") {
    return verdict === "inconclusive"
      ? "People show no difference, and rule out one as large as the judge's, so that is the judge's taste."
      : `People rate it ${verdict}, against the judge, whose difference is its own taste.`;
  }
  const open = "That neither confirms a difference nor rules out the judge's.";
  return more_ratings === null || size + more_ratings > MOST_REVIEWED
    ? `${open} No number of ratings of these items is likely to settle it.`
    : `${open} About ${plural(more_ratings, "more rating")} would settle it.`;
}
