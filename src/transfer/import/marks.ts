import { setImmediate } from "node:timers/promises";
import { chunksOf } from "../../core/chunks.ts";
import { scoresOf } from "../../core/workspace/ratings.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import { fromJson, type Json } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { RowMark } from "../../storage/tables/transfer.ts";
import { fingerprintOf } from "../../workspace/hash.ts";
import type { NewRating } from "../../workspace/index.ts";
import { shortHash } from "../../workspace/split.ts";

const PAGES_AT_ONCE = 20;

export const numberFor = (value: unknown): number => shortHash(fingerprintOf(value));

/** Scales are no part of it, since stored marks were made without them. */
export const markOfRatings = (ratings: NewRating[] = []): number =>
  ratings.length > 0
    ? numberFor(ratings.map(({ values, note, rater }) => [scoresOf(values), note ?? "", ...(rater ? [rater.id] : [])]))
    : 0;

/** Call it once a batch is published, which takes the task's turn. */
export async function storeMarks(
  tx: Tx,
  task_id: string,
  fingerprint: string,
  pages: Array<Json<RowMark[]>>,
): Promise<void> {
  const { last } = await tx
    .selectFrom("imported_rows")
    .select(({ fn }) => fn.max<number | null>("page").as("last"))
    .where("task_id", "=", task_id)
    .executeTakeFirstOrThrow();
  const rows = pages.map((marks, at) => ({ task_id, page: (last ?? 0) + 1 + at, fingerprint, marks }));
  for await (const chunk of yieldBetween(chunksOf(rows, PAGES_AT_ONCE))) {
    await tx.insertInto("imported_rows").values(chunk).execute();
  }
}

/** The oldest first. */
export async function* markPages(db: Db, taskId: string): AsyncGenerator<{ marks: RowMark[]; hasBatch: boolean }> {
  const batches = await db
    .selectFrom("item_batches")
    .select("fingerprint")
    .where("task_id", "=", taskId)
    .where("state", "=", "published")
    .execute();
  const living = new Set(batches.map(({ fingerprint }) => fingerprint));
  const pages = db.selectFrom("imported_rows").selectAll().where("task_id", "=", taskId).orderBy("page");
  for (let after = 0; ; after += PAGES_AT_ONCE) {
    const rows = await pages.where("page", ">", after).limit(PAGES_AT_ONCE).execute();
    if (rows.length === 0) return;
    for (const { marks, fingerprint } of rows) yield { marks: fromJson(marks), hasBatch: living.has(fingerprint) };
    await setImmediate();
  }
}
