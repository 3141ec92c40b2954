import { chunksOf } from "../../core/chunks.ts";
import type { Caller } from "../../operations/caller.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import type { Tx } from "../../storage/store.ts";

import type { Workspace } from "../index.ts";
import type { NewItem } from "./batch.ts";
import type { StoredItem } from "./rows.ts";
import { edit, type ItemEdit, rewrite, withChanges } from "./write.ts";

const ITEMS_PER_REWRITE = 200;

/** All that a row says of its item. What it leaves out is empty. */
export const contentOf = (item: NewItem) => {
  const { input, expected = null, also_accepted = [], output = null, checks = [], metadata = {} } = item;
  return { input, expected, also_accepted, output, checks, metadata, tags: item.tags ?? [], group: item.group ?? null };
};

export interface Replacement {
  before: StoredItem;
  changes: ItemEdit;
}

/** Makes items say what their edited rows do. Each keeps its id and its ratings. */
export async function replaceItems(
  tx: Tx,
  task_id: string,
  replacements: Replacement[],
  caller: Caller,
): Promise<void> {
  const inPlace = new Map<string, ItemEdit>();
  for (const { before, changes } of replacements) {
    const { input = before.input, group = before.group } = changes;
    // Only a new input or group can tie an item to others, whose split it then has to take.
    if (JSON.stringify(input) === JSON.stringify(before.input) && group === before.group)
      inPlace.set(before.id, changes);
    else await edit(tx, before, changes, caller);
  }
  for await (const ids of yieldBetween(chunksOf([...inPlace.keys()], ITEMS_PER_REWRITE))) {
    await rewrite(tx, { task_id, ids, caller }, (item) => withChanges(item, inPlace.get(item.id) ?? {}));
  }
}

export const setAsideName = (taskName: string): string => `${taskName} (set aside)`;

/** Copies items, with their ratings, to the task that keeps people's work which a file has overwritten. */
export async function copyItems(
  workspace: Workspace,
  tx: Tx,
  toTaskId: string,
  items: StoredItem[],
  caller: Caller,
): Promise<void> {
  const ratings = await workspace.ratings.ofItems(tx, items);
  const preferences = await workspace.preferences.ofItems(tx, items);
  const copies = items.map((item) => {
    const isOwn = ({ item_id }: { item_id: string }): boolean => item_id === item.id;
    return { ...item, ratings: ratings.filter(isOwn), preferences: preferences.filter(isOwn) };
  });
  await workspace.items.add(tx, toTaskId, copies, caller);
}
