import { chunksOf } from "../../core/chunks.ts";
import { notFound } from "../../core/errors.ts";
import type { Split } from "../../core/schemas.ts";
import type { Proportions } from "../../core/workspace/tasks.ts";
import type { Caller } from "../../operations/caller.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import type { Store } from "../../storage/store.ts";
import { splitAt } from "../split.ts";
import { clusteredItems } from "./clusters.ts";
import { setProportions } from "./datasets.ts";
import { getMany, type Links, type Relative, relativesOf } from "./read.ts";
import type { StoredItem } from "./rows.ts";
import { type ItemSearch, search } from "./search.ts";
import { type Changes, openTraceInTest, type Rewrite, retag, rewrite } from "./write.ts";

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

  /** The selected items, and all that are linked to them directly or through others. */
  async function* clustersOf(selection: Selection, caller: Caller): AsyncGenerator<Relative[]> {
    const [followedCopies, followedGroups] = [new Set<string>(), new Set<string | null>([null])];
    for await (const items of selected(selection, caller)) {
      for (let reached: Links[] = items; reached.length > 0; ) {
        const links = reached.map(({ copy_hash, group }) => ({
          copy_hash: followedCopies.has(copy_hash) ? undefined : copy_hash,
          group: followedGroups.has(group) ? null : group,
        }));
        for (const { copy_hash, group } of reached) {
          followedCopies.add(copy_hash);
          followedGroups.add(group);
        }
        const relatives = await relativesOf(store.db, selection.task_id, links);
        yield relatives;
        reached = relatives;
      }
    }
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

    confirm: (selection: Selection, confirmed: boolean, caller: Caller): Promise<Changes> =>
      applyToAll(selection, caller, (item) => (item.confirmed === confirmed ? item : { ...item, confirmed })),

    remove: (selection: Selection, caller: Caller): Promise<Changes> => applyToAll(selection, caller, () => null),

    /** The rest of each item's cluster moves along. */
    async move(selection: Selection, split: Split, caller: Caller): Promise<Changes> {
      // Found first, so that a move which is refused has moved nothing.
      for await (const relatives of split === "test" ? clustersOf(selection, caller) : []) {
        const open = relatives.find(({ origin }) => origin === "open_trace");
        if (open) throw openTraceInTest(open.id);
      }
      const total = { changed: 0, intoTest: 0 };
      for await (const relatives of clustersOf(selection, caller)) {
        const ids = relatives.filter((relative) => relative.split !== split).map(({ id }) => id);
        await apply(total, selection.task_id, ids, caller, (item) => inSplit(item, split));
      }
      return total;
    },

    /** Each cluster goes where its first item is dealt, but never to test if agents could read one of its traces. */
    async resplit(task_id: string, proportions: Proportions, caller: Caller): Promise<Changes> {
      await store.write((tx) => setProportions(tx, task_id, proportions));
      const open = new Set<number>();
      for await (const items of clusteredItems(store.db, task_id)) {
        for (const { cluster, origin } of items) if (origin === "open_trace") open.add(cluster);
      }
      const dealt = new Map<number, Split>();
      const total = { changed: 0, intoTest: 0 };
      for await (const items of clusteredItems(store.db, task_id)) {
        const moves = new Map<string, Split>();
        for (const { id, cluster, bucket, split } of items) {
          const own = splitAt(bucket, proportions);
          const to = dealt.get(cluster) ?? (own === "test" && open.has(cluster) ? "train" : own);
          dealt.set(cluster, to);
          if (to !== split) moves.set(id, to);
        }
        await apply(total, task_id, [...moves.keys()], caller, (item) =>
          inSplit(item, moves.get(item.id) ?? item.split),
        );
      }
      return total;
    },
  };
}

const inSplit = (item: StoredItem, split: Split): StoredItem => (item.split === split ? item : { ...item, split });
