import type { Kysely, Transaction } from "kysely";
import { codeOf, StorageError } from "../core/errors.ts";
import type { Tables } from "./tables/index.ts";

/** Anything that can read: `store.db` or a transaction. */
export type Db = Kysely<Tables>;
export type Tx = Transaction<Tables>;
export type Engine = "sqlite" | "postgres";

/** What deleting needs from the disk. */
export interface DiskSpace {
  /** Runs a deletion with the space that is held back for one, so that it works on a full disk. */
  withReserve<T>(work: () => Promise<T>): Promise<T>;
  /** Gives the space of deleted rows back to the disk. With `erase`, it also takes the time to remove their last traces. */
  reclaim(options: { erase: boolean }): Promise<void>;
}

/** Postgres reuses the space of deleted rows by itself, and its disk is its administrator's. */
const MANAGED_ELSEWHERE: DiskSpace = { withReserve: (work) => work(), reclaim: async () => {} };

export interface Store {
  readonly engine: Engine;
  /** Reads what is committed, and never waits for a writer. */
  readonly db: Db;
  /**
   * The only way to write. SQLite has one writer, so `work` must be short, await nothing but `tx`, and not call `write`.
   * Postgres runs writers side by side, so a read-then-write first locks its row by updating it. After a deadlock
   * `work` runs again, so anything that it does outside the database belongs in `afterCommit`.
   */
  write<T>(work: (tx: Tx) => Promise<T>): Promise<T>;
  readonly space: DiskSpace;
  close(): Promise<void>;
}

const effectsOf = new WeakMap<Tx, Array<() => void>>();

/** Runs `effect` once `tx` has committed, and never if it rolls back. */
export function afterCommit(tx: Tx, effect: () => void): void {
  const effects = effectsOf.get(tx);
  if (!effects) throw new Error("afterCommit needs a transaction from store.write");
  effects.push(effect);
}

const POSTGRES_DEADLOCK = "40P01";
const MAX_DEADLOCKS = 5;

export function createStore(engine: Engine, db: Db, writer: Db, space = MANAGED_ELSEWHERE): Store {
  async function write<T>(work: (tx: Tx) => Promise<T>, deadlocks = 0): Promise<T> {
    const effects: Array<() => void> = [];
    let result: T;
    try {
      result = await writer.transaction().execute((tx) => {
        effectsOf.set(tx, effects);
        return work(tx);
      });
    } catch (error) {
      if (codeOf(error) === POSTGRES_DEADLOCK && deadlocks < MAX_DEADLOCKS) return write(work, deadlocks + 1);
      throw error;
    }
    for (const effect of effects) effect();
    return result;
  }
  async function close(): Promise<void> {
    for (const handle of new Set([writer, db])) await handle.destroy();
  }
  return { engine, db, write, space, close };
}

export const storageFull = (cause: unknown): StorageError =>
  new StorageError(
    "storage_full",
    "The database could not be written: its disk is full or failing. Nothing stored is harmed. Free some space and try again.",
    { cause },
  );
