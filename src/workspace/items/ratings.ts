import { type Selectable, sql } from "kysely";
import { chunksOf } from "../../core/chunks.ts";
import { notFound } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import type { Split } from "../../core/schemas.ts";
import type { Rating, RatingScores } from "../../core/workspace/items.ts";
import { PERSON } from "../../operations/caller.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";
import { fingerprintOf } from "../hash.ts";
import { readPages } from "../read-pages.ts";
import { getMany } from "./read.ts";
import type { StoredItem } from "./rows.ts";

type RatingRow = Selectable<Tables["ratings"]>;

export interface NewRating {
  output: string;
  scores: RatingScores;
  note?: string;
}

export interface RatedOutput {
  item: StoredItem;
  rating: Rating;
}

const toRating = ({ id, item_id, output, scores, note, updated_at }: RatingRow): Rating => ({
  id,
  item_id,
  output: fromJson(output),
  scores: fromJson(scores),
  note: fromJson(note),
  updated_at,
});

const toRow = (item: StoredItem, { output, scores, note = "" }: NewRating, now: number): RatingRow => ({
  id: newId("rating"),
  task_id: item.task_id,
  item_id: item.id,
  position: item.position,
  output_hash: fingerprintOf(output),
  output: toJson(output),
  scores: toJson(scores),
  note: toJson(note),
  updated_at: now,
});

/** Replaces the rating that the item and output had. */
export async function put(tx: Tx, item: StoredItem, rating: NewRating, now: number): Promise<Rating> {
  const row = toRow(item, rating, now);
  const stored = await tx
    .insertInto("ratings")
    .values(row)
    .onConflict((on) =>
      on.columns(["item_id", "output_hash"]).doUpdateSet({ scores: row.scores, note: row.note, updated_at: now }),
    )
    .returningAll()
    .executeTakeFirstOrThrow();
  return toRating(stored);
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
      PERSON,
    );
    const items = new Map(found.filter(({ split }) => splits?.includes(split) ?? true).map((item) => [item.id, item]));
    yield rows.flatMap((row) => {
      const item = items.get(row.item_id);
      return item ? { item, rating: toRating(row) } : [];
    });
  }
}

export async function count(db: Db, taskId: string, splits?: Split[]): Promise<number> {
  let total = 0;
  for await (const page of pages(db, taskId, splits)) total += page.length;
  return total;
}
