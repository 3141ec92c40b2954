import type { LanguageModelV3CallOptions } from "@ai-sdk/provider";
import { z } from "zod";
import { withObjectRoot } from "../wire/schemas.ts";
import { type ProviderType, parseListing, Window } from "./provider.ts";

const Listing = z.object({ data: z.array(z.object({ id: z.string(), max_input_tokens: Window })) });

const CACHED = { anthropic: { cacheControl: { type: "ephemeral" } } };

/**
 * The request's own mark follows its end as a conversation grows. The mark on the system prompt lets other
 * conversations, and this one after a compaction, reuse the tools and the instructions.
 */
const withCaching = (options: LanguageModelV3CallOptions): LanguageModelV3CallOptions => ({
  ...options,
  prompt: options.prompt.map((message, index) =>
    index === 0 && message.role === "system" ? { ...message, providerOptions: CACHED } : message,
  ),
  providerOptions: CACHED,
});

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
      model: createAnthropic({ baseURL: address, apiKey: key ?? "", fetch: http.fetch })(name),
      prepare: (options, { cache }) => (cache ? withCaching(withObjectRoot(options)) : withObjectRoot(options)),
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
