import type { InputOf } from "../../core/client.ts";
import type { Score } from "../../core/evals/scores.ts";
import { ModelName } from "../../core/models/model.ts";
import { type Goal, reflects, savesCost } from "../../core/optimiser/request.ts";
import type { RunConfig } from "../../core/workspace/run-configs.ts";
import { numberOrUnset } from "../ui/fields.tsx";

/** The form of a new optimisation, as it is typed. */
export interface Draft {
  goal: Goal;
  baselineId: string;
  judgeId: string;
  /** Unset until the person chooses, so that the server's choice stands. */
  parts: string[] | undefined;
  reflectionModel: string;
  models: string[];
  maxCalls: string;
  maxExamples: string;
  maxWords: string;
  margin: string;
  rules: string;
  keep: string;
  seedIds: string[];
  /** By score key, the margin of each that is guarded. */
  guards: Record<string, string>;
  fresh: boolean;
}

export const EMPTY_DRAFT: Omit<Draft, "baselineId" | "judgeId"> = {
  goal: "prompt",
  parts: undefined,
  reflectionModel: "",
  models: [""],
  maxCalls: "",
  maxExamples: "",
  maxWords: "",
  margin: "",
  rules: "",
  keep: "",
  seedIds: [],
  guards: {},
  fresh: false,
};

export type Request = InputOf<"start_optimisation">;

/** A share of passes is typed in points, as it is shown everywhere. */
export const typedPerUnit = ({ type }: Score): number => (type === "pass_fail" ? 100 : 1);

const isModel = (typed: string): boolean => ModelName.safeParse(typed).success;
const linesOf = (text: string): string[] => text.split("\n").filter((line) => line.trim() !== "");

/** What the estimate depends on. Where something is still to be typed, it says what. */
export function outlineOf(draft: Draft, eval_id: string, score: Score): Request | { missing: string } {
  const { goal, baselineId, reflectionModel } = draft;
  const margin = Number(draft.margin) / typedPerUnit(score);
  const models = draft.models.filter(isModel);
  const reflection_model = (reflects(goal) && reflectionModel.trim()) || undefined;
  if (goal !== "rubric" && !baselineId)
    return { missing: "There is nothing to optimise yet. Make a run config under Prompts." };
  if (goal === "cheaper_model" && models.length === 0) return { missing: "Name a model to try." };
  if (savesCost(goal) && !(margin > 0)) return { missing: "Give the margin. It is fixed before the search starts." };
  if (reflection_model && !isModel(reflection_model)) return { missing: "Name the reflection model as PROVIDER/NAME." };
  if (draft.parts?.length === 0) return { missing: "Choose a text to change." };
  return {
    ...{ eval_id, goal, reflection_model },
    eval_config_id: draft.judgeId,
    run_config_id: goal === "rubric" ? undefined : baselineId,
    parts: draft.parts,
    margin: savesCost(goal) ? margin : undefined,
    models: goal === "cheaper_model" ? models : undefined,
    max_calls: Math.floor(Number(draft.maxCalls)) > 0 ? Math.floor(Number(draft.maxCalls)) : undefined,
  };
}

/** The rest of the request. Fields that the goal hides are left out. */
export function detailsOf(draft: Draft, scores: Score[]): Partial<Request> {
  const { goal, fresh } = draft;
  const guards = scores.flatMap((score) => {
    const typed = draft.guards[score.key];
    return typed === undefined || goal === "rubric"
      ? []
      : { score: score.key, margin: Number(typed) / typedPerUnit(score) };
  });
  if (!reflects(goal))
    return { guards, fresh, max_examples: goal === "examples" ? numberOrUnset(draft.maxExamples) : undefined };
  return {
    ...{ guards, fresh, rules: linesOf(draft.rules), keep: linesOf(draft.keep) },
    max_words: numberOrUnset(draft.maxWords),
    seeds: goal === "rubric" ? [] : draft.seedIds.map((run_config_id) => ({ run_config_id })),
  };
}

export const canOptimise = ({ kind }: RunConfig): boolean => kind === "model" || kind === "app";
