import { z } from "zod";
import { Id } from "../../core/ids.ts";
import { numberIn } from "../../core/paging.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import type { Workspace } from "../index.ts";
import { needsScan } from "../items/search.ts";
import { ItemConditions, searchFor } from "./item-filter.ts";

export const itemCountOperations = ({ tasks, items }: Workspace): Operations => ({
  count_items: defineOperation({
    route: "POST /api/items/count",
    summary: "Count the items that `list_items` would list. Agents count train and val only.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({
      task_id: Id.describe("The task's id."),
      ...ItemConditions.shape,
      before: Id.optional().describe("A cursor of `list_items`: count only the items before its page."),
    }),
    output: z.object({ count: z.number().int().describe("How many match.") }),
    async run({ task_id, before, ...conditions }, { db, caller, signal }) {
      await tasks.get(db, task_id);
      const filter = searchFor(task_id, conditions, caller);
      if (before === undefined && !needsScan(filter)) return { count: await items.count(db, filter) };
      const lastPosition = numberIn(before) ?? Infinity;
      let count = 0;
      for await (const page of items.search(db, filter)) {
        signal.throwIfAborted();
        count += page.filter(({ position }) => position <= lastPosition).length;
        if (page.some(({ position }) => position >= lastPosition)) break;
      }
      return { count };
    },
  }),
});
