import { z } from "zod";
import { MOST_COLUMNS } from "../../core/evals/results.ts";
import { Id } from "../../core/ids.ts";
import { MAX_JOB_CONCURRENCY } from "../../core/models/settings.ts";
import { Budget, RandomSeed, Split } from "../../core/schemas.ts";

const spending = {
  concurrency: z
    .number()
    .int()
    .min(1)
    .max(MAX_JOB_CONCURRENCY)
    .optional()
    .describe("Most model calls at once; by default as in Settings."),
  budget: Budget.optional().describe("A ceiling, at which it pauses. An agent's only narrows its own."),
};

const options = {
  eval_config_id: Id.optional().describe("The judge; by default the eval's."),
  split: Split.optional().describe("By default all items for a person, and val for an agent."),
  repeats: z.number().int().min(1).max(100).default(1).describe("Outputs for each item."),
  sample: z.number().int().min(1).max(100_000).optional().describe("Run only this many items, drawn by `seed`."),
  seed: RandomSeed.describe("The same seed draws the same sample."),
  failures_of: Id.optional().describe("Run only the train items that this run config fails, and any `sample` beside."),
  labels: z.array(z.string().max(200)).min(1).max(200).optional().describe("Only those failures that expect these."),
  fresh: z.boolean().default(false).describe("Pay for new outputs instead of using stored ones."),
  ...spending,
};

export const RunRequest = z.object({
  project_id: Id.optional().describe("The task's project, checked if given."),
  task_id: Id.optional().describe("The eval's task, checked if given."),
  eval_id: Id.describe("The eval."),
  run_config_id: Id.describe("The run config."),
  baseline_id: Id.optional().describe(
    "For an agent on test: a confirmed winner to compare with, in place of the default.",
  ),
  ...options,
});
export type RunRequest = z.infer<typeof RunRequest>;

export const StartRequest = RunRequest.extend({
  resume: z.boolean().default(false).describe("For people: carry on an unfinished job with these arguments, if any."),
});

export const ComparisonRequest = z.object({
  eval_id: Id.describe("The eval."),
  run_config_ids: z
    .array(Id)
    .min(1)
    .max(MOST_COLUMNS)
    .describe("The run configs. Each gets a job, and they share `budget`."),
  ...options,
});
export type ComparisonRequest = z.infer<typeof ComparisonRequest>;

export const CalibrationRequest = z.object({
  eval_id: Id.describe("The eval."),
  eval_config_ids: z
    .array(Id)
    .min(1)
    .max(50)
    .optional()
    .describe("The judges; by default all of the eval's that can run."),
  score: z
    .string()
    .max(200)
    .optional()
    .describe("A score; by default the first. A win rate is calibrated by people's preferences."),
  ...spending,
});
export type CalibrationRequest = z.infer<typeof CalibrationRequest>;
