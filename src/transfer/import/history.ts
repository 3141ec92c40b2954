import { setImmediate } from "node:timers/promises";
import { chunksOf } from "../../core/chunks.ts";
import { fromJson, type Json, toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { RowMark } from "../../storage/tables/transfer.ts";
import { fingerprintOf } from "../../workspace/hash.ts";
import { shortHash } from "../../workspace/split.ts";
import { mayHaveBeenExpected } from "./mapping.ts";
import type { Plan, Planned } from "./plan.ts";
import { filledIn } from "./present.ts";

const PAGES_AT_ONCE = 20;

/** A row, and what earlier imports into the task said of it. */
export interface Recalled extends Planned {
  mark: RowMark;
  /** `cleared` if the items that it came with have all been deleted. */
  earlier: "never" | "imported" | "cleared";
  /** Whether its ratings are those that it came with last. */
  sameRatings: boolean;
}

/** The rows that a task has been given. Without them, a new row and one whose item was deleted would look alike. */
export interface History {
  /** Takes each row once, in the file's order. */
  recall(rows: Planned[]): Recalled[];
  note(rows: Recalled[]): void;
  /** Call it once the batch is published, which takes the task's turn. */
  store(tx: Tx): Promise<void>;
}

const numberFor = (value: unknown): number => shortHash(fingerprintOf(value));

/** A task that has no items starts afresh. */
export async function openHistory(db: Db, task_id: string, plan: Plan, hasItems: boolean): Promise<History> {
  const [ratingsOf, cleared] = [new Map<number, number>(), new Set<number>()];
  if (hasItems) {
    for await (const { marks, hasBatch } of pagesOf(db, task_id)) {
      for (const [key, ratings] of marks) {
        if (hasBatch) cleared.delete(key);
        else if (!ratingsOf.has(key)) cleared.add(key);
        ratingsOf.set(key, ratings);
      }
    }
  }
  const copies = new Map<number, number>();
  const pages: Array<Json<RowMark[]>> = [];

  function markOf({ item, givenSplit }: Planned): RowMark {
    const { input, expected, output, checks, metadata, ratings = [] } = item;
    const answers = mayHaveBeenExpected(plan.mapping) ? [output, expected] : [expected, output];
    const content = numberFor([input, answers, checks, filledIn(metadata), givenSplit ?? null]);
    const copy = copies.get(content) ?? 0;
    copies.set(content, copy + 1);
    return [
      content + copy,
      ratings.length > 0 ? numberFor(ratings.map(({ scores, note }) => [scores, note ?? ""])) : 0,
    ];
  }

  return {
    recall: (rows) =>
      rows.map((row) => {
        const mark = markOf(row);
        const [key, ratings] = mark;
        const earlier = !ratingsOf.has(key) ? "never" : cleared.has(key) ? "cleared" : "imported";
        return { ...row, mark, earlier, sameRatings: ratingsOf.get(key) === ratings };
      }),

    note(rows) {
      if (rows.length > 0) pages.push(toJson(rows.map(({ mark }) => mark)));
    },

    async store(tx) {
      if (!hasItems) await tx.deleteFrom("imported_rows").where("task_id", "=", task_id).execute();
      const { last } = await tx
        .selectFrom("imported_rows")
        .select(({ fn }) => fn.max<number | null>("page").as("last"))
        .where("task_id", "=", task_id)
        .executeTakeFirstOrThrow();
      const { fingerprint } = plan;
      const rows = pages.map((marks, at) => ({ task_id, page: (last ?? 0) + 1 + at, fingerprint, marks }));
      for (const chunk of chunksOf(rows, PAGES_AT_ONCE)) {
        await tx.insertInto("imported_rows").values(chunk).execute();
        await setImmediate();
      }
    },
  };
}

/** The oldest first. */
async function* pagesOf(db: Db, taskId: string): AsyncGenerator<{ marks: RowMark[]; hasBatch: boolean }> {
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
