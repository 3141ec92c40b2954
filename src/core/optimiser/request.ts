import { z } from "zod";
import { Id } from "../ids.ts";
import { BaseUrl, ModelName } from "../models/model.ts";
import { CallParameters } from "../models/parameters.ts";
import { MAX_JOB_CONCURRENCY } from "../models/settings.ts";
import { Budget, RandomSeed } from "../schemas.ts";
import { PromptBody } from "../workspace/prompts.ts";

export const DEFAULT_MAX_CALLS = 1000;
export const MOST_CALLS = 50_000;
export const DEFAULT_MAX_EXAMPLES = 8;

export const Goal = z.enum(["prompt", "examples", "rubric", "cheaper_model", "shorter_prompt"]);
export type Goal = z.infer<typeof Goal>;

export const GOAL_LABELS: Record<Goal, string> = {
  prompt: "Improve the prompt",
  examples: "Pick few-shot examples",
  rubric: "Fit the rubric to the ratings",
  cheaper_model: "Find a cheaper model",
  shorter_prompt: "Shorten the prompt",
};

/** Whether the goal is to spend less for the same score, and so needs a margin. */
export const savesCost = (goal: Goal): boolean => goal === "cheaper_model" || goal === "shorter_prompt";

/** Whether a model writes the candidates. */
export const reflects = (goal: Goal): boolean => goal !== "examples" && goal !== "cheaper_model";

const PartName = z.string().min(1).max(200);

/** By part: `system` and `template` of a model, the named prompts of an app, or a judge's `rubric`. */
export const Texts = z.record(PartName, PromptBody);
export type Texts = z.infer<typeof Texts>;

const Seed = z.strictObject({
  run_config_id: Id.optional().describe("A run config whose texts to try."),
  texts: Texts.optional().describe('Or the new texts by part, such as {"system": "…"}.'),
  reason: z.string().max(2000).optional().describe("What it is meant to fix."),
});

export const Guard = z.strictObject({
  score: z.string().min(1).max(200).describe("The name or key of another score of the eval."),
  margin: z.number().min(0).default(0).describe("How much worse it may get, on its own scale."),
});
export type Guard = z.infer<typeof Guard>;

const ReflectionParameters = z.strictObject({
  max_tokens: z.number().int().min(1).max(1e6).optional().describe("Its output limit; by default to suit the text."),
  temperature: z.number().min(0).max(2).optional().describe("By default the provider's."),
  reasoning_effort: CallParameters.shape.reasoning_effort,
});

/** How to search, whatever the eval and the baseline. */
export const SearchOptions = z.object({
  goal: Goal.default("prompt").describe(
    "`prompt` rewrites texts, `examples` picks few-shot examples from train, `rubric` fits an LLM judge to people's ratings. `cheaper_model` and `shorter_prompt` need `margin`.",
  ),
  parts: z
    .array(PartName)
    .min(1)
    .max(20)
    .optional()
    .describe(
      "The texts to change: `system`, `template`, or an app's prompts. By default the system text if there is one, or all of an app's.",
    ),
  reflection_model: ModelName.optional().describe(
    "Writes the candidates; by default the assistant's model, or else the baseline's.",
  ),
  reflection_base_url: BaseUrl.optional().describe("For a person only: the server of a `custom` reflection model."),
  reflection_parameters: ReflectionParameters.optional().describe("How the reflection model is called."),
  max_calls: z
    .number()
    .int()
    .min(1)
    .max(MOST_CALLS)
    .default(DEFAULT_MAX_CALLS)
    .describe("Most calls of the search, to the target and the reflection model. The look at test comes on top."),
  rules: z.array(z.string().min(1).max(2000)).max(20).default([]).describe("Rules for the reflection model to follow."),
  keep: z
    .array(z.string().min(1).max(20_000))
    .max(20)
    .default([])
    .describe("Passages of the baseline that every candidate must keep word for word."),
  max_words: z.number().int().min(1).max(1e6).optional().describe("Most words in a changed text."),
  guards: z.array(Guard).max(10).default([]).describe("Other scores that must not get worse."),
  seeds: z.array(Seed).max(20).default([]).describe("Candidates to try before any other."),
  max_examples: z.number().int().min(1).max(100).default(DEFAULT_MAX_EXAMPLES).describe("For `examples`: the most."),
  models: z.array(ModelName).min(1).max(20).optional().describe("For `cheaper_model`: the models to try."),
  margin: z
    .number()
    .positive()
    .optional()
    .describe("For the cost goals: a loss this small counts as being as good. 0.03 is three points of pass/fail."),
  seed: RandomSeed.describe("The same seed takes the items in the same order."),
});
export type SearchOptions = z.infer<typeof SearchOptions>;

export const OptimisationRequest = z.object({
  eval_id: Id.describe("The eval. Its first score is optimised."),
  eval_config_id: Id.optional().describe("The judge; by default the eval's. For `rubric`, the one to improve."),
  run_config_id: Id.optional().describe("The baseline; by default the task's default run config, or its only one."),
  ...SearchOptions.shape,
  fresh: z.boolean().default(false).describe("Pay for new outputs and rewrites instead of using stored ones."),
  concurrency: z
    .number()
    .int()
    .min(1)
    .max(MAX_JOB_CONCURRENCY)
    .optional()
    .describe("Most calls at once; by default as in Settings."),
  budget: Budget.optional().describe("One ceiling for the search and the look. An agent's only narrows its own."),
});
export type OptimisationRequest = z.infer<typeof OptimisationRequest>;
