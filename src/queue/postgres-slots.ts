import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import pLimit, { type LimitFunction } from "p-limit";
import { type Bus, defineTopic } from "./bus.ts";
import type { Session } from "./postgres-session.ts";
import type { Slots } from "./queue.ts";

const POLL_MS = 25;
/** Long enough for a waiting process to have polled. */
const GIVE_WAY_MS = 3 * POLL_MS;

const slotWanted = defineTopic<{ name: string; by: string }>("slot-wanted");

/** Each slot is an advisory lock, so the slots of a process that dies are free at once. */
export function createPostgresSlots(session: Session, bus: Bus): Slots {
  // A session may take its own lock again, so Postgres can't tell us which ones we hold.
  const held = new Set<string>();
  const lines = new Map<string, LimitFunction>();
  const self = randomUUID();
  const wantedElsewhere = new Map<string, NodeJS.Timeout>();
  bus.subscribe(slotWanted, ({ name, by }) => {
    if (by === self) return;
    clearTimeout(wantedElsewhere.get(name));
    wantedElsewhere.set(name, setTimeout(() => wantedElsewhere.delete(name), GIVE_WAY_MS).unref());
  });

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
      bus.publish(slotWanted, { name, by: self });
      await delay(POLL_MS);
    }
  }

  function release(name: string, slot: number): void {
    const forget = (): void => void held.delete(`${slot} ${name}`);
    // Otherwise a busy process would take each of its slots back at once, and the others would never get one.
    if (wantedElsewhere.has(name)) setTimeout(forget, GIVE_WAY_MS).unref();
    else forget();
    // If this fails the connection is gone, and the lock with it.
    session.query("select pg_advisory_unlock(hashtext($1), $2)", [name, slot]).catch(() => {});
  }

  return {
    acquire(name, limit, signal) {
      // Only the first in line polls.
      const line = lines.get(name) ?? pLimit(1);
      lines.set(name, line);
      const taken = line(() => take(name, limit, signal).finally(() => line.pendingCount === 0 && lines.delete(name)));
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
