import type { Clock } from "../core/clock.ts";

/** Timers by key. One that is due no sooner than the key's current timer is dropped, since woken work sets its next. */
export function createDelays(clock: Clock, signal: AbortSignal): (key: string, ms: number, wake: () => void) => void {
  const dueAt = new Map<string, number>();
  return (key, ms, wake) => {
    const at = clock.now() + ms;
    if (at >= (dueAt.get(key) ?? Number.POSITIVE_INFINITY)) return;
    dueAt.set(key, at);
    const fire = (): void => {
      if (dueAt.get(key) === at) dueAt.delete(key);
      wake();
    };
    clock.sleep(ms, signal).then(fire, () => {});
  };
}
