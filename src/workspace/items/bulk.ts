import { chunksOf } from "../../core/chunks.ts";
import { notFound } from "../../core/errors.ts";
import type { Split } from "../../core/schemas.ts";
import type { Proportions } from "../../core/workspace/tasks.ts";
import type { Caller } from "../../operations/caller.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import type { Store } from "../../storage/store.ts";
import { splitAt } from "../split.ts";
import { setProportions } from "./datasets.ts";
import { getMany, twinsOf } from "./read.ts";
import type { StoredItem } from "./rows.ts";
import { type ItemSearch, search } from "./search.ts";
import { type Changes, type Rewrite, retag, rewrite } from "./write.ts";

const ITEMS_PER_TRANSACTION = 200;

export type Selection = ItemSearch & { ids?: string[] };

/**
 * Changes to any number of items. Each page is a transaction of its own, so that other writes go on. All are
 * idempotent: one that was cut off is finished by asking again.
 */
export function createBulkEdits(store: Store) {
  async function* selected(selection: Selection, caller: Caller): AsyncGenerator<StoredItem[]> {
    const { task_id, ids } = selection;
    if (!ids) return yield* search(store.db, selection);
    const items = (await getMany(store.db, ids, caller)).filter((item) => item.task_id === task_id);
    const found = new Set(items.map(({ id }) => id));
    const missing = ids.find((id) => !found.has(id));
    if (missing !== undefined) throw notFound("item in this task", missing);
    yield items;
  }

  /** Adds what it changes to `total`. */
  async function apply(total: Changes, task_id: string, ids: string[], caller: Caller, change: Rewrite): Promise<void> {
    for await (const chunk of yieldBetween(chunksOf(ids, ITEMS_PER_TRANSACTION))) {
      const { changed, intoTest } = await store.write((tx) => rewrite(tx, { task_id, ids: chunk, caller }, change));
      total.changed += changed;
      total.intoTest += intoTest;
    }
  }

  async function applyToAll(selection: Selection, caller: Caller, change: Rewrite): Promise<Changes> {
    const total = { changed: 0, intoTest: 0 };
    for await (const items of selected(selection, caller)) {
      const ids = items.filter((item) => change(item) !== item).map(({ id }) => id);
      await apply(total, selection.task_id, ids, caller, change);
    }
    return total;
  }

  return {
    tag: (selection: Selection, add: string[], remove: string[], caller: Caller): Promise<Changes> =>
      applyToAll(selection, caller, (item) => retag(item, add, remove)),

    remove: (selection: Selection, caller: Caller): Promise<Changes> => applyToAll(selection, caller, () => null),

    /** Items with the same input move along. */
    async move(selection: Selection, split: Split, caller: Caller): Promise<Changes> {
      // Inputs that span pages, whose items would otherwise be looked up again for each.
      const moved = new Set<string>();
      const total = { changed: 0, intoTest: 0 };
      for await (const items of selected(selection, caller)) {
        const hashes = items.filter((item) => !moved.has(item.input_hash)).map(({ input_hash }) => input_hash);
        const twins = await twinsOf(store.db, selection.task_id, hashes);
        const here = new Set(items.map(({ id }) => id));
        for (const twin of twins) if (!here.has(twin.id)) moved.add(twin.input_hash);
        const ids = twins.filter((twin) => twin.split !== split).map(({ id }) => id);
        await apply(total, selection.task_id, ids, caller, (item) => inSplit(item, split));
      }
      return total;
    },

    async resplit(task_id: string, proportions: Proportions, caller: Caller): Promise<Changes> {
      await store.write((tx) => setProportions(tx, task_id, proportions));
      return applyToAll({ task_id }, caller, (item) => inSplit(item, splitAt(item.bucket, proportions)));
    },
  };
}

const inSplit = (item: StoredItem, split: Split): StoredItem => (item.split === split ? item : { ...item, split });
