import type { Platform } from "../../platform/platform.ts";
import type { Db } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";
import { bulkInserter } from "./bulk-insert.ts";

export type PaidTable = "outputs" | "scores";
export type PaidRow<Table extends PaidTable> = Tables[Table];

/** The generations whose results a job may reuse. It stores its own in the last. */
export interface Generations {
  first: number;
  last: number;
}

const finding = (db: Db, table: PaidTable, keys: string[], { first, last }: Generations) =>
  db
    .selectFrom(table)
    .selectAll()
    .where("generation", ">=", first)
    .where("generation", "<=", last)
    .where("key", "in", keys)
    .orderBy("generation");

/** The newest stored result for each of the keys that has one. */
export async function findPaid<Table extends PaidTable>(
  db: Db,
  table: Table,
  keys: string[],
  generations: Generations,
): Promise<Map<string, PaidRow<Table>>> {
  if (keys.length === 0) return new Map();
  const { rows } = await db.executeQuery<PaidRow<Table>>(finding(db, table, keys, generations).compile());
  return new Map(rows.map((row) => [row.key, row]));
}

/** `findPaid` for one key. It runs before every call, so its query is built only once. */
export function paidFinder<Table extends PaidTable>(db: Db, table: Table, generations: Generations) {
  const query = finding(db, table, [""], generations).compile();
  return async (key: string): Promise<PaidRow<Table> | undefined> => {
    const parameters = [generations.first, generations.last, key];
    return (await db.executeQuery<PaidRow<Table>>({ ...query, parameters })).rows.at(-1);
  };
}

/** A result never changes, so one that is there already stays. */
export const paidInserter = (table: PaidTable) =>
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
