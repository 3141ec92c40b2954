import { setTimeout as delay } from "node:timers/promises";
import type { Session } from "./postgres-session.ts";
import type { Slots } from "./queue.ts";

const POLL_MS = 25;

/** Each slot is an advisory lock, so the slots of a process that dies are free at once. */
export function createPostgresSlots(session: Session): Slots {
  // A session may take its own lock again, so Postgres can't tell us which ones we hold.
  const held = new Set<string>();
  const lines = new Map<string, Promise<unknown>>();

  async function take(name: string, limit: number, signal?: AbortSignal): Promise<number> {
    for (;;) {
      signal?.throwIfAborted();
      const free = Array.from({ length: limit }, (_, slot) => slot).filter((slot) => !held.has(`${slot} ${name}`));
      const [row] = await session
        .query<{ slot: number }>(
          "select slot from unnest($2::int[]) slot where pg_try_advisory_lock(hashtext($1), slot) limit 1",
          [name, free],
        )
        .catch(() => []);
      if (row) {
        held.add(`${row.slot} ${name}`);
        return row.slot;
      }
      await delay(POLL_MS);
    }
  }

  function release(name: string, slot: number): void {
    held.delete(`${slot} ${name}`);
    // If this fails the connection is gone, and the lock with it.
    session.query("select pg_advisory_unlock(hashtext($1), $2)", [name, slot]).catch(() => {});
  }

  return {
    acquire(name, limit, signal) {
      // Only the first in line polls.
      const taken = (lines.get(name) ?? Promise.resolve()).then(() => take(name, limit, signal));
      const line: Promise<unknown> = taken.catch(() => {}).then(() => lines.get(name) === line && lines.delete(name));
      lines.set(name, line);
      return new Promise((resolve, reject) => {
        const leave = (): void => reject(signal?.reason);
        signal?.addEventListener("abort", leave);
        taken
          .then((slot) => {
            if (signal?.aborted) release(name, slot);
            else resolve(() => release(name, slot));
          }, reject)
          .finally(() => signal?.removeEventListener("abort", leave));
      });
    },
  };
}
