import { z } from "zod";
import { RunEstimate } from "../core/evals/estimate.ts";
import { NewEval } from "../core/evals/evals.ts";
import { MOST_COLUMNS } from "../core/evals/results.ts";
import { Id } from "../core/ids.ts";
import { Job } from "../core/jobs/job.ts";
import { JsonObject } from "../core/json.ts";
import { Name } from "../core/schemas.ts";
import { Finding, ImportResult, MappingChoice, ReadOptions } from "../core/transfer/imports.ts";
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

const SuiteIdentity = z.strictObject({
  source: z.string().min(1).max(4096).describe("The full path of the suite's file."),
  name: Name.describe("The suite's name."),
});
export type SuiteIdentity = z.infer<typeof SuiteIdentity>;

const SuiteData = z.union([
  TaskFromFile.omit({ name: true, output_schema: true }).extend({
    id_column: z.string().max(400).optional().describe("The column that names each row."),
  }),
  z.strictObject({ rows_upload_id: Id.describe("An uploaded file with a row on each line, as a suite writes one.") }),
]);
export type SuiteData = z.infer<typeof SuiteData>;

const TaskFromSuite = z.strictObject({
  suite: SuiteIdentity.describe("The suite. It has a task of its own, whose items are made to follow `data`."),
  data: SuiteData.describe("Its rows."),
  output_schema: TaskFromFile.shape.output_schema,
});
export type TaskFromSuite = z.infer<typeof TaskFromSuite>;

export const AppliedSuite = z
  .object({
    ...SuiteIdentity.shape,
    task_id: Id.describe("The task whose items follow its rows."),
    run_config_id: Id.nullable().describe("Its first target when it was last run."),
    set_aside_task_id: Id.nullable().describe("The task that keeps the items which people worked on and it lacks."),
  })
  .meta({ id: "AppliedSuite" });
export type AppliedSuite = z.infer<typeof AppliedSuite>;

const count = (description: string) => z.number().int().describe(description);

const SyncedItems = z.object({
  added: count("Rows that became new items."),
  changed: count("Items that were changed to fit their rows."),
  removed: count("Items that have no row."),
  set_aside: count("Of those changed or removed, the ones that were rated, added or edited in the workbench."),
  skipped: z.array(Finding).describe("Rows that make no item, by reason."),
  warnings: z.array(Finding).describe("What the user should know."),
});
export type SyncedItems = z.infer<typeof SyncedItems>;

/** All that an eval needs to run. Each part is named by its id, or defined in place. */
export const EvalDefinition = ComparisonRequest.omit({ eval_id: true, run_config_ids: true }).extend({
  task: z.union([stored("A task"), TaskFromFile, TaskFromSuite]).describe("The items."),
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
  store_only: z.boolean().default(false).describe("Store the parts, and start no job."),
  budget_of: Id.optional().describe("An earlier job, whose ceiling these jobs share."),
});
export type EvalDefinition = z.infer<typeof EvalDefinition>;

export const AppliedEval = z.object({
  task_id: Id.describe("The task."),
  eval_id: Id.describe("The eval."),
  eval_config_id: Id.optional().describe("The judge, where one was given."),
  run_config_ids: z.array(Id).describe("The run configs, in order."),
  synced: SyncedItems.nullable().describe("How a suite's rows changed its task; null for any other task."),
  imported: ImportResult.nullable().describe("What the file's import added and skipped; null if none was needed."),
  jobs: z.array(Job).describe("A job for each run config, in order; none for a dry run."),
  estimates: z
    .array(z.object({ name: z.string().describe("The run config's name."), ...RunEstimate.shape }))
    .describe("For a dry run, one for each run config."),
});
export type AppliedEval = z.infer<typeof AppliedEval>;

export const SuiteExport = z.object({
  eval_id: Id.describe("The eval."),
  eval_config_id: Id.optional().describe("The judge; by default the eval's."),
  run_config_ids: z
    .array(Id)
    .max(MOST_COLUMNS)
    .optional()
    .describe("The targets. By default the task's default run config, or else those that have been run."),
  folder: z.string().max(4096).optional().describe("Where the file will be, so that its paths can be relative."),
});
export type SuiteExport = z.infer<typeof SuiteExport>;
