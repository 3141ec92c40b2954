import type { Clock } from "../core/clock.ts";
import { ModelFailure } from "./failure.ts";

const WAITS_S = [1, 2, 5, 10, 20, 30, 60, 60, 60, 60];
const JITTER = 0.15;
/** Each takes the whole deadline, and may be billed. */
const MAX_TRIES_AFTER_TIMEOUT = 2;

export const MAX_TRIES = WAITS_S.length + 1;

/** How many milliseconds to wait after try number `tries` (from 1) has failed, or null to give up. */
export function retryWait(failure: ModelFailure, tries: number, maxTries: number = MAX_TRIES): number | null {
  const seconds = WAITS_S[tries - 1];
  if (!failure.retryable || seconds === undefined || tries >= maxTries) return null;
  if (failure.details.timedOut && tries >= MAX_TRIES_AFTER_TIMEOUT) return null;
  const jittered = seconds * 1000 * (1 + JITTER * (2 * Math.random() - 1));
  return Math.max(Math.round(jittered), failure.details.retryAfterMs ?? 0);
}

/** A try that failed, and the wait before the next. */
export interface Retry {
  failure: ModelFailure;
  /** How many tries have been made, from 1. */
  tries: number;
  waitMs: number;
}

export interface RetryPolicy {
  /** By default `MAX_TRIES`. */
  maxTries?: number | ((failure: ModelFailure) => number);
  /** Ends the retries early. */
  giveUp?(retry: Retry): boolean;
  beforeWait?(retry: Retry): void | Promise<void>;
}

/**
 * Runs `attempt` until it succeeds, or throws its last error. Only a retryable `ModelFailure` is tried again.
 * Aborting `signal` ends a wait, and throws the signal's reason.
 */
export async function withRetries<T>(
  attempt: () => Promise<T>,
  { maxTries, giveUp, beforeWait }: RetryPolicy,
  clock: Clock,
  signal: AbortSignal,
): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (failure) {
      if (!(failure instanceof ModelFailure)) throw failure;
      const waitMs = retryWait(failure, tries, typeof maxTries === "function" ? maxTries(failure) : maxTries);
      if (waitMs === null || giveUp?.({ failure, tries, waitMs })) throw failure;
      await beforeWait?.({ failure, tries, waitMs });
      await clock.sleep(waitMs, signal);
    }
  }
}
