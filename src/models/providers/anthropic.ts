import { z } from "zod";
import type { ReasoningEffort } from "../../core/models/parameters.ts";
import { thinkingBudget } from "../abilities.ts";
import { type Family, familyOf } from "../families.ts";
import { markForCache } from "../wire/prompt.ts";
import { withObjectRoot, withSchemaInPrompt } from "../wire/schemas.ts";
import { sdkClient } from "../wire/sdk-client.ts";
import { type Adapter, type AdapterRequest, type ProviderType, parseListing, Window } from "./provider.ts";

const Listing = z.object({ data: z.array(z.object({ id: z.string(), max_input_tokens: Window })) });

const CACHED = { cacheControl: { type: "ephemeral" } };
const MIN_THINKING_BUDGET = 1024;

interface Thinking {
  type?: "disabled" | "adaptive" | "enabled";
  effort?: ReasoningEffort;
  /** For the models that take no level. */
  budgetTokens?: number;
}

export function claudeThinking(family: Family, { effort, maxOutputTokens, warn }: AdapterRequest): Thinking {
  if (effort === undefined) return {};
  if (effort === "none") return { type: "disabled" };
  if (!family.usesThinkingBudget) return { type: "adaptive", effort: effort === "minimal" ? "low" : effort };
  const budgetTokens = thinkingBudget(effort, maxOutputTokens);
  if (budgetTokens >= MIN_THINKING_BUDGET) return { type: "enabled", budgetTokens };
  warn("This model did not reason, because that needs an output limit of at least 1,280 tokens.");
  return {};
}

/** Other hosts than Anthropic get a schema only as a forced tool call, and cache marks only on messages. */
export function prepareForClaude(name: string, { atAnthropic = true } = {}): Adapter["prepare"] {
  const family = familyOf(name);
  return (plain, request) => {
    const { effort, ...thinking } = claudeThinking(family, request);
    // Older models get a schema as a forced tool call, which thinking doesn't allow.
    const options = thinking.budgetTokens || !atAnthropic ? withSchemaInPrompt(plain) : withObjectRoot(plain);
    // The request's own cache mark follows its end as a conversation grows.
    const marksRequest = atAnthropic && request.cache === true;
    return {
      ...options,
      // The adapter adds the thinking budget to the limit.
      maxOutputTokens: request.maxOutputTokens - (thinking.budgetTokens ?? 0),
      prompt: markForCache(options.prompt, marksRequest ? "prefix" : request.cache, { anthropic: CACHED }),
      providerOptions: {
        anthropic: { ...(marksRequest && CACHED), ...(thinking.type && { thinking, effort }) },
      },
    };
  };
}

export const anthropic: ProviderType = {
  title: "Anthropic",
  needs: "key",
  defaultAddress: "https://api.anthropic.com/v1",
  // Anthropic's own SDKs take this variable without the version.
  addressFrom: (env) => env.ANTHROPIC_BASE_URL?.replace(/(?<=.)(\/v1)?\/*$/, "/v1"),
  keyVariables: ["ANTHROPIC_API_KEY"],
  catalogue: "anthropic",
  logprobs: false,

  async adapter({ address, key, http }, name) {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    return {
      client: sdkClient(createAnthropic({ baseURL: address, apiKey: key ?? "", fetch: http.fetch })(name)),
      prepare: prepareForClaude(name),
    };
  },

  async listModels(connection) {
    const headers = { "x-api-key": connection.key ?? "", "anthropic-version": "2023-06-01" };
    const body = await connection.http.json(`${connection.address}/models?limit=1000`, { headers });
    return parseListing(Listing, body, connection).data.map((model) => ({
      name: model.id,
      window: model.max_input_tokens,
    }));
  },
};
