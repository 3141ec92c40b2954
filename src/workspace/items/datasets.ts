import type { Split } from "../../core/schemas.ts";
import type { TagCount } from "../../core/workspace/items.ts";
import { type Dataset, DEFAULT_PROPORTIONS, type Proportions } from "../../core/workspace/tasks.ts";
import type { Caller } from "../../operations/caller.ts";
import { visibleSplits } from "../../operations/seal.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import { fingerprintOf } from "../hash.ts";
import type { Tally } from "./tally.ts";

export interface DatasetState {
  /** Raised by every change to the task's items. */
  version: number;
  /** Raised when a person has replaced most of the test items. */
  test_set: number;
  proportions: Proportions;
}

export async function state(db: Db, taskId: string): Promise<DatasetState> {
  const row = await db.selectFrom("datasets").selectAll().where("task_id", "=", taskId).executeTakeFirst();
  if (!row) return { version: 0, test_set: 0, proportions: DEFAULT_PROPORTIONS };
  return { version: row.version, test_set: row.test_set, proportions: fromJson(row.proportions) };
}

export async function describe(db: Db, taskId: string, caller: Caller): Promise<Dataset> {
  const rows = await db
    .selectFrom("item_counts")
    .select(["kind", "split", "count"])
    .where("task_id", "=", taskId)
    .where("kind", "in", ["items", "expected", "output"])
    .execute();
  const visible = visibleSplits(caller);
  const select = (kind: string, splits: Split[]) =>
    rows.filter((row) => row.kind === kind && splits.includes(row.split));
  const sum = (kind: string, splits: Split[]): number => select(kind, splits).reduce((sum, row) => sum + row.count, 0);
  const [train, val, test] = [sum("items", ["train"]), sum("items", ["val"]), sum("items", ["test"])];
  return {
    counts: { total: train + val + test, train, val, test },
    proportions: (await state(db, taskId)).proportions,
    columns: await columns(db, taskId, visible),
    with_expected: sum("expected", visible),
    with_output: sum("output", visible),
  };
}

/** In the order in which they first came. A text or a chat has the one column `input`. */
export async function columns(db: Db, taskId: string, splits: Split[]): Promise<string[]> {
  const rows = await countsOf(db, taskId, "column", splits).select("name").orderBy("ordinal").execute();
  return [...new Set(rows.map(({ name }) => fromJson(name)))];
}

/** The most used first. */
export async function tags(db: Db, taskId: string, caller: Caller, split?: Split): Promise<TagCount[]> {
  const rows = await countsOf(db, taskId, "tag", visibleSplits(caller, split))
    .select((eb) => ["name", eb.fn.sum<number>("count").as("total")])
    .groupBy("name")
    .execute();
  return rows
    .map(({ name, total }) => ({ tag: fromJson(name), count: Number(total) }))
    .sort((a, b) => b.count - a.count || (a.tag < b.tag ? -1 : 1));
}

export async function countItems(db: Db, taskId: string, splits: Split[], tag?: string): Promise<number> {
  const rows = await countsOf(db, taskId, tag === undefined ? "items" : "tag", splits)
    .where("key", "=", fingerprintOf(tag ?? ""))
    .select("count")
    .execute();
  return rows.reduce((sum, { count }) => sum + count, 0);
}

const countsOf = (db: Db, taskId: string, kind: "items" | "tag" | "column", splits: Split[]) =>
  db.selectFrom("item_counts").where("task_id", "=", taskId).where("kind", "=", kind).where("split", "in", splits);

export interface DatasetChange {
  tally: Tally;
  /** How many inputs a person has brought into test. */
  newTestItems: number;
  lastPosition?: number;
}

/** Takes the task's turn to change items, and returns the function that records what changed. */
export async function lock(tx: Tx, task_id: string): Promise<(change: DatasetChange) => Promise<void>> {
  const proportions = toJson(DEFAULT_PROPORTIONS);
  const before = await tx
    .insertInto("datasets")
    .values({ task_id, proportions, version: 1, last_position: 0, test_set: 0, new_test_items: 0 })
    .onConflict((on) => on.column("task_id").doUpdateSet((eb) => ({ version: eb("datasets.version", "+", 1) })))
    .returningAll()
    .executeTakeFirstOrThrow();

  return async ({ tally, newTestItems, lastPosition = 0 }) => {
    await tally.store(tx, task_id, before.version);
    const testItems = await countItems(tx, task_id, ["test"]);
    const fresh = Math.min(before.new_test_items + newTestItems, testItems);
    // Mending a label or adding a few items leaves much the same test, about which earlier looks still tell.
    const replaced = newTestItems > 0 && fresh > testItems / 2;
    await tx
      .updateTable("datasets")
      .set({
        last_position: Math.max(before.last_position, lastPosition),
        test_set: before.test_set + (replaced ? 1 : 0),
        new_test_items: replaced ? 0 : fresh,
      })
      .where("task_id", "=", task_id)
      .execute();
  };
}

export async function setProportions(tx: Tx, taskId: string, proportions: Proportions): Promise<void> {
  await lock(tx, taskId);
  await tx
    .updateTable("datasets")
    .set({ proportions: toJson(proportions) })
    .where("task_id", "=", taskId)
    .execute();
}
