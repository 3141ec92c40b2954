import { z } from "zod";
import { Id } from "../ids.ts";
import { JsonObject } from "../json.ts";
import { Author, Timestamp } from "../schemas.ts";

export const Project = z
  .object({
    id: Id.describe("The project's id."),
    name: z.string().describe("Its name."),
    description: z.string().describe("What it is for."),
    created_at: Timestamp,
  })
  .meta({ id: "Project" });
export type Project = z.infer<typeof Project>;

export const Task = z
  .object({
    id: Id.describe("The task's id."),
    project_id: Id.describe("Its project."),
    name: z.string().describe("Its name."),
    instruction: z.string().describe("What the model should do. It seeds the first prompt, and is not sent itself."),
    input_schema: JsonObject.nullable().describe("The JSON Schema of an input; null where there is none."),
    output_schema: JsonObject.nullable().describe("The JSON Schema of an output; null for plain text."),
    default_run_config_id: Id.nullable().describe("The run config in use today, and so the usual baseline."),
    author: Author.describe("Who made it."),
    created_at: Timestamp,
  })
  .meta({ id: "Task" });
export type Task = z.infer<typeof Task>;

export const SplitCounts = z
  .object({
    total: z.number().int().describe("Items in all splits."),
    train: z.number().int().describe("Items in train."),
    val: z.number().int().describe("Items in val."),
    test: z.number().int().describe("Items in test."),
  })
  .meta({ id: "SplitCounts" });
export type SplitCounts = z.infer<typeof SplitCounts>;

const Percent = z.number().int().min(0).max(100);

export const Proportions = z
  .strictObject({
    train: Percent.describe("Percent of inputs in train."),
    val: Percent.describe("Percent of inputs in val."),
    test: Percent.describe("Percent of inputs in test."),
  })
  .refine(({ train, val, test }) => train + val + test === 100, "train, val and test must add up to 100")
  .meta({ id: "Proportions" });
export type Proportions = z.infer<typeof Proportions>;

export const DEFAULT_PROPORTIONS: Proportions = { train: 40, val: 30, test: 30 };

/** What a task's items are like. Of the test split, an agent is told only its size. */
export const Dataset = z
  .object({
    counts: SplitCounts.describe("How many items there are."),
    proportions: Proportions.describe("How new items are split."),
    columns: z.array(z.string()).describe("The names that a prompt can use as {{name}}."),
    with_expected: z.number().int().describe("Items that have an expected output; for agents, outside test."),
    with_output: z.number().int().describe("Items that have a logged output; for agents, outside test."),
  })
  .meta({ id: "Dataset" });
export type Dataset = z.infer<typeof Dataset>;

export const TaskDetail = Task.extend({ dataset: Dataset.describe("What its items are like.") }).meta({
  id: "TaskDetail",
});
export type TaskDetail = z.infer<typeof TaskDetail>;

export const SplitOverlap = z
  .object({
    items: z.number().int().describe("Items in another split than the first of their near copies and their group."),
    example_ids: z.array(Id).describe("The first few of them."),
  })
  .meta({ id: "SplitOverlap" });
export type SplitOverlap = z.infer<typeof SplitOverlap>;
