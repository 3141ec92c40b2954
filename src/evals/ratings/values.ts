import { z } from "zod";
import { invalid } from "../../core/errors.ts";
import type { Eval } from "../../core/evals/evals.ts";
import { RATING_RANGES, RatingScale, scoreKey } from "../../core/evals/scores.ts";
import { Id } from "../../core/ids.ts";
import { Name } from "../../core/schemas.ts";
import {
  fitsScale,
  isNamed,
  type RatedScore,
  RatingNumber,
  ratedScore,
  valueFor,
  withValues,
} from "../../core/workspace/ratings.ts";
import { scoreNamed } from "../results/view.ts";

export const NewScore = z.object({
  name: Name.describe("The score, such as `overall`, or one of the eval's."),
  value: RatingNumber.describe("1 to 5 stars, or 1 pass, 0 fail and -1 critical."),
  eval_id: Id.optional().describe("The eval that it is for, which also gives the scale."),
  scale: RatingScale.optional().describe("Needed without `eval_id`."),
});

export function checkFits(name: string, value: number, scale: RatingScale): void {
  if (!fitsScale(value, scale))
    throw invalid(`"${name}" takes ${RATING_RANGES[scale].join(" to ")}, and not ${value}.`);
}

/** Null unless the evals that have a score of this name agree on its scale. */
export function scaleInEvals(name: string, evals: Eval[]): RatingScale | null {
  const named = evals
    .flatMap(({ scores }) => scores)
    .filter((score) => score.name === name || score.key === scoreKey(name));
  const [scale = null, ...others] = new Set(named.flatMap(({ type }) => (type === "number" ? [] : type)));
  return others.length === 0 ? scale : null;
}

export function withScore(
  values: RatedScore[],
  { name, value, eval_id, scale }: z.infer<typeof NewScore>,
  evals: Eval[],
): RatedScore[] {
  if (eval_id === undefined) {
    if (scale === undefined) throw invalid("Give the score's scale, or the eval_id of the eval that it is for.");
    checkFits(name, value, scale);
    return withValues(values, [ratedScore(name, value, scale)]);
  }
  const evaluation = evals.find(({ id }) => id === eval_id);
  if (!evaluation) throw invalid(`This item's task has no eval "${eval_id}". It may have been deleted.`);
  const score = scoreNamed(evaluation, name);
  if (score.type === "number") {
    throw invalid(`"${score.name}" is a number, which only a judge gives. Give the output an overall rating instead.`);
  }
  if (scale !== undefined && scale !== score.type)
    throw invalid(`"${score.name}" has the scale ${score.type}. Leave scale out.`);
  checkFits(score.name, value, score.type);

  const earlier = valueFor(values, evaluation, score, evals);
  // A value for no eval is corrected in place, unless another eval counts it too.
  const isShared = (rated: RatedScore): boolean =>
    rated.eval === null && evals.some((other) => other !== evaluation && other.scores.some((it) => isNamed(rated, it)));
  if (!earlier || isShared(earlier)) return [...values, ratedScore(score.key, value, score.type, evaluation)];
  const corrected = ratedScore(earlier.name, value, score.type, earlier.eval && evaluation);
  return values.map((rated) => (rated === earlier ? corrected : rated));
}
