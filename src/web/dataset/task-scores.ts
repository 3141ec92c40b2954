import type { Score } from "../../core/evals/scores.ts";
import { useApiList } from "../api/queries.ts";

/** The scores that a task's evals ask for, each key once. A rating under one of these keys calibrates their judges. */
export function useTaskScores(taskId: string): Score[] | undefined {
  const scores = useApiList("list_evals", { task_id: taskId }).data?.flatMap((evaluation) => evaluation.scores);
  return scores?.filter(({ key }, index) => scores.findIndex((other) => other.key === key) === index);
}
