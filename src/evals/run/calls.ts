import type { Clock } from "../../core/clock.ts";
import type { ModelRef } from "../../core/models/model.ts";
import type { Pause, Slice } from "../../jobs/index.ts";
import { MAX_TRIES, ModelFailure, type ModelRequest, type Models, type Reply, retryWait } from "../../models/index.ts";
import type { Call } from "../call.ts";

/** These tries span eight seconds, so a dead provider is known well within half a minute. */
const TRIES = 4;
/** A connection may take seconds to fail, which would stretch those tries. */
const UNREACHABLE_MS = 12_000;
/** When this many items in a row have failed, the items are not to blame. */
const STREAK = 8;
const GATEWAY_STATUSES = [502, 503, 504, 529];

export interface CallerOptions {
  slice: Slice;
  roomForCall(): Promise<void>;
  hasUnstartedItems(): boolean;
  /** Told of a fault that is neither the item's nor the provider's, such as the database's. */
  onFailure(error: unknown): void;
}

interface Health {
  answers: number;
  /** First tries that have failed since the last answer. */
  streak: number;
}

/**
 * A slice's way to call models: no more at once than its concurrency, with retries. A `ModelFailure` that comes out is
 * the item's own. One that every item would meet pauses the job instead, and the item stays pending.
 */
export function createCaller(models: Models, clock: Clock, options: CallerOptions): Call {
  const { slice, roomForCall, hasUnstartedItems, onFailure } = options;
  const { stopping } = slice;
  const callOptions = { account: slice.account, signal: slice.aborted, waitSignal: stopping, priority: "job" as const };
  const healthOf = new Map<string, Health>();
  const line: Array<() => void> = [];
  let inFlight = 0;

  // A call that is backing off holds no place, so a few bad items don't hold up the rest.
  async function tryOnce(ref: ModelRef, request: ModelRequest): Promise<Reply> {
    if (inFlight < slice.concurrency) inFlight++;
    else await new Promise<void>((resolve) => line.push(resolve));
    try {
      await roomForCall();
      stopping.throwIfAborted();
      return await models.call(ref, request, callOptions);
    } catch (error) {
      // Before the place is passed on, so that the next in line sends nothing.
      if (error instanceof ModelFailure && error.needsUser) slice.pause(pauseFor(ref, error));
      throw error;
    } finally {
      const next = line.shift();
      // A turn later, by which time this call's result has reached the writer and counts against `roomForCall`.
      if (next) setImmediate(next);
      else inFlight--;
    }
  }

  function isProvidersFault(failure: ModelFailure, health: Health, answersBefore: number): boolean {
    if (failure.kind === "unreachable" || failure.kind === "rate_limited") return true;
    if (failure.kind !== "transient" || health.answers > answersBefore) return false;
    return GATEWAY_STATUSES.includes(failure.details.status ?? 0) || (health.streak >= STREAK && hasUnstartedItems());
  }

  return async (ref, request) => {
    const health = healthOf.get(ref.model) ?? { answers: 0, streak: 0 };
    healthOf.set(ref.model, health);
    let first: { at: number; answers: number } | undefined;
    for (let tries = 1; ; tries++) {
      try {
        const reply = await tryOnce(ref, request);
        health.answers++;
        health.streak = 0;
        return reply;
      } catch (failure) {
        stopping.throwIfAborted();
        if (!(failure instanceof ModelFailure)) onFailure(failure);
        if (!(failure instanceof ModelFailure) || !failure.retryable) throw failure;
        if (!first) health.streak++;
        first ??= { at: clock.now(), answers: health.answers };
        const overdue = failure.kind === "unreachable" && clock.now() - first.at > UNREACHABLE_MS;
        const wait = overdue ? null : retryWait(failure, tries, failure.kind === "rate_limited" ? MAX_TRIES : TRIES);
        if (wait === null && isProvidersFault(failure, health, first.answers)) slice.pause(pauseFor(ref, failure));
        stopping.throwIfAborted();
        if (wait === null) throw failure;
        await clock.sleep(wait, stopping);
      }
    }
  };
}

/** For a check or a logged output, which say that they need no model. */
export const noCalls: Call = () => Promise.reject(new Error("A model was called by something that has none"));

function pauseFor({ model }: ModelRef, { kind, message: cause, details }: ModelFailure): Pause {
  const provider = (message: string): Pause => ({ reason: "provider", message, cause });
  switch (kind) {
    case "budget":
      return {
        reason: "budget",
        message: "The budget can't cover another call. Resume with a higher one.",
        cause,
        shortGrantId: details.grantId,
      };
    case "bad_key":
      return provider(`The provider of ${model} refused its key. Mend the key in Settings, then resume.`);
    case "quota":
      return provider(`The quota for ${model} is spent. Add credit with its provider, then resume.`);
    case "unavailable":
      return provider(
        `${model} is not available. If that name is wrong, start a new run with the right one. Otherwise check its provider's address and key, then resume.`,
      );
    case "rate_limited":
      return provider(`The provider of ${model} keeps refusing calls as too many. Resume later.`);
    default:
      return provider(`The provider of ${model} is down or can't be reached. Resume once it is back.`);
  }
}
