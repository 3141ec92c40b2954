import { type Selectable, sql } from "kysely";
import { notFound } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import type { Split } from "../../core/schemas.ts";
import type { Rating, RatingScores } from "../../core/workspace/items.ts";
import { PERSON } from "../../operations/caller.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";
import { fingerprintOf } from "../hash.ts";
import { readPages } from "../paging.ts";
import { getMany } from "./read.ts";
import { chunksOf, type StoredItem } from "./rows.ts";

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

/** A rating replaces the one that its item and output had. */
export async function put(
  tx: Tx,
  ratings: Array<{ item: StoredItem; rating: NewRating }>,
  now: number,
): Promise<Rating[]> {
  const rows = new Map<string, RatingRow>();
  for (const { item, rating } of ratings) {
    const output_hash = fingerprintOf(rating.output);
    rows.set(item.id + output_hash, {
      id: newId("rating"),
      task_id: item.task_id,
      item_id: item.id,
      position: item.position,
      output_hash,
      output: toJson(rating.output),
      scores: toJson(rating.scores),
      note: toJson(rating.note ?? ""),
      updated_at: now,
    });
  }
  const stored: RatingRow[] = [];
  for (const chunk of chunksOf([...rows.values()])) {
    const insert = tx
      .insertInto("ratings")
      .values(chunk)
      .onConflict((on) =>
        on.columns(["item_id", "output_hash"]).doUpdateSet((eb) => ({
          scores: eb.ref("excluded.scores"),
          note: eb.ref("excluded.note"),
          updated_at: now,
        })),
      );
    stored.push(...(await insert.returningAll().execute()));
  }
  return stored.map(toRating);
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
