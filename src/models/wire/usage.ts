import type { LanguageModelV3Usage } from "@ai-sdk/provider";
import { z } from "zod";
import { isJsonObject } from "../../core/json.ts";
import type { Usage } from "../../core/models/model.ts";

/** No server adds this many tokens of its own to a request or a reply. A count beyond it is a fault, such as 2³² − 1. */
const MOST_UNEXPECTED_TOKENS = 1_000_000;
const MOST_USD_PER_CALL = 1000;

const count = (tokens: unknown): number => (typeof tokens === "number" ? Math.max(0, Math.round(tokens)) : 0);

/** Adapters fill a missing count with zero. Half a count would pass for the whole bill, so it is taken as none. */
export function usageOf({ inputTokens, outputTokens, raw }: LanguageModelV3Usage): Usage | null {
  const input_tokens = count(inputTokens.total);
  // Some servers count reasoning only in the total.
  const output_tokens = Math.max(count(outputTokens.total), count(raw?.total_tokens) - input_tokens);
  const lacksOutput = output_tokens === 0 && raw?.prompt_tokens !== undefined && raw.completion_tokens !== 0;
  if (input_tokens === 0 || lacksOutput) return null;
  const details = raw?.prompt_tokens_details;
  return {
    input_tokens,
    output_tokens,
    cache_read_tokens: count(inputTokens.cacheRead),
    cache_write_tokens: count(inputTokens.cacheWrite ?? (isJsonObject(details) && details.cache_write_tokens)),
  };
}

const Dollars = z.number().min(0).max(MOST_USD_PER_CALL);
const Bill = z.object({
  cost: Dollars,
  is_byok: z.boolean().nullish(),
  cost_details: z.object({ upstream_inference_cost: Dollars.nullish() }).nullish(),
});

/** The cost in OpenRouter's usage. With the user's own upstream key, `cost` is only OpenRouter's fee. */
export function billedUsdIn(usage: unknown): number | null {
  const { data } = Bill.safeParse(usage);
  return data ? data.cost + ((data.is_byok && data.cost_details?.upstream_inference_cost) || 0) : null;
}

/** The usage in a body or an event that no adapter will read because it holds an error, in any provider's terms. */
export function usageBeside(body: unknown): Usage | undefined {
  if (!isJsonObject(body)) return undefined;
  const raw = body.usage ?? body.usageMetadata;
  if (!isJsonObject(raw)) return usageBeside(body.response ?? body.error);
  const sum = (...names: string[]) => names.reduce((total, name) => total + count(raw[name]), 0);
  const first = (...names: string[]) => names.map((name) => count(raw[name])).find(Boolean) ?? 0;
  // Only Anthropic and Bedrock name these, and leave them out of the input.
  const cache_read_tokens = sum("cache_read_input_tokens", "cacheReadInputTokens");
  const cache_write_tokens = sum("cache_creation_input_tokens", "cacheWriteInputTokens");
  const input_tokens =
    first("prompt_tokens") ||
    first("input_tokens", "inputTokens", "promptTokenCount") + cache_read_tokens + cache_write_tokens;
  const output_tokens = Math.max(
    first("completion_tokens", "output_tokens", "outputTokens") + sum("candidatesTokenCount", "thoughtsTokenCount"),
    first("total_tokens", "totalTokens", "totalTokenCount") - input_tokens,
  );
  return input_tokens + output_tokens > 0
    ? { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens }
    : undefined;
}

/** Whether a call of at most these sizes can have had this usage. */
export const isPossible = (usage: Usage, mostInput: number, outputLimit: number): boolean =>
  Math.max(usage.input_tokens, usage.cache_read_tokens + usage.cache_write_tokens) <=
    mostInput + MOST_UNEXPECTED_TOKENS && usage.output_tokens <= outputLimit + MOST_UNEXPECTED_TOKENS;
