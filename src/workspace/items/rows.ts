import type { Selectable } from "kysely";
import type { Item } from "../../core/workspace/items.ts";
import { bulkInserter, type Inserter } from "../../storage/bulk-insert.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import type { Tables } from "../../storage/tables/index.ts";

export type ItemRow = Selectable<Tables["items"]>;
export type StoredItem = Item &
  Pick<ItemRow, "batch_id" | "position" | "input_hash" | "copy_hash" | "row_hash" | "origin" | "bucket">;

export const toItem = (row: ItemRow): StoredItem => ({
  ...row,
  input: fromJson(row.input),
  expected: row.expected === null ? null : fromJson(row.expected),
  also_accepted: row.also_accepted === null ? [] : fromJson(row.also_accepted),
  synthetic: row.synthetic === 1,
  confirmed: row.confirmed === 1,
  output: row.output === null ? null : fromJson(row.output),
  checks: fromJson(row.checks),
  metadata: fromJson(row.metadata),
  tags: fromJson(row.tags),
  group: row.group && fromJson(row.group),
});

export const toRow = (item: StoredItem): ItemRow => ({
  ...item,
  input: toJson(item.input),
  expected: item.expected === null ? null : toJson(item.expected),
  also_accepted: item.also_accepted.length === 0 ? null : toJson(item.also_accepted),
  synthetic: item.synthetic ? 1 : 0,
  confirmed: item.confirmed ? 1 : 0,
  output: item.output === null ? null : toJson(item.output),
  checks: toJson(item.checks),
  metadata: toJson(item.metadata),
  tags: toJson(item.tags),
  group: item.group === null ? null : toJson(item.group),
});

export const itemInserter = (): Inserter<ItemRow> => bulkInserter((tx, rows) => tx.insertInto("items").values(rows));

/** Returns the function that enters items in the index of tags. */
export function tagIndexer(): Inserter<StoredItem> {
  const insert = bulkInserter<Tables["item_tags"]>((tx, rows) => tx.insertInto("item_tags").values(rows));
  return (tx, items) =>
    insert(
      tx,
      items.flatMap(({ id, task_id, position, tags }) =>
        tags.map((tag) => ({ task_id, tag: toJson(tag), position, item_id: id })),
      ),
    );
}
