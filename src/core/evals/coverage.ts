import { z } from "zod";
import { Id } from "../ids.ts";
import { Split, Timestamp } from "../schemas.ts";

export const Sample = z.object({
  split: Split.nullable().describe("The split that it was drawn from; null for all items."),
  sample: z.number().int().describe("Its size."),
  seed: z.number().int().describe("Its seed."),
});
export type Sample = z.infer<typeof Sample>;

export const Coverage = z
  .object({
    eval_config_id: Id.describe("The judge."),
    run_configs: z
      .array(
        z.object({
          id: Id.describe("The run config."),
          name: z.string().describe("Its name."),
          splits: z.array(Split).describe("The splits in which it has at least one result."),
          samples: z.array(Sample).describe("The samples that its jobs ran, of items that no job has run whole."),
        }),
      )
      .describe("The run configs that the judge has scored, the oldest first."),
  })
  .meta({ id: "Coverage" });
export type Coverage = z.infer<typeof Coverage>;

export const TestLook = z
  .object({
    number: z.number().int().describe("Its place in the ledger, from 1."),
    look: z.number().int().describe("Which look it belongs to. The p-value is multiplied by the square of this."),
    run_config_id: Id.describe("The run config."),
    run_config_name: z.string().describe("Its name."),
    eval_name: z.string().nullable().describe("The eval's name; null if it has been deleted."),
    judge_name: z.string().nullable().describe("The judge's name; null if its eval has been deleted."),
    repeats: z.number().int().describe("Outputs for each item."),
    created_at: Timestamp,
  })
  .meta({ id: "TestLook" });
export type TestLook = z.infer<typeof TestLook>;

export const PlannedLook = z
  .object({
    number: z.number().int().describe("Which look it is. The p-value is multiplied by the square of this."),
    baseline_id: Id.nullable().describe("The baseline of the comparison that it buys; null while it has no rival."),
    note: z.string().describe("The same in words, with what any other comparison would count as."),
  })
  .meta({ id: "PlannedLook" });
export type PlannedLook = z.infer<typeof PlannedLook>;
