import { type Selectable, sql } from "kysely";
import { chunksOf } from "../../core/chunks.ts";
import { forbidden, notFound } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import type { Split } from "../../core/schemas.ts";
import { type RatedScore, type Rater, type Rating, raterIdOf, scoresOf } from "../../core/workspace/ratings.ts";
import { type Caller, personIdOf, SYSTEM } from "../../operations/caller.ts";
import { listPeople } from "../../people/people.ts";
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
  /** Absent for the first owner. */
  rater?: Rater;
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

function toRating({ id, item_id, output, rater_id, rater_name, scores, note, updated_at }: RatingRow): Rating {
  const values = fromJson(scores);
  const rater = rater_name === null ? undefined : { id: rater_id, name: fromJson(rater_name) };
  return {
    id,
    item_id,
    output: fromJson(output),
    rater,
    values,
    scores: scoresOf(values),
    note: fromJson(note),
    updated_at,
  };
}

const toRow = (
  item: ItemPlace,
  { output, rater, values, note = "", updated_at }: NewRating,
  now: number,
): RatingRow => ({
  id: newId("rating"),
  task_id: item.task_id,
  item_id: item.id,
  position: item.position,
  output_hash: fingerprintOf(output),
  rater_id: raterIdOf({ rater }),
  rater_name: rater ? toJson(rater.name) : null,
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
      on.columns(["item_id", "output_hash", "rater_id"]).doUpdateSet(({ ref }) => ({
        rater_name: ref("excluded.rater_name"),
        scores: ref("excluded.scores"),
        note: ref("excluded.note"),
        updated_at: ref("excluded.updated_at"),
      })),
    );

/** A rater's rating of an output, if they have one. No other transaction can rate the item until this one ends. */
export async function lock(
  tx: Tx,
  item: StoredItem,
  wanted: Pick<NewRating, "output" | "rater">,
): Promise<Rating | undefined> {
  await tx
    .updateTable("items")
    .set(({ ref }) => ({ revision: ref("revision") }))
    .where("id", "=", item.id)
    .execute();
  return (await ofItems(tx, [item])).find(
    (rating) => rating.output === wanted.output && raterIdOf(rating) === raterIdOf(wanted),
  );
}

/** Replaces the rater's earlier rating of the output. */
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
  const distinct = new Map(rows.map((row) => [row.item_id + row.output_hash + row.rater_id, row]));
  if (distinct.size > 0) await upsert(tx, [...distinct.values()]).execute();
}

/** For new items. Of two ratings of one output by one rater, the first is kept. */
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

/** Only an owner removes another person's own word. */
export async function remove(tx: Tx, id: string, caller: Caller): Promise<void> {
  const removed = await tx.deleteFrom("ratings").where("id", "=", id).returning("rater_id").executeTakeFirst();
  if (!removed) throw notFound("rating", id);
  if (caller.rights.role === "owner" || removed.rater_id === personIdOf(caller)) return;
  const author = (await listPeople(tx)).find((person) => person.id === removed.rater_id);
  if (author) throw forbidden(`This is ${author.name}'s rating, which only they or an owner can delete.`);
}

/** The ratings of items that the caller has been allowed to see. */
export async function ofItems(db: Db, items: Array<{ id: string }>): Promise<Rating[]> {
  const rows: RatingRow[] = [];
  for (const chunk of chunksOf(items.map(({ id }) => id))) {
    const ratings = db.selectFrom("ratings").selectAll().where("item_id", "in", chunk);
    for (const row of await ratings.orderBy("output_hash").orderBy("rater_id").execute()) rows.push(row);
  }
  return rows.map(toRating);
}

/** A task's ratings in the order of their items. Those of one output follow each other. */
export async function* pages(db: Db, taskId: string, splits?: Split[]): AsyncGenerator<RatedOutput[]> {
  const ratings = db
    .selectFrom("ratings")
    .selectAll()
    .where("task_id", "=", taskId)
    .orderBy("position")
    .orderBy("output_hash")
    .orderBy("rater_id");
  const read = (last: RatingRow | undefined, limit: number): Promise<RatingRow[]> =>
    ratings
      .where(
        sql<boolean>`(position, output_hash, rater_id) > (${last?.position ?? 0}, ${last?.output_hash ?? ""}, ${last?.rater_id ?? ""})`,
      )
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
