import { setMaxListeners } from "node:events";
import { UserError } from "../core/errors.ts";
import type { ModelRef, Usage } from "../core/models/model.ts";
import type { Platform } from "../platform/platform.ts";
import { ModelFailure } from "./failure.ts";
import { createLimiters, type Priority } from "./limiter.ts";
import { costOf, worstCostOf } from "./prices.ts";
import type { Model, Registry } from "./registry.ts";
import type { Answer, Delta, ModelRequest, Reply } from "./request.ts";
import type { Account } from "./spending/account.ts";
import type { Charge } from "./spending/amount.ts";
import { estimateInputTokens, mostInputTokens } from "./tokens.ts";
import { presentable } from "./wire/classify.ts";
import { exchange } from "./wire/exchange.ts";
import { mendHistory, TURN_COMPLAINT, takeTurns } from "./wire/history.ts";
import { callOptionsOf } from "./wire/prompt.ts";

/** A request that leaves less than this for the answer doesn't fit. */
const LEAST_ROOM_TO_ANSWER = 256;

export interface CallOptions {
  account: Account;
  /** Aborting rejects the call with the signal's reason, wherever it is waiting. */
  signal: AbortSignal;
  /** Takes the place of `signal` until the request is sent, so that a pause can let paid calls finish. */
  waitSignal?: AbortSignal;
  /** `chat` goes ahead of `job` in the provider's queue. */
  priority: Priority;
  /** Sent as `X-Whetstone-Conversation-Id`. */
  conversationId?: string;
  /** With this the reply is streamed. */
  onDelta?(delta: Delta): void;
}

/** One try: reserves, queues, calls and prices. Throws a `ModelFailure`, and never retries. */
export type Call = (ref: ModelRef, request: ModelRequest, options: CallOptions) => Promise<Reply>;

export function createCall(platform: Platform, registry: Registry): Call {
  const limiters = createLimiters(platform);

  return async (ref, request, options) => {
    const { account, signal, waitSignal = signal, priority } = options;
    waitSignal.throwIfAborted();
    // All the calls of a job listen to one signal.
    setMaxListeners(0, signal, waitSignal);
    const model = await registry.resolve(ref).catch(asUnavailable);
    const { provider, address, maxConcurrency, key, type } = model.endpoint;
    if (type.loadedWindow) await unlessAborted(checkFits(model, request), waitSignal);

    const mostInput = mostInputTokens(request);
    const worstCase = worstCaseOf(model, mostInput + model.learned.hiddenInputTokens, request.maxOutputTokens);
    const end = await account.reserve(model.id, worstCase, waitSignal);
    const turn = await limiters
      .acquire(`${provider} ${address}`, maxConcurrency, priority, waitSignal)
      .catch((error: unknown) => {
        end({ type: "failed", charge: null });
        throw error;
      });

    try {
      const started = performance.now();
      const answer = await ask(model, request, options);
      const latencyMs = Math.round(performance.now() - started);
      const charge = answer.usage ? chargeOf(model, answer.usage) : worstCase;
      // A server may add a prompt of its own, which the next reservations have to allow for.
      const hidden = (answer.usage?.input_tokens ?? 0) - mostInput;
      model.learned.hiddenInputTokens = Math.max(model.learned.hiddenInputTokens, hidden);
      end({ type: "replied", charge });
      turn.succeeded();
      return replyOf(answer, charge, latencyMs);
    } catch (error) {
      const failure = presentable(error, key);
      end({ type: "failed", charge: signal.aborted || failure.details.billable ? worstCase : null });
      if (failure.kind === "rate_limited") turn.rateLimited(failure.details.retryAfterMs);
      throw signal.aborted ? signal.reason : failure;
    } finally {
      turn.release();
    }
  };
}

function asUnavailable(error: unknown): never {
  throw error instanceof UserError ? new ModelFailure("unavailable", error.message) : error;
}

/** For work that others share, and so goes on without this caller. */
function unlessAborted(work: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

async function checkFits(model: Model, request: ModelRequest): Promise<void> {
  const window = await model.window();
  const tokens = estimateInputTokens(request) + Math.min(request.maxOutputTokens, LEAST_ROOM_TO_ANSWER);
  if (window === null || tokens <= window) return;
  const message = `This request needs about ${tokens} tokens, and ${model.id} is loaded with a window of ${window}. Ollama would silently drop its start. Restart Ollama with a larger OLLAMA_CONTEXT_LENGTH.`;
  throw new ModelFailure("overflow", message, { window });
}

async function ask(model: Model, request: ModelRequest, options: CallOptions): Promise<Answer> {
  const { takesTurns } = model.learned;
  const history = mendHistory(request.messages);
  const callOptions = callOptionsOf(request, takesTurns ? takeTurns(history) : history);
  callOptions.abortSignal = options.signal;
  if (options.conversationId) callOptions.headers = { "X-Whetstone-Conversation-Id": options.conversationId };
  try {
    return await exchange(await model.adapter(), request, callOptions, options.onDelta);
  } catch (error) {
    const refused = error instanceof ModelFailure && error.details.status !== undefined;
    if (takesTurns || !refused || !TURN_COMPLAINT.test(error.message)) throw error;
    model.learned.takesTurns = true;
    return ask(model, request, options);
  }
}

const worstCaseOf = ({ tariff }: Model, inputTokens: number, outputTokens: number): Charge => ({
  usd: tariff && worstCostOf(tariff, inputTokens, outputTokens),
  tokens: inputTokens + outputTokens,
  confirmed: false,
});

const chargeOf = ({ tariff }: Model, usage: Usage): Charge => ({
  usd: tariff && costOf(tariff, usage),
  tokens: usage.input_tokens + usage.output_tokens,
  confirmed: true,
});

const replyOf = (answer: Answer, charge: Charge, latencyMs: number): Reply =>
  Object.assign(answer, {
    text: answer.parts.map((part) => (part.type === "text" ? part.text : "")).join(""),
    toolCalls: answer.parts.filter((part) => part.type === "tool_call"),
    costUsd: charge.confirmed ? charge.usd : null,
    latencyMs,
    charge,
  });
