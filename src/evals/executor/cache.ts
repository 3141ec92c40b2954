import { EventEmitter, once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { sql } from "kysely";
import type { Item } from "../../core/workspace/items.ts";
import type { Platform } from "../../platform/platform.ts";
import { bulkInserter, type Inserter } from "../../storage/bulk-insert.ts";
import type { Db } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";

export type CacheTable = "outputs" | "scores";
export type CachedResult<Table extends CacheTable = CacheTable> = Tables[Table];

/** The generations whose results may be reused. New results are stored in the last. */
export interface Generations {
  first: number;
  last: number;
}

/** Added to a key whose result was made for a test item, to store the result for other items. */
const OUTSIDE_TEST = "-open";

/** The newest result that an item may reuse, if there is one, and the key to store a new one under. */
export type Lookup<Table extends CacheTable> = (
  key: string,
  item: Pick<Item, "split">,
) => { row: CachedResult<Table> | undefined; key: string };

/** A hit would tell an agent that it had guessed a test item, so what was made for one serves only test items. */
export async function findCached<Table extends CacheTable>(
  db: Db,
  table: Table,
  keys: string[],
  { first, last }: Generations,
): Promise<Lookup<Table>> {
  type Row = CachedResult<Table> & { item_split: Item["split"] | null };
  const byKey = new Map<string, Row[]>();
  async function read(wanted: string[]): Promise<Row[]> {
    if (wanted.length === 0) return [];
    const query = db
      .selectFrom<CacheTable>(table)
      .selectAll()
      .select(sql`(select split from items where items.id = test_item_id)`.as("item_split"))
      .where("generation", ">=", first)
      .where("generation", "<=", last)
      .where("key", "in", wanted)
      .orderBy("generation");
    const { rows } = await db.executeQuery<Row>(query.compile());
    for (const row of rows) byKey.set(row.key, [...(byKey.get(row.key) ?? []), row]);
    return rows;
  }
  // A deleted item may be in test again under another id, or in another task.
  const isForTest = (row: Row): boolean => row.test_item_id !== null && (row.item_split ?? "test") === "test";
  await read((await read(keys)).filter(isForTest).map(({ key }) => key + OUTSIDE_TEST));

  return (key, { split }) => {
    const rows = byKey.get(key) ?? [];
    if (split === "test" || !rows.some(isForTest)) return { row: rows.at(-1), key };
    const open = [...rows.filter((row) => !isForTest(row)), ...(byKey.get(key + OUTSIDE_TEST) ?? [])];
    return { row: open.sort((a, b) => a.generation - b.generation).at(-1), key: key + OUTSIDE_TEST };
  };
}

export type CacheReader<Table extends CacheTable> = (
  ...wanted: Parameters<Lookup<Table>>
) => Promise<ReturnType<Lookup<Table>>>;

/** `findCached` for one key. It runs before every call, so keys asked for in one turn of the event loop share a query. */
export function cacheReader<Table extends CacheTable>(
  db: Db,
  table: Table,
  generations: Generations,
): CacheReader<Table> {
  let keys: string[] = [];
  let next: Promise<Lookup<Table>> | undefined;

  function findAll(): Promise<Lookup<Table>> {
    const asked = keys;
    [keys, next] = [[], undefined];
    return findCached(db, table, asked, generations);
  }

  return async (key, item) => {
    keys.push(key);
    next ??= setImmediate().then(findAll);
    return (await next)(key, item);
  };
}

/** A result never changes, so one that is there already stays. */
export const cacheInserter = (table: CacheTable): Inserter<CachedResult> =>
  bulkInserter<CachedResult>((tx, rows) =>
    tx
      .insertInto(table)
      .values(rows)
      .onConflict((on) => on.doNothing()),
  );

/** Waits for the lock on a cache key, across all jobs and machines, and returns the function that releases it. */
export type LockKey = (key: string, signal: AbortSignal) => Promise<() => void>;

export function createKeyLocks({ slots }: Platform): LockKey {
  const held = new Set<string>();
  const released = new EventEmitter().setMaxListeners(0);

  function release(key: string): void {
    held.delete(key);
    released.emit(key);
  }

  return async (key, signal) => {
    while (held.has(key)) await once(released, key, { signal }).catch(() => signal.throwIfAborted());
    signal.throwIfAborted();
    held.add(key);
    try {
      const freeSlot = await slots.acquire(`result:${key}`, 1, signal);
      return () => {
        freeSlot();
        release(key);
      };
    } catch (error) {
      release(key);
      throw error;
    }
  };
}
