import { setImmediate } from "node:timers/promises";

const TURN_MS = 10;

let busyMs = 0;
let rest: Promise<void> | undefined;

function endRest(): void {
  busyMs = 0;
  rest = undefined;
}

/**
 * Runs work whose cost a user's pattern or schema decides. One run is bounded, but a page of them need not be, so once
 * they have had their turn the next waits for the server to answer others.
 */
export async function inTurn<T>(work: () => T): Promise<T> {
  while (busyMs > TURN_MS) {
    rest ??= setImmediate().then(endRest);
    await rest;
  }
  const started = performance.now();
  try {
    return work();
  } finally {
    busyMs += performance.now() - started;
  }
}
