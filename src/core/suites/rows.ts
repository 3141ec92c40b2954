import { z } from "zod";
import { JsonObject } from "../json.ts";
import { ItemCheck } from "../judges/checks/index.ts";
import { Split } from "../schemas.ts";
import { AlsoAccepted, ItemInput, MAX_GROUP_LENGTH, Tags } from "../workspace/items.ts";

/** A row that is written in the suite itself. */
export const SuiteRow = z
  .strictObject({
    id: z
      .union([z.string().min(1).max(200), z.number()])
      .optional()
      .describe("Names the row, so that it stays the same item however it is edited."),
    input: ItemInput.describe("A text, an object of columns, or chat turns."),
    expected: z
      .union([z.string(), z.number(), z.boolean(), JsonObject, z.array(z.unknown())])
      .optional()
      .describe("The right answer. Anything but a text is compared as its JSON."),
    also_accepted: AlsoAccepted.optional(),
    output: z.string().optional().describe("What your application answered, for a `logged` target."),
    checks: z.array(ItemCheck).max(100).optional().describe("Checks of this row alone, run by `item_checks`."),
    metadata: JsonObject.optional().describe("Shown to scorers, and to a rubric that names it."),
    tags: Tags.optional().describe("Its tags."),
    group: z.string().min(1).max(MAX_GROUP_LENGTH).optional().describe("Rows of a group share a split and count once."),
    split: Split.optional().describe("By default chosen from its input."),
  })
  .meta({ id: "SuiteRow" });
export type SuiteRow = z.infer<typeof SuiteRow>;
