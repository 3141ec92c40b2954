import { z } from "zod";
import { Id } from "../ids.ts";
import { pageOf } from "../paging.ts";
import { Item } from "../workspace/items.ts";

export const SuspectItem = Item.pick({ input: true, also_accepted: true, split: true, revision: true, synthetic: true })
  .extend({
    item_id: Id.describe("The item."),
    expected: z.string().describe("Its expected output."),
    answer: z.string().describe("What every run config answered instead."),
    run_configs: z.number().int().describe("How many run configs have a result for it."),
    models: z.number().int().describe("How many different models or apps those use."),
  })
  .meta({ id: "SuspectItem" });
export type SuspectItem = z.infer<typeof SuspectItem>;

export const WrongLabels = pageOf(SuspectItem).extend({
  total: z.number().int().describe("How many items are suspect."),
  compared: z
    .number()
    .int()
    .describe("The unconfirmed train and val items that two or more run configs have answered."),
});
export type WrongLabels = z.infer<typeof WrongLabels>;
