import { LRUCache } from "lru-cache";
import { z } from "zod";
import { invalid } from "../../core/errors.ts";
import { plural } from "../../core/format.ts";
import { Id } from "../../core/ids.ts";
import { Split } from "../../core/schemas.ts";
import { Tags } from "../../core/workspace/items.ts";
import { Proportions, SplitCounts, SplitOverlap } from "../../core/workspace/tasks.ts";
import { defineOperation, type Operations, type ReadContext } from "../../operations/define.ts";
import type { Db } from "../../storage/store.ts";
import type { Workspace } from "../index.ts";
import type { Selection } from "../items/bulk.ts";
import { splitOverlap } from "../items/clusters.ts";
import type { Changes } from "../items/write.ts";
import { ItemConditions, searchFor } from "./item-filter.ts";

const task_id = Id.describe("The task's id.");

const Chosen = z.object({
  task_id,
  ids: z.array(Id).min(1).max(1000).optional().describe("The items."),
  filter: ItemConditions.optional().describe("Instead of ids: the items that match. An empty filter matches all."),
});

const Changed = z
  .object({
    changed: z.number().int().describe("How many items were changed."),
    counts: SplitCounts.describe("The task's items afterwards."),
    warning: z.string().nullable().describe("Set where items that were open to agents are now in test."),
  })
  .meta({ id: "ItemsChanged" });

const seenWarning = (count: number): string =>
  `${plural(count, "item")} went from train or val to test. A prompt that was written or chosen with them in view will score too well there, so confirm its gain on new items.`;

/** Throws if an agent may not add or remove one of these tags. */
export type CheckAgentTags = (db: Db, taskId: string, tags: string[]) => Promise<void>;

export function bulkOperations(
  { tasks, datasets, items: { bulk } }: Workspace,
  checkAgentTags: CheckAgentTags,
): Operations {
  const overlaps = new LRUCache<string, SplitOverlap>({ max: 100 });

  async function change(
    { task_id, ids, filter }: z.infer<typeof Chosen>,
    { db, caller }: ReadContext,
    apply: (selection: Selection) => Promise<Changes>,
  ): Promise<z.infer<typeof Changed>> {
    await tasks.get(db, task_id);
    if ((ids === undefined) === (filter === undefined)) throw invalid("Give either ids or filter.");
    const { changed, intoTest } = await apply({ ...searchFor(task_id, filter ?? {}, caller), ids });
    const { counts } = await datasets.describe(db, task_id, caller);
    return { changed, counts, warning: intoTest > 0 ? seenWarning(intoTest) : null };
  }

  return {
    tag_items: defineOperation({
      route: "POST /api/items/tag",
      summary: "Add tags to, or remove tags from, some of a task's items.",
      role: "member",
      agent: "allow",
      effect: "staged",
      input: Chosen.extend({
        add: Tags.default([]).describe("Tags to add."),
        remove: Tags.default([]).describe("Tags to remove."),
      }),
      output: Changed,
      async run({ add, remove, ...chosen }, context) {
        const { db, caller } = context;
        if (!caller.rights.restrictedOperations) await checkAgentTags(db, chosen.task_id, [...add, ...remove]);
        return change(chosen, context, (items) => bulk.tag(items, add, remove, caller));
      },
    }),

    confirm_items: defineOperation({
      route: "POST /api/items/confirm",
      summary: "Record that a person has checked items and their expected outputs.",
      role: "member",
      agent: "deny",
      effect: "staged",
      input: Chosen.extend({ confirmed: z.boolean().default(true).describe("False takes it back.") }),
      output: Changed,
      run: ({ confirmed, ...chosen }, context) =>
        change(chosen, context, (items) => bulk.confirm(items, confirmed, context.caller)),
    }),

    move_items: defineOperation({
      route: "POST /api/items/move",
      summary: "Move items to another split. Their near copies and groups move along.",
      role: "member",
      agent: "deny",
      effect: "staged",
      input: Chosen.extend({ to: Split.describe("The split to move them to.") }),
      output: Changed,
      run: ({ to, ...chosen }, context) => change(chosen, context, (items) => bulk.move(items, to, context.caller)),
    }),

    resplit_items: defineOperation({
      route: "POST /api/items/resplit",
      summary:
        "Split all of a task's items again, keeping near copies and groups together. It undoes moves and given splits.",
      role: "member",
      agent: "deny",
      effect: "staged",
      input: z.object({ task_id, proportions: Proportions.describe("The percentages, also for later items.") }),
      output: Changed,
      run: ({ task_id, proportions }, context) =>
        change({ task_id, filter: {} }, context, () => bulk.resplit(task_id, proportions, context.caller)),
    }),

    get_split_overlap: defineOperation({
      route: "GET /api/split_overlap",
      summary:
        "Count a task's items whose near copies or group lie in another split. resplit_items brings them together.",
      role: "member",
      agent: "deny",
      effect: "read",
      input: z.object({ task_id }),
      output: SplitOverlap,
      async run({ task_id }, { db }) {
        await tasks.get(db, task_id);
        const key = `${task_id} ${(await datasets.state(db, task_id)).version}`;
        const overlap = overlaps.get(key) ?? (await splitOverlap(db, task_id));
        overlaps.set(key, overlap);
        return overlap;
      },
    }),

    delete_items: defineOperation({
      route: "POST /api/items/delete",
      summary: "Delete items, with their ratings and results.",
      role: "member",
      agent: "deny",
      effect: "staged",
      input: Chosen,
      output: Changed,
      run: (chosen, context) => change(chosen, context, (items) => bulk.remove(items, context.caller)),
    }),
  };
}
