import { setImmediate } from "node:timers/promises";

/**
 * Passes on each step of a long loop, and lets the event loop run after it. SQLite answers synchronously, so a loop
 * that awaits only the database would otherwise hold up every other request.
 */
export async function* yieldBetween<T>(steps: Iterable<T> | AsyncIterable<T>): AsyncGenerator<T> {
  for await (const step of steps) {
    yield step;
    await setImmediate();
  }
}
