import { z } from "zod";
import type { RatingScale } from "../../core/evals/scores.ts";
import {
  OVERALL_SCORE,
  RatedScore,
  Rater,
  RatingScores,
  ratedScore,
  raterIdOf,
  valuesFrom,
  withValues,
} from "../../core/workspace/ratings.ts";
import type { NewRating } from "../../workspace/index.ts";
import { type Cell, isBlank, textOf } from "../read/cells.ts";

export const RATING_LEFT_OUT = "The rating was left out";

/** The `ratings` column of exported items. `scores` has the numbers, and `values` says what they mean. */
export const ExportedRatings = z.array(
  z
    .object({
      output: z.string(),
      rater: Rater.optional(),
      scores: RatingScores,
      values: z.array(RatedScore).default([]),
      note: z.string().optional(),
    })
    .transform(({ scores, values, ...rating }): NewRating => ({ ...rating, values: valuesFrom(scores, values) })),
);

/** What a cell says as a rating. A word is a pass or a fail, and a number doesn't say its scale. */
export function ratingOf(cell: string): { value: number; scale: RatingScale | null } | undefined {
  const text = cell
    .normalize("NFKC")
    .replace(/\p{Emoji_Modifier}|\p{Variation_Selector}/gu, "")
    .trim()
    .replace(/[.!]$/, "");
  if (/^(pass(ed)?|yes|true|good|correct|(thumbs?[ _-]?)?up|liked?|👍)$/iu.test(text))
    return { value: 1, scale: "pass_fail" };
  if (/^(fail(ed)?|no|false|bad|incorrect|(thumbs?[ _-]?)?down|disliked?|👎)$/iu.test(text))
    return { value: 0, scale: "pass_fail" };
  const value = /^-?\d([.,]\d+)?$/.test(text) ? Number(text.replace(",", ".")) : Number.NaN;
  return value >= -1 && value <= 5 ? { value, scale: null } : undefined;
}

/** An exported row may have a rating of the same output already, and the column is the person's later word. */
export function withRating(
  { output, expected, ratings }: { output: string | null; expected: string | null; ratings: NewRating[] },
  { column, cell, rater }: { column: string; cell: Cell | undefined; rater: Rater | undefined },
  warn: (message: string) => void,
): NewRating[] {
  if (isBlank(cell)) return ratings;
  const [rated, said] = [output ?? expected, ratingOf(textOf(cell))];
  if (rated === null || said === undefined) {
    warn(`${RATING_LEFT_OUT}: ${rated === null ? "the row has no output" : "it is not 1 to 5, pass or fail"}.`);
    return ratings;
  }
  const scale = said.scale ?? (/(^|[^a-z])stars?($|[^a-z])/i.test(column) ? "five_star" : null);
  const earlier = ratings.find((rating) => rating.output === rated && raterIdOf(rating) === raterIdOf({ rater }));
  const values = withValues(earlier?.values ?? [], [ratedScore(OVERALL_SCORE, said.value, scale)]);
  return [...ratings.filter((rating) => rating !== earlier), { ...earlier, output: rated, rater, values }];
}
