import { z } from "zod";
import { Id } from "../ids.ts";
import { Job } from "../jobs/job.ts";
import { ModelName } from "../models/model.ts";
import { Author, Timestamp } from "../schemas.ts";
import { Item } from "../workspace/items.ts";
import { Outline } from "./outline.ts";

export const SAMPLES = 10;
/** With fewer, the samples in train would leave next to nothing for val and test. */
export const FEWEST_ITEMS = 20;
export const MOST_ITEMS = 2000;
export const USUAL_ITEMS = 150;

export const ItemCount = z.number().int().min(FEWEST_ITEMS).max(MOST_ITEMS);

/** What the writing model is told. */
export const Brief = z.object({
  description: z
    .string()
    .trim()
    .min(1)
    .max(20_000)
    .describe("What the task is, who sends its inputs, and what a right answer is."),
  examples: z.string().max(20_000).describe("Real inputs or answers, in any form. Some train items are shown too."),
  model: ModelName.describe("The model that writes the items."),
});
export type Brief = z.infer<typeof Brief>;

export const WrittenItem = Item.pick({ input: true, tags: true }).extend({
  expected: z.string().describe("The answer that the model wrote for it."),
  seed: z.number().int().describe("Its place in the plan's order."),
});
export type WrittenItem = z.infer<typeof WrittenItem>;

export const Dropped = z.object({
  near_copies: z.number().int().describe("Drafts that were too like another item."),
  misfits: z.number().int().describe("Drafts that were missing, or did not fit a schema or the labels."),
});
export type Dropped = z.infer<typeof Dropped>;

export const ItemPlanSummary = z
  .object({
    id: Id.describe("The plan's id."),
    task_id: Id.describe("The task that gets its items."),
    ...Brief.shape,
    author: Author.describe("Who started it."),
    created_at: Timestamp,
  })
  .meta({ id: "ItemPlanSummary" });

export const DimensionCoverage = z.object({
  name: z.string().describe("The dimension."),
  values: z
    .array(
      z.object({
        value: z.string().describe("One of its values."),
        items: z.number().int().describe("The task's items that are tagged with it; for agents, outside test."),
      }),
    )
    .describe("Its values."),
});
export type DimensionCoverage = z.infer<typeof DimensionCoverage>;

export const ItemPlan = z
  .object({
    ...ItemPlanSummary.shape,
    version: z.number().int().describe("Raised by every edit."),
    outline: Outline.nullable().describe("What the items will cover; null until the model has planned it."),
    samples: z.array(WrittenItem).describe("Items to check the plan by. They join train when the rest are written."),
    is_written: z.boolean().describe("Whether items have been ordered since its last edit."),
    coverage: z.array(DimensionCoverage).describe("How many items each value has. Empty until there are some."),
    dropped: Dropped.nullable().describe("What its last job dropped and wrote again; null for agents."),
    job: Job.nullable().describe("Its last job; null after an edit."),
  })
  .meta({ id: "ItemPlan" });
export type ItemPlan = z.infer<typeof ItemPlan>;
