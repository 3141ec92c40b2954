import type { InputOf } from "../../core/client.ts";
import type { Eval } from "../../core/evals/evals.ts";
import type { RatingScale } from "../../core/evals/scores.ts";
import { humanize } from "../../core/format.ts";
import { generalValue, OVERALL_SCORE, type RatedScore, ratingKey, valueFor } from "../../core/workspace/ratings.ts";
import { api } from "../api/client.ts";
import { useWrite } from "../api/queries.ts";

/** A score that a person is asked for. */
export interface Question {
  id: string;
  label: string;
  /** How `update_rating` is told of it. */
  score: { name: string; scale: RatingScale; eval_id?: string };
  valueIn(values: RatedScore[]): RatedScore | undefined;
}

/** An eval's scores, but for numbers. Where another of the task's `evals` has one of the same name, the label says whose. */
export const questionsOf = (evaluation: Eval, evals: Eval[]): Question[] =>
  evaluation.scores.flatMap((score) => {
    if (score.type === "number") return [];
    const isShared = evals.some(
      ({ id, scores }) => id !== evaluation.id && scores.some(({ key }) => key === score.key),
    );
    return {
      id: `${evaluation.id} ${score.key}`,
      label: isShared ? `${evaluation.name}: ${score.name}` : score.name,
      score: { name: score.key, scale: score.type, eval_id: evaluation.id },
      valueIn: (values) => valueFor(values, evaluation, score, evals),
    };
  });

/** A score that is for no eval, such as the overall one. */
export const generalQuestion = (name: string, scale: RatingScale, label = humanize(name)): Question => ({
  id: `${ratingKey(name)} ${scale}`,
  label,
  score: { name, scale },
  valueIn: (values) => generalValue(values, ratingKey(name)),
});

/** The value whose button is pressed. As in a calibration, a bare number is on the scale of the eval's score that it names. */
export function pressedFor({ score }: Question, rated: RatedScore | undefined): number | undefined {
  const isNamedByEval = score.eval_id !== undefined && rated?.scale === null && rated.key !== OVERALL_SCORE;
  return isNamedByEval || rated?.scale === score.scale ? rated?.value : undefined;
}

let lastSave: Promise<unknown> = Promise.resolve();

/** Saves one after another, so that of two quick presses the later wins. */
export const useSaveRating = (options?: { inlineError: boolean }) =>
  useWrite((change: InputOf<"update_rating">) => {
    const saved = lastSave.then(() => api.call("update_rating", change));
    lastSave = saved.catch(() => {});
    return saved;
  }, options);
