import { z } from "zod";
import { Id } from "../ids.ts";
import { Split } from "../schemas.ts";

/** All that one eval job runs, with nothing left to a default. The same fields address its results. */
export const EvalRun = z.object({
  eval_id: Id.describe("The eval."),
  eval_config_id: Id.describe("The judge."),
  run_config_id: Id.describe("The run config."),
  split: Split.nullable().describe("The split; null for all items."),
  sample: z.number().int().nullable().describe("The size of the sample; null for no sampling."),
  seed: z.number().int().describe("The seed of the sample."),
  failures: z
    .object({
      of: z.string().describe("The name of the run config that failed them."),
      positions: z.array(z.number().int()).describe("Their places in the task."),
    })
    .optional()
    .describe("Items that it is aimed at. It covers these and the sample, and no others."),
  repeats: z.number().int().describe("Outputs for each item."),
  generation: z.number().int().describe("Raised by each `fresh` run."),
});
export type EvalRun = z.infer<typeof EvalRun>;
