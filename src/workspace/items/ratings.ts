import { type Selectable, sql } from "kysely";
import { chunksOf } from "../../core/chunks.ts";
import { notFound } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import type { Split } from "../../core/schemas.ts";
import { type RatedScore, type Rating, scoresOf } from "../../core/workspace/ratings.ts";
import { SYSTEM } from "../../operations/caller.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";
import { fingerprintOf } from "../hash.ts";
import { readPages } from "../read-pages.ts";
import { getMany, published } from "./read.ts";
import type { StoredItem } from "./rows.ts";

type RatingRow = Selectable<Tables["ratings"]>;

export interface NewRating {
  output: string;
  values: RatedScore[];
  note?: string;
  /** By default now. */
  updated_at?: number;
}

export type ItemPlace = Pick<StoredItem, "id" | "task_id" | "position">;

export interface RatedOutput {
  item: StoredItem;
  rating: Rating;
}

function toRating({ id, item_id, output, scores, note, updated_at }: RatingRow): Rating {
  const values = fromJson(scores);
  return { id, item_id, output: fromJson(output), values, scores: scoresOf(values), note: fromJson(note), updated_at };
}

const toRow = (item: ItemPlace, { output, values, note = "", updated_at }: NewRating, now: number): RatingRow => ({
  id: newId("rating"),
  task_id: item.task_id,
  item_id: item.id,
  position: item.position,
  output_hash: fingerprintOf(output),
  output: toJson(output),
  scores: toJson(values),
  note: toJson(note),
  updated_at: updated_at ?? now,
});

const upsert = (tx: Tx, rows: RatingRow[]) =>
  tx
    .insertInto("ratings")
    .values(rows)
    .onConflict((on) =>
      on.columns(["item_id", "output_hash"]).doUpdateSet(({ ref }) => ({
        scores: ref("excluded.scores"),
        note: ref("excluded.note"),
        updated_at: ref("excluded.updated_at"),
      })),
    );

/** The rating of an output, if it has one. No other transaction can rate the item until this one ends. */
export async function lock(tx: Tx, item: StoredItem, output: string): Promise<Rating | undefined> {
  await tx
    .updateTable("items")
    .set(({ ref }) => ({ revision: ref("revision") }))
    .where("id", "=", item.id)
    .execute();
  return (await ofItems(tx, [item])).find((rating) => rating.output === output);
}

/** Replaces the rating that the item and output had. */
export async function put(tx: Tx, item: StoredItem, rating: NewRating, now: number): Promise<Rating> {
  return toRating(
    await upsert(tx, [toRow(item, rating, now)])
      .returningAll()
      .executeTakeFirstOrThrow(),
  );
}

/** As `put`, for a chunk of ratings. Items that are gone are passed over. */
export async function putMany(
  tx: Tx,
  rated: Array<{ item: ItemPlace; rating: NewRating }>,
  now: number,
): Promise<void> {
  if (rated.length === 0) return;
  const ids = rated.map(({ item }) => item.id);
  const living = new Set((await published(tx).select("id").where("id", "in", ids).execute()).map(({ id }) => id));
  const rows = rated.flatMap(({ item, rating }) => (living.has(item.id) ? toRow(item, rating, now) : []));
  // Postgres refuses to change one row twice in a statement.
  const distinct = new Map(rows.map((row) => [row.item_id + row.output_hash, row]));
  if (distinct.size > 0) await upsert(tx, [...distinct.values()]).execute();
}

/** For new items. Of two ratings of one output, the first is kept. */
export async function insert(
  tx: Tx,
  rated: Array<{ item: StoredItem; rating: NewRating }>,
  now: number,
): Promise<void> {
  for (const chunk of chunksOf(rated.map(({ item, rating }) => toRow(item, rating, now)))) {
    await tx
      .insertInto("ratings")
      .values(chunk)
      .onConflict((on) => on.doNothing())
      .execute();
  }
}

export async function remove(tx: Tx, id: string): Promise<void> {
  const removed = await tx.deleteFrom("ratings").where("id", "=", id).returning("id").executeTakeFirst();
  if (!removed) throw notFound("rating", id);
}

/** The ratings of items that the caller has been allowed to see. */
export async function ofItems(db: Db, items: Array<{ id: string }>): Promise<Rating[]> {
  const rows: RatingRow[] = [];
  for (const chunk of chunksOf(items.map(({ id }) => id))) {
    rows.push(
      ...(await db.selectFrom("ratings").selectAll().where("item_id", "in", chunk).orderBy("output_hash").execute()),
    );
  }
  return rows.map(toRating);
}

/** A task's rated outputs, in the order of their items. */
export async function* pages(db: Db, taskId: string, splits?: Split[]): AsyncGenerator<RatedOutput[]> {
  const ratings = db
    .selectFrom("ratings")
    .selectAll()
    .where("task_id", "=", taskId)
    .orderBy("position")
    .orderBy("output_hash");
  const read = (last: RatingRow | undefined, limit: number): Promise<RatingRow[]> =>
    ratings
      .where(sql<boolean>`(position, output_hash) > (${last?.position ?? 0}, ${last?.output_hash ?? ""})`)
      .limit(limit)
      .execute();
  for await (const rows of readPages(read)) {
    const found = await getMany(
      db,
      rows.map(({ item_id }) => item_id),
      SYSTEM,
    );
    const items = new Map(found.filter(({ split }) => splits?.includes(split) ?? true).map((item) => [item.id, item]));
    yield rows.flatMap((row) => {
      const item = items.get(row.item_id);
      return item ? { item, rating: toRating(row) } : [];
    });
  }
}
