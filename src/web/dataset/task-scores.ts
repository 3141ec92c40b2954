import type { Score } from "../../core/evals/scores.ts";
import { OVERALL_SCORE } from "../../core/workspace/items.ts";
import { useApi, useApiList, useExtra } from "../api/queries.ts";

/** The scores that a task's evals ask for, each key once. A rating under one of these keys calibrates their judges. */
export function useTaskScores(taskId: string): Score[] | undefined {
  const scores = useExtra(useApiList("list_evals", { task_id: taskId }))?.flatMap((evaluation) => evaluation.scores);
  return scores?.filter(({ key }, index) => scores.findIndex((other) => other.key === key) === index);
}

const RATINGS_READ = 100;

/** What ratings are shown by. An overall 1 is a pass or the worst of five stars, which only the other ratings can tell. */
export function useRatedScores(taskId: string): Score[] {
  const known = useTaskScores(taskId) ?? [];
  const ratings = useExtra(useApi("list_ratings", { task_id: taskId, limit: RATINGS_READ }))?.items ?? [];
  const inStars = ratings.some(({ scores }) => (scores[OVERALL_SCORE] ?? 0) > 1);
  return inStars ? [...known, { key: OVERALL_SCORE, name: "Overall", type: "five_star" }] : known;
}
