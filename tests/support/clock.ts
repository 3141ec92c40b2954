/** A clock that stands still until a test moves it. */
export function fakeClock(start = Date.UTC(2026, 0, 1)) {
  let now = start;
  const sleepers = new Set<{ at: number; wake: () => void }>();
  return {
    now: () => now,
    sleep: (ms: number, signal?: AbortSignal) =>
      new Promise<void>((resolve, reject) => {
        signal?.throwIfAborted();
        if (ms <= 0) return resolve();
        const leave = (settle: () => void) => () => {
          sleepers.delete(sleeper);
          signal?.removeEventListener("abort", abort);
          settle();
        };
        const abort = leave(() => reject(signal?.reason));
        const sleeper = { at: now + ms, wake: leave(resolve) };
        signal?.addEventListener("abort", abort);
        sleepers.add(sleeper);
      }),
    /** How long each sleeper still has to wait, shortest first. */
    waits: () => [...sleepers].map(({ at }) => at - now).sort((a, b) => a - b),
    advance(ms: number) {
      now += ms;
      for (const sleeper of [...sleepers].sort((a, b) => a.at - b.at)) if (sleeper.at <= now) sleeper.wake();
    },
  };
}
