import { z } from "zod";
import { RunEstimate } from "../core/evals/estimate.ts";
import { NewEval } from "../core/evals/evals.ts";
import { MOST_COLUMNS } from "../core/evals/results.ts";
import { Id } from "../core/ids.ts";
import { Job } from "../core/jobs/job.ts";
import { JsonObject } from "../core/json.ts";
import { Name } from "../core/schemas.ts";
import { ImportResult, MappingChoice, ReadOptions } from "../core/transfer/imports.ts";
import { ComparisonRequest } from "../evals/run/requests.ts";
import { RunConfigDefinition } from "../workspace/operations/run-configs.ts";

const stored = (thing: string) => z.strictObject({ id: Id.describe(`${thing} that exists.`) });

export const TaskFromFile = z.strictObject({
  name: Name.describe("A task of this name is used as it is. If there is none, the file is imported as a new one."),
  upload_id: Id.describe("The uploaded file."),
  mapping: MappingChoice.optional().describe("What columns become. A field left out is proposed; null means none."),
  ...ReadOptions.shape,
  output_schema: JsonObject.optional().describe("The JSON Schema that outputs must fit."),
});
export type TaskFromFile = z.infer<typeof TaskFromFile>;

/** All that an eval needs to run. Each part is named by its id, or defined in place. */
export const EvalDefinition = ComparisonRequest.omit({ eval_id: true, run_config_ids: true }).extend({
  task: z.union([stored("A task"), TaskFromFile]).describe("The items."),
  eval: z
    .union([stored("An eval"), z.strictObject(NewEval.omit({ task_id: true }).shape)])
    .describe("The scores and the judge."),
  run_configs: z
    .array(z.union([stored("A run config"), z.strictObject(RunConfigDefinition.shape)]))
    .min(1)
    .max(MOST_COLUMNS)
    .describe("What to run. Each gets a job, and they share `budget`."),
  resume: z
    .boolean()
    .default(false)
    .describe("Carry on unfinished jobs with these arguments, instead of making others."),
  sequential: z
    .boolean()
    .default(false)
    .describe("Run one job at a time, so that `concurrency` holds for all together."),
  dry_run: z.boolean().default(false).describe("Only estimate. No key is needed, and no new task is kept."),
});
export type EvalDefinition = z.infer<typeof EvalDefinition>;

export const AppliedEval = z.object({
  imported: ImportResult.nullable().describe("What the file's import added and skipped; null if none was needed."),
  jobs: z.array(Job).describe("A job for each run config, in order; none for a dry run."),
  estimates: z
    .array(z.object({ name: z.string().describe("The run config's name."), ...RunEstimate.shape }))
    .describe("For a dry run, one for each run config."),
});
export type AppliedEval = z.infer<typeof AppliedEval>;
