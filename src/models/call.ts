import { setMaxListeners } from "node:events";
import { UserError } from "../core/errors.ts";
import type { ModelRef, Usage } from "../core/models/model.ts";
import type { Platform } from "../platform/platform.ts";
import { chargeOf, chargeOfFailure, learnFromBill, worstCaseOf } from "./charges.ts";
import { ModelFailure } from "./failure.ts";
import { createLimiters, type Priority } from "./limiter.ts";
import { cutOffByBudget, limitWithinBudget, limitWithinWindow } from "./output-limit.ts";
import type { Model, Registry } from "./registry.ts";
import type { Answer, ModelRequest, Reply } from "./request.ts";
import { type SendOptions, send } from "./send.ts";
import type { Account } from "./spending/account.ts";
import type { Charge } from "./spending/amount.ts";
import { type Excess, NO_EXCESS } from "./spending/first-calls.ts";
import { mostInputTokens } from "./tokens.ts";
import { presentable } from "./wire/classify.ts";
import { isPossible } from "./wire/usage.ts";

export interface CallOptions extends SendOptions {
  account: Account;
  /** Takes the place of `signal` until the request is sent, so that a pause can let paid calls finish. */
  waitSignal?: AbortSignal;
  /** `chat` goes ahead of `job` in the provider's queue. */
  priority: Priority;
}

/** One try: reserves, queues, calls and prices. Throws a `ModelFailure`, and never retries. */
export type Call = (ref: ModelRef, request: ModelRequest, options: CallOptions) => Promise<Reply>;

export function createCall(platform: Platform, registry: Registry): Call {
  const limiters = createLimiters(platform);

  return async (ref, request, options) => {
    const { signal, waitSignal = signal, priority } = options;
    waitSignal.throwIfAborted();
    // All the calls of a job listen to one signal.
    setMaxListeners(0, signal, waitSignal);
    const model = await registry.resolve(ref).catch(asUnavailable);
    const { provider, address, maxConcurrency, secrets, type } = model.endpoint;
    const generates = request.textToEmbed === undefined;
    const needsWindow = generates && (type.loadedWindow !== undefined || request.minOutputTokens !== undefined);
    const wanted = needsWindow
      ? limitWithinWindow(model, request, await windowOf(model, waitSignal))
      : request.maxOutputTokens;

    const mostInput = mostInputTokens(request);
    const size = { input: mostInput, wanted, least: request.minOutputTokens ?? wanted };
    const { end, worstCase, limit, shortfall } = await reserve(model, size, options.account, waitSignal);
    const excessOf = (usage?: Usage | null): Excess | undefined =>
      usage ? { input: usage.input_tokens - mostInput, output: usage.output_tokens - limit } : undefined;
    const turn = await limiters
      .acquire(`${provider} ${address}`, maxConcurrency, priority, waitSignal)
      .catch((error: unknown) => {
        end({ type: "failed", charge: null });
        throw error;
      });

    const started = performance.now();
    let answer: Answer;
    try {
      const limited = limit === request.maxOutputTokens ? request : { ...request, maxOutputTokens: limit };
      answer = await send(model, limited, options);
      turn.succeeded();
    } catch (error) {
      const failure = presentable(error, secrets);
      const { details } = failure;
      if (details.usage && !isPossible(details.usage, mostInput, limit)) {
        Object.assign(details, { usage: undefined, billable: true });
      }
      if (details.usage) learnFromBill(model, mostInput, details.usage, null);
      const charge = signal.aborted ? worstCase : chargeOfFailure(model, worstCase, failure);
      end({ type: "failed", charge, excess: excessOf(details.usage) });
      if (failure.kind === "rate_limited") turn.rateLimited(failure.details.retryAfterMs);
      throw signal.aborted ? signal.reason : failure;
    } finally {
      turn.release();
    }

    if (answer.usage && !isPossible(answer.usage, mostInput, limit)) {
      answer.usage = null;
      answer.warnings.push(
        "The provider reported an impossible number of tokens, so the call counts at its worst case.",
      );
    }
    const charge = answer.usage ? chargeOf(model, answer.usage, answer.billedUsd) : worstCase;
    if (answer.usage) learnFromBill(model, mostInput, answer.usage, answer.billedUsd);
    // It would be stored and scored as the model's answer, when it shows only what was left of the budget.
    if (shortfall && answer.finish === "length" && answer.outputLimit === limit) {
      end({ type: "failed", charge, excess: excessOf(answer.usage) });
      throw cutOffByBudget(shortfall, limit);
    }
    end({ type: "replied", charge, excess: excessOf(answer.usage) });
    return replyOf(answer, charge, Math.round(performance.now() - started));
  };
}

/** In tokens: the most input, the output limit that is wanted, and the lowest that will do. */
interface CallSize {
  input: number;
  wanted: number;
  least: number;
}

/** Reserves the worst case of the largest output limit that can fit. `shortfall` is set if that is not the wanted one. */
async function reserve(model: Model, { input, wanted, least }: CallSize, account: Account, signal: AbortSignal) {
  let limit = wanted;
  let shortfall: ModelFailure | undefined;
  for (;;) {
    let excess = NO_EXCESS;
    const hiddenInput = (): number => Math.max(model.learned.hiddenInputTokens, excess.input);
    const worstCaseWith = (assumed: Excess): Charge => {
      excess = assumed;
      return worstCaseOf(model, input + hiddenInput(), limit + excess.output);
    };
    try {
      return { limit, shortfall, ...(await account.reserve({ type: "model", id: model.id }, worstCaseWith, signal)) };
    } catch (error) {
      if (!(error instanceof ModelFailure) || !error.details.left || limit <= least) throw error;
      // A lower output limit saves no call.
      if (error.details.left.calls < 1) throw error;
      shortfall ??= error;
      const fitting = limitWithinBudget(model, input + hiddenInput(), error.details.left) - excess.output;
      limit = Math.max(least, Math.min(limit - 1, fitting));
    }
  }
}

function asUnavailable(error: unknown): never {
  throw error instanceof UserError ? new ModelFailure("unavailable", error.message) : error;
}

/** The answers that have arrived. Listening for an abort in every call would be a large part of its cost. */
const arrived = new WeakSet<Promise<unknown>>();

/** Others share the request for the window, so it goes on without a caller that aborts. */
function windowOf(model: Model, signal: AbortSignal): Promise<number | null> {
  const window = model.window();
  if (arrived.has(window)) return window;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    signal.addEventListener("abort", abort);
    window.then(resolve, reject).finally(() => {
      arrived.add(window);
      signal.removeEventListener("abort", abort);
    });
  });
}

const replyOf = (answer: Answer, charge: Charge, latencyMs: number): Reply =>
  Object.assign(answer, {
    text: answer.parts.map((part) => (part.type === "text" ? part.text : "")).join(""),
    toolCalls: answer.parts.filter((part) => part.type === "tool_call"),
    costUsd: charge.confirmed ? charge.usd : null,
    latencyMs,
    charge,
  });
