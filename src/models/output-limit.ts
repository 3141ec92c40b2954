import { formatCount } from "../core/format.ts";
import { ModelFailure } from "./failure.ts";
import { worstCostOf } from "./prices.ts";
import type { Model } from "./registry.ts";
import type { ModelRequest } from "./request.ts";
import type { Amount } from "./spending/amount.ts";
import { estimateInputTokens } from "./tokens.ts";

/** A request that leaves less than this for the answer doesn't fit. */
const LEAST_ROOM_TO_ANSWER = 256;
/** The share of our estimate that English prose really takes. */
const PROSE_SHARE = 0.75;

/** The request's output limit, lowered to what the window leaves if it is only a default. It may ask the provider. */
export async function limitWithinWindow(model: Model, request: ModelRequest): Promise<number> {
  const { maxOutputTokens, minOutputTokens } = request;
  const window = await model.window();
  if (window === null) return maxOutputTokens;
  const input = estimateInputTokens(request);
  const needed = input + Math.min(maxOutputTokens, LEAST_ROOM_TO_ANSWER);
  if (model.endpoint.type.loadedWindow && needed > window) {
    const message = `This request needs about ${needed} tokens, and ${model.id} is loaded with a window of ${window}. Ollama would silently drop its start. Restart Ollama with a larger OLLAMA_CONTEXT_LENGTH.`;
    throw new ModelFailure("overflow", message, { window });
  }
  if (minOutputTokens === undefined) return maxOutputTokens;
  // The estimate errs high, so for an input that nearly fills the window it would leave the answer far too little.
  const left = Math.max(window - input, Math.floor((window - input * PROSE_SHARE) / 2), LEAST_ROOM_TO_ANSWER);
  return Math.min(maxOutputTokens, left);
}

/** The largest output limit whose worst case fits in `left`. It may be below zero. */
export function limitWithinBudget({ tariff }: Model, inputTokens: number, left: Amount): number {
  const byTokens = left.tokens - inputTokens;
  if (!tariff) return byTokens;
  const inputUsd = worstCostOf(tariff, inputTokens, 0);
  const usdPerToken = (worstCostOf(tariff, inputTokens, 1e6) - inputUsd) / 1e6;
  return usdPerToken > 0 ? Math.min(byTokens, Math.floor((left.usd - inputUsd) / usdPerToken)) : byTokens;
}

/** `shortfall` is the refusal of the call's full worst case. */
export function cutOffByBudget(shortfall: ModelFailure, limit: number): ModelFailure {
  const message = `A reply was cut off at ${formatCount(limit)} tokens, which was all that the budget left room for. ${shortfall.message}`;
  return new ModelFailure("budget", message, shortfall.details);
}
