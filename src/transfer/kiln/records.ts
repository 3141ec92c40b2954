import { z } from "zod";
import { RatingScale } from "../../core/evals/scores.ts";

const Text = z.string().nullish();
const record = { id: z.string(), created_at: Text };
const named = { ...record, name: z.string().transform((name) => name.trim().slice(0, 200) || "Untitled") };

export const KilnProject = z.object({ ...named, description: Text });

export const KilnTask = z.object({
  ...named,
  instruction: z.string(),
  requirements: z.array(z.object({ id: Text, name: z.string(), instruction: Text })).default([]),
  input_json_schema: Text,
  output_json_schema: Text,
  default_run_config_id: Text,
});

/** Older files have a bare number of stars. */
const RequirementRating = z.union([
  z.object({ type: z.string(), value: z.number() }),
  z.number().transform((value) => ({ type: "five_star", value })),
]);

const Rating = z.object({
  type: z.string().default("five_star"),
  value: z.number().nullish(),
  requirement_ratings: z.record(z.string(), RequirementRating).default({}),
});

const Usage = z.object({
  input_tokens: z.number().int().nullish(),
  output_tokens: z.number().int().nullish(),
  cost: z.number().nullish(),
});

export const KilnRun = z.object({
  ...record,
  input: z.string(),
  output: z.object({ output: z.string(), rating: Rating.nullish() }),
  repaired_output: z.object({ output: z.string() }).nullish(),
  tags: z.array(z.string()).default([]),
  eval_source: z.unknown().optional(),
  usage: Usage.nullish(),
});

const promptText = { name: named.name, prompt: z.string(), chain_of_thought_instructions: Text };
export const KilnPrompt = z.object({ ...record, ...promptText });

export const KilnFinetune = z.object({ ...named, system_message: z.string() });

export const KilnRunConfig = z.object({
  ...named,
  prompt: z.object(promptText).nullish(),
  run_config_properties: z.object({
    model_name: Text,
    model_provider_name: Text,
    prompt_id: Text,
    temperature: z.number().min(0).max(2).nullish(),
    top_p: z.number().min(0).max(1).nullish(),
    tools_config: z.object({ tools: z.array(z.unknown()).default([]) }).nullish(),
  }),
});

export const KilnEval = z.object({
  ...named,
  output_scores: z.array(z.object({ name: named.name, instruction: Text, type: RatingScale })).min(1),
  current_config_id: Text,
  eval_set_filter_id: Text,
  train_set_filter_id: Text,
  splits: z.record(z.string(), z.object({ source: Text, filter_id: Text }).nullable()).nullish(),
});

export const KilnJudge = z.object({
  ...named,
  config_type: z.string(),
  model_name: Text,
  model_provider: Text,
  properties: z.object({ eval_steps: z.array(z.string()).nullish(), task_description: Text }).nullish(),
});

export const KilnVerdict = z.object({
  ...record,
  dataset_id: Text,
  task_run_config_id: Text,
  eval_config_eval: z.boolean().nullish(),
  output: Text,
  scored_run_id: Text,
  scores: z.record(z.string(), z.number()).nullish(),
  intermediate_outputs: z.record(z.string(), z.unknown()).nullish(),
  task_run_usage: Usage.nullish(),
});

export type KilnRun = z.infer<typeof KilnRun>;
export type KilnEval = z.infer<typeof KilnEval>;
export type KilnJudge = z.infer<typeof KilnJudge>;
export type KilnVerdict = z.infer<typeof KilnVerdict>;
export type KilnRunConfig = z.infer<typeof KilnRunConfig>;
