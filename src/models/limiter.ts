import type { Platform } from "../platform/platform.ts";
import { defineTopic } from "../queue/bus.ts";

export type Priority = "chat" | "job";

/** Callers honour a longer `Retry-After` themselves. It may be about one model, and this holds up all of them. */
const LONGEST_HOLD_MS = 60_000;
/** A slow-down is forgotten after this many successes in a row for each call that it lets fly. */
const RECOVERED_AFTER = 50;

const slowedDown = defineTopic<{ key: string; from: string; holdMs: number }>("provider-slowed-down");

/** A place among a provider's calls in flight. */
export interface Turn {
  succeeded(): void;
  rateLimited(retryAfterMs: number | undefined): void;
  release(): void;
}

export type Limiters = ReturnType<typeof createLimiters>;

/** One limiter for each provider, shared by every job and conversation. Slow-downs reach the other processes. */
export function createLimiters(platform: Platform) {
  const { bus, slots } = platform;
  const self = crypto.randomUUID();
  const limiters = new Map<string, Limiter>();
  const closed = new AbortController();
  platform.onClose(() => closed.abort());
  bus.subscribe(slowedDown, ({ key, from, holdMs }) => from !== self && limiters.get(key)?.slowDown(holdMs));

  return {
    /** Waits for as long as it takes: time in the queue is never a timeout. `limit` is the user's own. */
    async acquire(key: string, limit: number | null, priority: Priority, signal: AbortSignal): Promise<Turn> {
      const limiter = limiters.get(key) ?? createLimiter(platform, closed.signal);
      limiters.set(key, limiter);
      await limiter.enter(limit, priority, signal);
      const era = limiter.era();
      const freeSlot =
        limit === null
          ? undefined
          : await slots.acquire(`provider ${key}`, limit, signal).catch((error: unknown) => {
              limiter.leave();
              throw error;
            });
      return {
        succeeded: () => limiter.speedUp(),
        rateLimited(retryAfterMs = 0) {
          const holdMs = Math.min(retryAfterMs, LONGEST_HOLD_MS);
          // Calls that were sent together are refused together, and that is one piece of news.
          if (era !== limiter.era()) return limiter.hold(holdMs);
          limiter.slowDown(holdMs);
          bus.publish(slowedDown, { key, from: self, holdMs });
        },
        release() {
          freeSlot?.();
          limiter.leave();
        },
      };
    },
  };
}

type Limiter = ReturnType<typeof createLimiter>;

/** Halves the calls in flight at a 429, and adds one for each round of successes, as TCP does. */
function createLimiter({ clock }: Platform, closed: AbortSignal) {
  const queues: Record<Priority, Set<() => void>> = { chat: new Set(), job: new Set() };
  let inFlight = 0;
  let configured = Number.POSITIVE_INFINITY;
  let pace = Number.POSITIVE_INFINITY;
  let successes = 0;
  let era = 0;
  let heldUntil = 0;

  // A hold stops only jobs: chat makes few calls, waits out its own 429s, and has a person watching.
  const mayStart = (priority: Priority): boolean =>
    inFlight + 1 <= Math.min(configured, pace) && (priority === "chat" || heldUntil === 0);

  function admit(): void {
    for (const priority of ["chat", "job"] as const) {
      for (const begin of queues[priority]) {
        if (!mayStart(priority)) return;
        begin();
      }
    }
  }

  function hold(ms: number): void {
    const until = clock.now() + ms;
    if (ms <= 0 || until <= heldUntil) return;
    heldUntil = until;
    clock.sleep(ms, closed).then(
      () => {
        if (heldUntil === until) heldUntil = 0;
        admit();
      },
      () => {},
    );
  }

  return {
    era: (): number => era,
    hold,

    enter(limit: number | null, priority: Priority, signal: AbortSignal): Promise<void> {
      signal.throwIfAborted();
      configured = limit ?? Number.POSITIVE_INFINITY;
      admit();
      if (mayStart(priority)) {
        inFlight++;
        return Promise.resolve();
      }
      return new Promise((resolve, reject) => {
        function begin(): void {
          queues[priority].delete(begin);
          signal.removeEventListener("abort", giveUp);
          inFlight++;
          resolve();
        }
        function giveUp(): void {
          queues[priority].delete(begin);
          reject(signal.reason);
        }
        queues[priority].add(begin);
        signal.addEventListener("abort", giveUp, { once: true });
      });
    },

    leave(): void {
      inFlight--;
      admit();
    },

    slowDown(holdMs: number): void {
      era++;
      successes = 0;
      if (inFlight > 0) pace = Math.max(1, Math.min(pace, inFlight) / 2);
      hold(holdMs);
    },

    speedUp(): void {
      pace = ++successes > RECOVERED_AFTER * pace ? Number.POSITIVE_INFINITY : pace + 1 / Math.floor(pace);
    },
  };
}
