import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";

const TURN_MS = 10;

const oneAtATime = pLimit(1);
let busyMs = 0;

/**
 * Runs synchronous work whose cost a user's pattern or schema decides. One run is bounded, but a page of them need not
 * be, so the event loop gets to run after every 10 ms of such work.
 */
export const inTurn = <T>(work: () => T): Promise<T> =>
  oneAtATime(async () => {
    if (busyMs > TURN_MS) {
      await setImmediate();
      busyMs = 0;
    }
    const started = performance.now();
    try {
      return work();
    } finally {
      busyMs += performance.now() - started;
    }
  });
