import { z } from "zod";
import { Id } from "../ids.ts";
import { JsonObject } from "../json.ts";
import { ItemCheck } from "../judges/checks/index.ts";
import { Name, Split, Timestamp } from "../schemas.ts";
import { ChatTurn } from "./chat-turns.ts";

export { ChatTurn };

export const ItemInput = z.union([z.string(), z.array(ChatTurn).min(1), JsonObject], {
  error: "Expected a text, an object of columns, or a list of {role, content} chat turns",
});
export type ItemInput = z.infer<typeof ItemInput>;

export const MAX_TAGS_PER_ITEM = 100;
export const Tags = z.array(Name).max(MAX_TAGS_PER_ITEM);

export const MAX_GROUP_LENGTH = 200;

export const MAX_ACCEPTED_ANSWERS = 1000;
export const AlsoAccepted = z.array(z.string()).max(MAX_ACCEPTED_ANSWERS).describe("Other answers that are right too.");

export const Item = z
  .object({
    id: Id.describe("The item's id."),
    task_id: Id.describe("Its task."),
    input: ItemInput.describe("A text, an object of columns, or chat turns."),
    expected: z.string().nullable().describe("The right answer; JSON text for a structured task."),
    also_accepted: z.array(z.string()).describe("Other answers that are right too."),
    output: z.string().nullable().describe("What the user's own application answered."),
    checks: z.array(ItemCheck).describe("Checks that apply to this item alone."),
    metadata: JsonObject.describe(
      "Kept with the item. A model sees only what a rubric names, and `tools`, `user_turns` and `user_goal`.",
    ),
    tags: z.array(z.string()).describe("Its tags."),
    group: z
      .string()
      .nullable()
      .describe("What it shares with others that are split and counted with it; null for none."),
    split: Split.describe("Its split."),
    synthetic: z.boolean().describe("Whether a model wrote it. Until it is confirmed, it is model-labelled too."),
    confirmed: z.boolean().describe("Whether a person has checked it and its expected output, as they are now."),
    revision: z
      .number()
      .int()
      .describe("Raised whenever its input, right answers, logged output, checks or metadata change."),
  })
  .meta({ id: "Item" });
export type Item = z.infer<typeof Item>;

/** The expected output, and then the others that are right too. Empty without an expected output. */
export const acceptedAnswers = (item: { expected: string | null; also_accepted?: string[] }): string[] =>
  item.expected === null ? [] : [...new Set([item.expected, ...(item.also_accepted ?? [])])];

export const TagCount = z
  .object({
    tag: z.string().describe("The tag."),
    count: z.number().int().describe("How many items have it; for agents, outside test."),
  })
  .meta({ id: "TagCount" });
export type TagCount = z.infer<typeof TagCount>;

export const Upload = z
  .object({
    id: Id.describe("The upload's id."),
    name: z.string().describe("The file's name."),
    size: z.number().int().describe("Its size in bytes."),
    sha256: z.string().describe("The hash of its bytes."),
    created_at: Timestamp,
  })
  .meta({ id: "Upload" });
export type Upload = z.infer<typeof Upload>;
