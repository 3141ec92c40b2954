import { forbidden, notFound } from "../../core/errors.ts";
import { type ReviewQueue, type ReviewSubject, titleOf } from "../../core/reviews/queues.ts";
import type { Viewer } from "../../operations/caller.ts";
import { includesTest, seesTest } from "../../operations/seal.ts";
import { fromJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";

export type QueueRow = Tables["review_queues"];

export function visibleQueues(db: Db, viewer: Viewer) {
  const all = db.selectFrom("review_queues").selectAll();
  return seesTest(viewer) ? all : all.where("sealed", "=", 0);
}

function checked(row: QueueRow | undefined, id: string, viewer: Viewer): QueueRow {
  if (!row) throw notFound("review queue", id);
  if (row.sealed && !seesTest(viewer)) {
    throw forbidden("A person drew this queue from test items. Ask for your own with create_review_queue.");
  }
  return row;
}

export const readQueue = async (db: Db, id: string, viewer: Viewer): Promise<QueueRow> =>
  checked(await db.selectFrom("review_queues").selectAll().where("id", "=", id).executeTakeFirst(), id, viewer);

/** Raters of one queue take turns, so that no entry is handed out twice and exactly one of them finishes it. */
export async function lockQueue(tx: Tx, id: string, viewer: Viewer): Promise<QueueRow> {
  const update = tx.updateTable("review_queues").set(({ ref }) => ({ size: ref("size") }));
  return checked(await update.where("id", "=", id).returningAll().executeTakeFirst(), id, viewer);
}

export const updateQueue = (tx: Tx, id: string, changes: Partial<QueueRow>): Promise<QueueRow> =>
  tx.updateTable("review_queues").set(changes).where("id", "=", id).returningAll().executeTakeFirstOrThrow();

export const drawnEntries = (db: Db, { id, size }: QueueRow) =>
  db.selectFrom("review_entries").where("queue_id", "=", id).where("number", "<=", size);

export async function toQueue(db: Db, row: QueueRow): Promise<ReviewQueue> {
  const { id, status, size, look, raters_per_item, created_at } = row;
  const subject = fromJson(row.subject);
  const entries = await drawnEntries(db, row).select("state").execute();
  const count = (wanted: string): number => entries.filter(({ state }) => state === wanted).length;
  return {
    ...subject,
    ...{ id, status, size, look, raters_per_item, created_at },
    title: titleOf(subject),
    rated: count("rated"),
    skipped: count("skipped"),
    rater_ids: fromJson(row.rater_ids),
    result: fromJson(row.result),
    author: fromJson(row.author),
  };
}

/**
 * Which look a new queue or an extension is. Every earlier one at the same pair counts, under any judge. Test is where
 * gains are claimed, so there every pair that shares a run config counts: else ten candidates would be ten first tries.
 */
export async function nextLook(db: Db, subject: ReviewSubject): Promise<number> {
  const ids = subject.run_configs.map(({ id }) => id);
  function isRelated(other: ReviewSubject): boolean {
    if (other.score.key !== subject.score.key || other.run_configs.length !== ids.length) return false;
    const shared = other.run_configs.filter(({ id }) => ids.includes(id)).length;
    if (includesTest(subject.split)) return includesTest(other.split) && shared > 0;
    return other.split === subject.split && shared === ids.length;
  }
  const earlier = db.selectFrom("review_queues").select(["subject", "rounds"]).where("task_id", "=", subject.task_id);
  const related = (await earlier.execute()).filter((row) => isRelated(fromJson(row.subject)));
  return related.reduce((looks, { rounds }) => looks + rounds, 1);
}
