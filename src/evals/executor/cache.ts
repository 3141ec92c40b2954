import { EventEmitter, once } from "node:events";
import { setImmediate } from "node:timers/promises";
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

/** The newest cached result for each of the keys that has one. */
export async function findCached<Table extends CacheTable>(
  db: Db,
  table: Table,
  keys: string[],
  { first, last }: Generations,
): Promise<Map<string, CachedResult<Table>>> {
  if (keys.length === 0) return new Map();
  const query = db
    .selectFrom<CacheTable>(table)
    .selectAll()
    .where("generation", ">=", first)
    .where("generation", "<=", last)
    .where("key", "in", keys)
    .orderBy("generation");
  const { rows } = await db.executeQuery<CachedResult<Table>>(query.compile());
  return new Map(rows.map((row) => [row.key, row]));
}

export type CacheReader<Table extends CacheTable> = (key: string) => Promise<CachedResult<Table> | undefined>;

/** `findCached` for one key. It runs before every call, so keys asked for in one turn of the event loop share a query. */
export function cacheReader<Table extends CacheTable>(
  db: Db,
  table: Table,
  generations: Generations,
): CacheReader<Table> {
  let keys: string[] = [];
  let next: Promise<Map<string, CachedResult<Table>>> | undefined;

  function findAll(): Promise<Map<string, CachedResult<Table>>> {
    const asked = keys;
    [keys, next] = [[], undefined];
    return findCached(db, table, asked, generations);
  }

  return async (key) => {
    keys.push(key);
    next ??= setImmediate().then(findAll);
    return (await next).get(key);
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
