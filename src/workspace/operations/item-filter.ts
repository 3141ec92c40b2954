import { z } from "zod";
import { Id } from "../../core/ids.ts";
import { Name, Split } from "../../core/schemas.ts";
import type { Caller } from "../../operations/caller.ts";
import { visibleSplits } from "../../operations/seal.ts";
import type { ItemSearch } from "../items/search.ts";

/** How operations name some of a task's items. */
export const ItemConditions = z
  .strictObject({
    split: Split.optional().describe("Only this split."),
    tag: Name.optional().describe("Only items with this tag."),
    search: z.string().max(1000).optional().describe("Text in the input, the outputs or metadata, in any case."),
    rated: z.boolean().optional().describe("Only items with a human rating, or only those without."),
    rater_id: Id.optional().describe("With `rated`: only this rater's ratings count."),
    has_output: z.boolean().optional().describe("Only items with a logged output, or only those without."),
    model_labelled: z.boolean().optional().describe("Only synthetic items that nobody has confirmed, or only others."),
    except_ids: z.array(Id).max(1000).optional().describe("Items to leave out."),
  })
  .meta({ id: "ItemConditions" });
export type ItemConditions = z.infer<typeof ItemConditions>;

export const searchFor = (task_id: string, { split, ...conditions }: ItemConditions, caller: Caller): ItemSearch => ({
  ...conditions,
  task_id,
  splits: visibleSplits(caller, split),
});
