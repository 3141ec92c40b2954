import { canonicalJson, type JsonObject } from "../../core/json.ts";
import type { Item } from "../../core/workspace/items.ts";
import { api } from "../api/client.ts";

export type ItemEdit = Pick<Item, "metadata" | "tags"> & Partial<Pick<Item, "input" | "expected" | "also_accepted">>;

/** Saves what an edit changed since `opened`, so that tags and metadata that were added elsewhere meanwhile stay. */
export async function saveItem(
  opened: Item,
  { input, expected, also_accepted, metadata, tags }: ItemEdit,
): Promise<void> {
  const { id, task_id } = opened;
  const isMetadataEdited = canonicalJson(metadata) !== canonicalJson(opened.metadata);
  const merged = isMetadataEdited
    ? merge(opened.metadata, metadata, (await api.call("get_item", { id })).metadata)
    : undefined;
  await api.call("update_item", { id, input, expected, also_accepted, metadata: merged });
  const add = tags.filter((tag) => !opened.tags.includes(tag));
  const remove = opened.tags.filter((tag) => !tags.includes(tag));
  if (add.length + remove.length > 0) await api.call("tag_items", { task_id, ids: [id], add, remove });
}

function merge(base: JsonObject, edited: JsonObject, current: JsonObject): JsonObject {
  const isEdited = ([name, value]: [string, unknown]): boolean =>
    !Object.hasOwn(base, name) || canonicalJson(base[name]) !== canonicalJson(value);
  const wasRemoved = (name: string): boolean => Object.hasOwn(base, name) && !Object.hasOwn(edited, name);
  return Object.fromEntries([
    ...Object.entries(current).filter(([name]) => !wasRemoved(name)),
    ...Object.entries(edited).filter(isEdited),
  ]);
}
