import type { ModelFailure } from "./failure.ts";

const WAITS_S = [1, 2, 5, 10, 20, 30, 60, 60, 60, 60];
const JITTER = 0.15;

export const MAX_TRIES = WAITS_S.length + 1;

/** How many milliseconds to wait after try number `tries` (from 1) has failed, or null to give up. */
export function retryWait(failure: ModelFailure, tries: number, maxTries: number = MAX_TRIES): number | null {
  const seconds = WAITS_S[tries - 1];
  if (!failure.retryable || seconds === undefined || tries >= maxTries) return null;
  const jittered = seconds * 1000 * (1 + JITTER * (2 * Math.random() - 1));
  return Math.max(Math.round(jittered), failure.details.retryAfterMs ?? 0);
}
