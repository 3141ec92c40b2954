import { formatCount } from "../core/format.ts";
import { ModelFailure } from "./failure.ts";
import { worstCostOf } from "./prices.ts";
import type { Model } from "./registry.ts";
import type { ModelRequest } from "./request.ts";
import type { Amount } from "./spending/amount.ts";
import { estimateInputTokens } from "./tokens.ts";
import { OVER_TOKENS_PER_MINUTE } from "./wire/classify.ts";

/** A request that leaves less than this for the answer doesn't fit. */
const LEAST_ROOM_TO_ANSWER = 256;
/** The share of our estimate that English prose really takes. */
const PROSE_SHARE = 0.75;

/** The request's output limit, lowered to what the model allows if it is only a default. */
export function limitWithinWindow(model: Model, request: ModelRequest, knownWindow: number | null): number {
  const { maxOutputTokens, minOutputTokens } = request;
  const window = knownWindow ?? Number.POSITIVE_INFINITY;
  const input = estimateInputTokens(request);
  const needed = input + Math.min(maxOutputTokens, LEAST_ROOM_TO_ANSWER);
  if (model.endpoint.type.loadedWindow && needed > window) {
    const message = `This request needs about ${needed} tokens, and ${model.id} is loaded with a window of ${window}. Ollama would silently drop its start. Restart Ollama with a larger OLLAMA_CONTEXT_LENGTH.`;
    throw new ModelFailure("overflow", message, { window });
  }
  if (minOutputTokens === undefined) return maxOutputTokens;
  const room = Math.min(window, model.learned.maxRequestTokens);
  // The estimate errs high, so for an input that nearly fills the window it would leave the answer far too little.
  const left = Math.max(room - input, Math.floor((room - input * PROSE_SHARE) / 2), LEAST_ROOM_TO_ANSWER);
  return Math.min(maxOutputTokens, model.learned.maxOutputTokens, left);
}

/** How Groq, OpenAI, DeepSeek, Anthropic and Bedrock name a model's largest output limit. */
const MAXIMUM_OUTPUT =
  /max(?:_\w+_|_|imum )tokens\b.{0,80}?(?:less than or equal to|at most|is \[1,|\d >|model limit of) `?(\d+)/is;

/** How vLLM and OpenRouter name the window when the input and the output limit together pass it. */
const MAXIMUM_CONTEXT = /maximum context length is (\d+)/i;

/** After a refusal of a default limit as too high: one that the provider would take, which is also remembered. */
export function limitAfterRefusal(model: Model, request: ModelRequest, failure: ModelFailure): number | undefined {
  if (request.minOutputTokens === undefined) return undefined;
  if (failure.kind === "overflow") return limitAfterOverflow(model, request, failure);
  const perMinute = tokensPerMinute(request, failure);
  const limit = perMinute?.roomForOutput ?? Number(MAXIMUM_OUTPUT.exec(failure.message)?.[1]);
  if (!(limit >= LEAST_ROOM_TO_ANSWER && limit < request.maxOutputTokens)) return undefined;
  if (perMinute) model.learned.maxRequestTokens = perMinute.allowed;
  else model.learned.maxOutputTokens = limit;
  return limit;
}

/** For a window that no list gave. Where the input takes most of it, the input is what has to shrink. */
function limitAfterOverflow(model: Model, request: ModelRequest, { message }: ModelFailure): number | undefined {
  const window = Number(MAXIMUM_CONTEXT.exec(message)?.[1]);
  const left = window - estimateInputTokens(request);
  if (!(left > window / 2 && left < request.maxOutputTokens)) return undefined;
  model.learned.maxRequestTokens = window;
  return left;
}

function tokensPerMinute({ maxOutputTokens }: ModelRequest, { message }: ModelFailure) {
  const [, allowed, requested] = OVER_TOKENS_PER_MINUTE.exec(message) ?? [];
  if (allowed === undefined) return undefined;
  return { allowed: Number(allowed), roomForOutput: maxOutputTokens - (Number(requested) - Number(allowed)) };
}

/** Says what to do about a request that is larger than a minute's allowance. Other failures are returned as they are. */
export function explainTokensPerMinute(request: ModelRequest, failure: ModelFailure): ModelFailure {
  const room = tokensPerMinute(request, failure)?.roomForOutput;
  if (room === undefined) return failure;
  // One long input is that item's fault, and must not pause its job.
  const isInputsFault = room < LEAST_ROOM_TO_ANSWER || request.minOutputTokens !== undefined;
  const advice = isInputsFault
    ? "This input is larger than the plan allows in a minute."
    : `The output limit counts against the plan's tokens a minute. Lower it to ${formatCount(room)} or less.`;
  return new ModelFailure(isInputsFault ? "bad_request" : "quota", `${advice} ${failure.message}`, failure.details);
}

/** The largest output limit whose worst case fits in `left`. It may be below zero. */
export function limitWithinBudget({ tariff, learned }: Model, inputTokens: number, left: Amount): number {
  const byTokens = left.tokens - inputTokens;
  if (!tariff) return byTokens;
  const inputUsd = worstCostOf(tariff, inputTokens, 0);
  const usdPerToken = (worstCostOf(tariff, inputTokens, 1e6) - inputUsd) / 1e6;
  return usdPerToken > 0
    ? Math.min(byTokens, Math.floor((left.usd - inputUsd - learned.surchargeUsd) / usdPerToken))
    : byTokens;
}

/** `shortfall` is the refusal of the call's full worst case. */
export function cutOffByBudget(shortfall: ModelFailure, limit: number): ModelFailure {
  const message = `A reply was cut off at ${formatCount(limit)} tokens, which was all that the budget left room for. ${shortfall.message}`;
  return new ModelFailure("budget", message, shortfall.details);
}
