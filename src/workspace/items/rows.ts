import type { Selectable } from "kysely";
import type { Item } from "../../core/workspace/items.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import type { Tx } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";

export type ItemRow = Selectable<Tables["items"]>;
export type StoredItem = Item & Pick<ItemRow, "batch_id" | "position" | "input_hash" | "bucket">;

export const toItem = (row: ItemRow): StoredItem => ({
  ...row,
  input: fromJson(row.input),
  expected: row.expected === null ? null : fromJson(row.expected),
  output: row.output === null ? null : fromJson(row.output),
  checks: fromJson(row.checks),
  metadata: fromJson(row.metadata),
  tags: fromJson(row.tags),
});

export const toRow = (item: StoredItem): ItemRow => ({
  ...item,
  input: toJson(item.input),
  expected: item.expected === null ? null : toJson(item.expected),
  output: item.output === null ? null : toJson(item.output),
  checks: toJson(item.checks),
  metadata: toJson(item.metadata),
  tags: toJson(item.tags),
});

/** Keeps a statement well under both databases' limits on parameters. */
const ROWS_PER_STATEMENT = 500;

export function* chunksOf<T>(rows: T[], size: number = ROWS_PER_STATEMENT): Generator<T[]> {
  for (let from = 0; from < rows.length; from += size) yield rows.slice(from, from + size);
}

export async function indexTags(tx: Tx, items: StoredItem[]): Promise<void> {
  const rows = items.flatMap(({ id, task_id, position, tags }) =>
    tags.map((tag) => ({ task_id, tag: toJson(tag), position, item_id: id })),
  );
  for (const chunk of chunksOf(rows)) await tx.insertInto("item_tags").values(chunk).execute();
}
