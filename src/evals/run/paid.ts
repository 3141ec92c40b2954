import { setImmediate } from "node:timers/promises";
import type { Platform } from "../../platform/platform.ts";
import { bulkInserter, type Inserter } from "../../storage/bulk-insert.ts";
import type { Db } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";

export type PaidTable = "outputs" | "scores";
export type PaidRow<Table extends PaidTable> = Tables[Table];

/** The generations whose results a job may reuse. It stores its own in the last. */
export interface Generations {
  first: number;
  last: number;
}

/** The newest stored result for each of the keys that has one. */
export async function findPaid<Table extends PaidTable>(
  db: Db,
  table: Table,
  keys: string[],
  { first, last }: Generations,
): Promise<Map<string, PaidRow<Table>>> {
  if (keys.length === 0) return new Map();
  const query = db
    .selectFrom<PaidTable>(table)
    .selectAll()
    .where("generation", ">=", first)
    .where("generation", "<=", last)
    .where("key", "in", keys)
    .orderBy("generation");
  const { rows } = await db.executeQuery<PaidRow<Table>>(query.compile());
  return new Map(rows.map((row) => [row.key, row]));
}

/** `findPaid` for one key. It runs before every call, so the keys asked for in one turn share a query. */
export function paidFinder<Table extends PaidTable>(
  db: Db,
  table: Table,
  generations: Generations,
): (key: string) => Promise<PaidRow<Table> | undefined> {
  let keys: string[] = [];
  let next: Promise<Map<string, PaidRow<Table>>> | undefined;

  function findAll(): Promise<Map<string, PaidRow<Table>>> {
    const asked = keys;
    [keys, next] = [[], undefined];
    return findPaid(db, table, asked, generations);
  }

  return async (key) => {
    keys.push(key);
    next ??= setImmediate().then(findAll);
    return (await next).get(key);
  };
}

/** A result never changes, so one that is there already stays. */
export const paidInserter = (table: PaidTable): Inserter<PaidRow<PaidTable>> =>
  bulkInserter<PaidRow<PaidTable>>((tx, rows) =>
    tx
      .insertInto(table)
      .values(rows)
      .onConflict((on) => on.doNothing()),
  );

/** Waits for the sole right to pay for a result, and returns the function that gives it up. */
export type Claim = (key: string, signal: AbortSignal) => Promise<() => void>;

/** Whoever pays holds the claim until the result is committed, so the next holder finds it stored. */
export function createClaims({ queue, slots }: Platform): Claim {
  const waiting = new Map<string, Set<() => void>>();

  function passOn(key: string): void {
    const [next] = waiting.get(key) ?? [];
    if (next) next();
    else waiting.delete(key);
  }

  function takeTurn(line: Set<() => void>, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        line.delete(enter);
        reject(signal.reason);
      };
      const enter = (): void => {
        line.delete(enter);
        signal.removeEventListener("abort", leave);
        resolve();
      };
      line.add(enter);
      signal.addEventListener("abort", leave, { once: true });
    });
  }

  return async (key, signal) => {
    signal.throwIfAborted();
    const line = waiting.get(key);
    if (line) await takeTurn(line, signal);
    else waiting.set(key, new Set());
    if (!queue.shared) return () => passOn(key);
    try {
      const free = await slots.acquire(`result:${key}`, 1, signal);
      return () => {
        free();
        passOn(key);
      };
    } catch (error) {
      passOn(key);
      throw error;
    }
  };
}
