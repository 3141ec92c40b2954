import { z } from "zod";
import { Id } from "../ids.ts";
import { JobStatus } from "../jobs/job.ts";
import { Split } from "../schemas.ts";
import { Dataset } from "../workspace/tasks.ts";
import { PairedComparison } from "./comparisons.ts";

const named = (thing: string) => ({ id: Id.describe(`The ${thing}'s id.`), name: z.string().describe("Its name.") });

const TaskOverview = z.object({
  ...named("task"),
  instruction: z.string().describe("The start of its instruction."),
  dataset: Dataset.describe("What its items are like."),
  default_run_config_id: Id.nullable().describe("The run config in use today, and so the usual baseline."),
  run_configs: z
    .array(
      z.object({
        ...named("run config"),
        model: z.string().nullable().describe("Its model; null for an app or logged outputs."),
        app_name: z.string().optional().describe("The app that it calls."),
        app_version: z.string().nullable().optional().describe("That app's version; null if it has none."),
        prompt_ids: z.record(z.string(), Id).optional().describe("The version of each of that app's named prompts."),
        prompt_id: Id.nullable().describe("Its prompt."),
        parent_id: Id.nullable().describe("The run config that it was derived from."),
      }),
    )
    .describe("The default and the newest."),
  run_config_count: z.number().int().describe("How many there are in all."),
  evals: z
    .array(
      z.object({
        ...named("eval"),
        scores: z.array(z.string()).describe("The keys of its scores."),
        tags: z.array(z.string()).describe("The tags that its items must have."),
        default_eval_config_id: Id.nullable().describe("Its default judge."),
        judges: z.array(z.object(named("judge"))).describe("The default and the newest."),
      }),
    )
    .describe("Its newest evals."),
  test_looks: z
    .number()
    .int()
    .describe("How often agents have looked at test. Each look makes a gain harder to confirm."),
  last_comparison: z
    .object({
      id: Id.describe("The comparison's id."),
      split: Split.nullable().describe("Its split."),
      comparisons: z
        .array(PairedComparison.pick({ candidate_id: true, verdict: true, gain_confirmed: true }))
        .describe("Its verdicts."),
    })
    .nullable()
    .describe("The newest comparison; null if there is none."),
});

export const Overview = z
  .object({
    project: z.object(named("project")).nullable().describe("The project; null in an empty workspace."),
    tasks: z.array(TaskOverview).describe("Its newest tasks."),
    task_count: z.number().int().describe("How many there are in all."),
    open_jobs: z
      .array(
        z.object({
          id: Id.describe("The job's id."),
          status: JobStatus.describe("pending, running or paused."),
          total: z.number().int().describe("Its units of work; 0 for an agent if it covers test items."),
          success: z.number().int().describe("How many are done."),
        }),
      )
      .describe("The newest jobs that have not ended."),
  })
  .meta({ id: "Overview" });
export type Overview = z.infer<typeof Overview>;
