import { supportedChecks } from "../../core/judges/checks/index.ts";
import { Split } from "../../core/schemas.ts";
import { type Json, toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { RowMark } from "../../storage/tables/transfer.ts";
import { createHashMap } from "../../workspace/hash-map.ts";
import type { NewItem } from "../../workspace/index.ts";
import { mayHaveBeenExpected } from "./mapping.ts";
import { markOfRatings, markPages, numberFor, storeMarks } from "./marks.ts";
import type { ImportPlan, PlannedRow } from "./plan.ts";
import { filledIn, otherAnswers } from "./present.ts";

/** A row, and what earlier imports into the task said of it. */
export interface Recalled extends PlannedRow {
  mark: RowMark;
  /** `cleared` if the items that it came with have all been deleted. */
  earlier: "never" | "imported" | "cleared";
  /** Whether its ratings are those that it came with last. */
  sameRatings: boolean;
}

/** The rows that a task has been given. Without them, a new row and one whose item was deleted would look alike. */
export interface History {
  /** Takes each row once, in the file's order. */
  recall(rows: PlannedRow[]): Recalled[];
  note(rows: Recalled[]): void;
  /** Whether an item says what some imported row did, and so holds nobody's edit. */
  isAsImported(item: NewItem): boolean;
  /** Call it once the batch is published, which takes the task's turn. */
  store(tx: Tx): Promise<void>;
}

/** A task that has no items starts afresh. */
export async function openHistory(db: Db, task_id: string, plan: ImportPlan, hasItems: boolean): Promise<History> {
  const [ratingsOf, cleared] = [new Map<number, number>(), new Set<number>()];
  if (hasItems) {
    for await (const { marks, hasBatch } of markPages(db, task_id)) {
      for (const [key, ratings] of marks) {
        if (hasBatch) cleared.delete(key);
        else if (!ratingsOf.has(key)) cleared.add(key);
        ratingsOf.set(key, ratings);
      }
    }
  }
  const copies = createHashMap();
  const pages: Array<Json<RowMark[]>> = [];

  function contentOf(item: NewItem, givenSplit: Split | undefined): number {
    const { input, expected, output, checks, metadata } = item;
    const answers = mayHaveBeenExpected(plan.mapping) ? [output, expected] : [expected, output];
    return numberFor([
      input,
      [...answers, ...otherAnswers(item)],
      checks && supportedChecks(checks),
      filledIn(metadata),
      givenSplit ?? null,
    ]);
  }

  function markOf({ item, givenSplit }: PlannedRow): RowMark {
    const content = contentOf(item, givenSplit);
    const copy = copies.get(content) ?? 0;
    copies.set(content, copy + 1);
    return [content + copy, markOfRatings(item.ratings)];
  }

  return {
    recall: (rows) =>
      rows.map((row) => {
        const mark = markOf(row);
        const [key, ratings] = mark;
        const earlier = !ratingsOf.has(key) ? "never" : cleared.has(key) ? "cleared" : "imported";
        return { mark, earlier, sameRatings: ratingsOf.get(key) === ratings, ...row };
      }),

    isAsImported: (item) => [undefined, ...Split.options].some((split) => ratingsOf.has(contentOf(item, split))),

    note(rows) {
      if (rows.length > 0) pages.push(toJson(rows.map(({ mark }) => mark)));
    },

    async store(tx) {
      if (!hasItems) await tx.deleteFrom("imported_rows").where("task_id", "=", task_id).execute();
      await storeMarks(tx, task_id, plan.fingerprint, pages);
    },
  };
}
