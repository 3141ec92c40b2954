import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";
import type { Clock } from "../../core/clock.ts";
import { formatTime } from "../../core/format.ts";
import type { Waiting } from "../../core/jobs/job.ts";
import type { Pause } from "../../jobs/index.ts";
import { MAX_TRIES, ModelFailure, type RetryPolicy, withRetries } from "../../models/index.ts";
import { ProgramFailure } from "../../programs/failure.ts";
import type { Calls } from "./steps.ts";

/** These tries span eight seconds, so a dead provider is known well within half a minute. */
const TRIES = 4;
/** A connection may take seconds to fail, which would stretch those tries. */
const UNREACHABLE_MS = 12_000;
/** When this many items in a row have failed, the items are not to blame. */
const FAILURES_IN_A_ROW = 8;
const GATEWAY_STATUSES = [502, 503, 504, 529];
/** A longer wait is shown on the job. */
const LONG_WAIT_MS = 8000;

interface CallsOptions {
  concurrency: number;
  stopping: AbortSignal;
  pause(pause: Pause): void;
  setWaiting(waiting: Waiting | null): void;
  /** Awaited before each call is sent. */
  beforeCall(): Promise<void>;
  hasUnstartedItems(): boolean;
}

/** How a model or a service has been answering. */
interface Health {
  answers: number;
  /** First tries that have failed since the last answer. */
  failuresInARow: number;
}

/**
 * Limits and retries calls. A `ModelFailure` that comes out is the item's own. One that every item would meet pauses
 * the job instead, and the item stays pending.
 */
export function createCalls(clock: Clock, options: CallsOptions): Calls {
  const { concurrency, stopping, pause, setWaiting, beforeCall, hasUnstartedItems } = options;
  const limit = pLimit(concurrency);
  const healthOf = new Map<string, Health>();
  let longWaits = 0;

  // A call that is backing off holds no place under the limit, so a few bad items don't hold up the rest.
  function tryOnce<Answer>(name: string, send: () => Promise<Answer>): Promise<Answer> {
    const isQueued = limit.activeCount + limit.pendingCount >= concurrency;
    return limit(async () => {
      // Lets the result of the call before it reach the writer, which `beforeCall` waits for.
      if (isQueued) await setImmediate();
      await beforeCall();
      stopping.throwIfAborted();
      try {
        return await send();
      } catch (error) {
        // Pauses before the place is passed on, so that the next in line sends nothing.
        if (error instanceof ModelFailure && error.needsUser) pause(pauseFor(name, error, clock.now()));
        throw error;
      }
    });
  }

  function isProvidersFault(failure: ModelFailure, health: Health, answersBefore: number): boolean {
    if (failure.kind === "unreachable" || failure.kind === "rate_limited") return true;
    if (failure.kind !== "transient" || health.answers > answersBefore) return false;
    const isGateway = GATEWAY_STATUSES.includes(failure.details.status ?? 0);
    return isGateway || (health.failuresInARow >= FAILURES_IN_A_ROW && hasUnstartedItems());
  }

  return async <Answer>(name: string, send: () => Promise<Answer>) => {
    const health = healthOf.get(name) ?? { answers: 0, failuresInARow: 0 };
    healthOf.set(name, health);
    let first: { at: number; answers: number } | undefined;
    let isWaitingLong = false;

    async function attempt(): Promise<Answer> {
      try {
        const answer = await tryOnce(name, send);
        health.answers++;
        health.failuresInARow = 0;
        return answer;
      } catch (failure) {
        if (!first && failure instanceof ModelFailure && failure.retryable) {
          health.failuresInARow++;
          first = { at: clock.now(), answers: health.answers };
        }
        throw failure;
      }
    }

    const policy: RetryPolicy = {
      maxTries: ({ kind }) => (kind === "rate_limited" ? MAX_TRIES : TRIES),
      giveUp: ({ failure }) => failure.kind === "unreachable" && clock.now() - (first?.at ?? 0) > UNREACHABLE_MS,
      beforeWait({ waitMs }) {
        if (waitMs < LONG_WAIT_MS) return;
        if (!isWaitingLong) longWaits++;
        isWaitingLong = true;
        setWaiting({ until: clock.now() + waitMs, message: `The provider of ${name} has asked it to wait.` });
      },
    };

    try {
      return await withRetries(attempt, policy, clock, stopping);
    } catch (failure) {
      if (failure instanceof ModelFailure && first && isProvidersFault(failure, health, first.answers)) {
        pause(pauseFor(name, failure, clock.now()));
      }
      throw failure;
    } finally {
      if (isWaitingLong && --longWaits === 0) setWaiting(null);
    }
  };
}

/** What to do about the user's own code or endpoint, which has no provider and no key in Settings. */
function adviceForProgram(name: string, { kind }: ProgramFailure, later: string | undefined): string {
  if (kind === "bad_key") return `${name} refused its credentials. Update its secrets, then resume.`;
  if (kind === "rate_limited" || kind === "quota")
    return `${name} has reached its own rate limit or quota. Resume ${later ?? "later"}.`;
  return `${name} is down or can't start. Resume once it works.`;
}

function pauseFor(model: string, failure: ModelFailure, now: number): Pause {
  const { kind, message: cause, details } = failure;
  const provider = (message: string): Pause => ({ reason: "provider", message, cause });
  const later = details.retryAfterMs ? `after ${formatTime(now + details.retryAfterMs)}` : undefined;
  if (failure instanceof ProgramFailure) return provider(adviceForProgram(model, failure, later));
  switch (kind) {
    case "budget": {
      const message = details.needsOwner
        ? "Whoever pays for it can spend no more for now. An owner can raise their monthly ceiling, or resume it."
        : "The budget can't cover another call. Resume with a higher one.";
      return { reason: "budget", message, cause, shortGrantId: details.grantId };
    }
    case "bad_key":
      return provider(`The provider of ${model} refused its key. Update the API key in Settings, then resume.`);
    case "quota":
      return provider(
        `The quota for ${model} is spent. ${later ? `Resume ${later}, or add` : "Wait for it to renew, or add"} credit with its provider and resume.`,
      );
    case "unavailable":
      return provider(
        `${model} is not available. If that name is wrong, start a new run with the right one. Otherwise check its provider's address and key, then resume.`,
      );
    case "rate_limited":
      return provider(`The provider of ${model} keeps refusing calls with a rate limit. Resume ${later ?? "later"}.`);
    default:
      return provider(`The provider of ${model} is down or can't be reached. Resume once it is back.`);
  }
}
