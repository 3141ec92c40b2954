import { sql } from "kysely";
import { chunksOf } from "../../core/chunks.ts";
import { notFound } from "../../core/errors.ts";
import { Split } from "../../core/schemas.ts";
import type { Viewer } from "../../operations/caller.ts";
import { visibleSplits } from "../../operations/seal.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";
import { readPages } from "../read-pages.ts";
import { countItems } from "./datasets.ts";
import { type ItemRow, type StoredItem, toItem } from "./rows.ts";

export interface ItemFilter {
  task_id: string;
  /** By default all. On behalf of a caller, pass `visibleSplits`. */
  splits?: Split[];
  tag?: string;
}

export interface PageOptions {
  /** A position to start after. */
  after?: number;
  /** One of several disjoint parts. Equal inputs are in the same part. */
  slice?: { index: number; of: number };
  /** Makes the pages after the first smaller than usual. */
  mostRows?: number;
}

/** A task's published items, with no columns selected yet. Page it by `items.position`. */
export function query(db: Db, { task_id, splits = Split.options, tag }: ItemFilter) {
  const unpublished = db
    .selectFrom("item_batches")
    .select("item_batches.id")
    .where("item_batches.task_id", "=", task_id)
    .where("item_batches.state", "in", ["staged", "discarded"]);
  let items = db
    .selectFrom("items")
    .where("items.task_id", "=", task_id)
    // This keeps a read from wading through an import that is still being staged.
    .where(
      "items.position",
      "<=",
      db.selectFrom("datasets").select("last_position").where("datasets.task_id", "=", task_id),
    )
    .where("items.batch_id", "not in", unpublished);
  // Two splits are named by the one left out, so that the index in order of position is used.
  if (splits.length === 1) items = items.where("items.split", "in", splits);
  else for (const split of Split.options) if (!splits.includes(split)) items = items.where("items.split", "<>", split);
  if (tag === undefined) return items;
  const tagged = taggedIn(db, task_id, tag).where(sql<boolean>`item_tags.position = items.position`);
  return items.where((eb) => eb.exists(tagged));
}

const taggedIn = (db: Db, taskId: string, tag: string) =>
  db
    .selectFrom("item_tags")
    .select("item_tags.position")
    .where("item_tags.task_id", "=", taskId)
    .where("item_tags.tag", "=", toJson(tag));

/** The items in order, in pages between which other work runs. */
export async function* pages(db: Db, filter: ItemFilter, options: PageOptions = {}): AsyncGenerator<StoredItem[]> {
  for await (const rows of rowPages(db, filter, options)) yield rows.map(toItem);
}

export async function* rowPages(
  db: Db,
  filter: ItemFilter,
  { after = 0, slice, mostRows }: PageOptions,
): AsyncGenerator<ItemRow[]> {
  const inSlice = slice && slice.of > 1 && sql<boolean>`items.bucket % ${sql.lit(slice.of)} = ${sql.lit(slice.index)}`;
  const items = (inSlice ? query(db, filter).where(inSlice) : query(db, filter)).selectAll().orderBy("items.position");
  const readAfter = (from: typeof items, start: number) =>
    readPages<ItemRow>(
      (last, limit) =>
        from
          .where("items.position", ">", last?.position ?? start)
          .limit(limit)
          .execute(),
      mostRows,
    );
  if (filter.tag === undefined) return yield* readAfter(items, after);

  // A rare tag would make one read walk the whole task, so the tags' index says where to look.
  const tagged = taggedIn(db, filter.task_id, filter.tag).orderBy("position");
  const readTagged = (last: { position: number } | undefined, limit: number) =>
    tagged
      .where("position", ">", last?.position ?? after)
      .limit(limit)
      .execute();
  for await (const rows of readPages(readTagged, mostRows)) {
    yield* readAfter(
      items.where(
        "items.position",
        "in",
        rows.map(({ position }) => position),
      ),
      0,
    );
  }
}

/** Read from the kept counts. */
export const count = (db: Db, { task_id, splits = Split.options, tag }: ItemFilter): Promise<number> =>
  countItems(db, task_id, splits, tag);

/** Those of the items that exist and that the caller may see, in no order. */
export async function getMany(db: Db, ids: string[], viewer: Viewer): Promise<StoredItem[]> {
  const splits = visibleSplits(viewer);
  const rows: ItemRow[] = [];
  for (const chunk of chunksOf([...new Set(ids)]))
    rows.push(...(await published(db).selectAll().where("id", "in", chunk).execute()));
  return rows.filter(({ split }) => splits.includes(split)).map(toItem);
}

/** To an agent, a test item is one that doesn't exist. */
export async function get(db: Db, id: string, viewer: Viewer): Promise<StoredItem> {
  const [item] = await getMany(db, [id], viewer);
  if (!item) throw notFound("item", id);
  return item;
}

/** What ties an item to others of its cluster. */
export interface Links {
  copy_hash: string;
  group: string | null;
}

export type Relative = Links & Pick<ItemRow, "id" | "position" | "split" | "bucket" | "origin">;

/** The task's items that are a near copy of one of these, or in its group. The oldest first. */
export async function relativesOf(db: Db, taskId: string, items: Array<Partial<Links>>): Promise<Relative[]> {
  const wanted = {
    copy_hash: items.flatMap(({ copy_hash }) => copy_hash ?? []),
    group: items.flatMap(({ group }) => (group ? toJson(group) : [])),
  };
  const relatives = new Map<string, Relative>();
  for (const column of ["copy_hash", "group"] as const) {
    for (const chunk of chunksOf([...new Set(wanted[column])])) {
      // Given the task as a condition, SQLite would walk all of its items instead.
      const rows = await published(db)
        .select(["id", "task_id", "position", "copy_hash", "group", "split", "bucket", "origin"])
        .where(column, "in", chunk)
        .execute();
      for (const { task_id, group, ...row } of rows) {
        if (task_id === taskId) relatives.set(row.id, { ...row, group: group && fromJson(group) });
      }
    }
  }
  return [...relatives.values()].sort((a, b) => a.position - b.position);
}

/** The published items of every task. */
export const published = (db: Db) =>
  db
    .selectFrom("items")
    .where((eb) =>
      eb(
        eb.selectFrom("item_batches").select("state").whereRef("item_batches.id", "=", "items.batch_id"),
        "=",
        "published",
      ),
    );
