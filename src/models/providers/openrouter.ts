import { flatTariff } from "../prices.ts";
import type { ChatMessage } from "../wire/chat/request.ts";
import { cacheMarkIndexes } from "../wire/prompt.ts";
import { withObjectRoot } from "../wire/schemas.ts";
import { billedUsdIn } from "../wire/usage.ts";
import { compatibleAdapter, listCompatibleModels } from "./compatible.ts";
import { collectReasoning, hostOfSignatures, replayReasoning } from "./openrouter-reasoning.ts";
import { type AdapterRequest, bearer, type ProviderType } from "./provider.ts";

/** Suffixes that change only how a request is routed, or add a web search. */
const ROUTING_SUFFIXES = /(:(nitro|floor|exacto|online))+$/;

/** Marks in the messages work at every host of Claude. */
function addCacheMarks(messages: ChatMessage[], cache: AdapterRequest["cache"]): void {
  for (const message of cacheMarkIndexes(messages, cache).map((index) => messages[index])) {
    if (typeof message?.content !== "string" || message.content === "") continue;
    message.content = [{ type: "text", text: message.content, cache_control: { type: "ephemeral" } }];
  }
}

function routingFor(name: string, { messages, topLogprobs }: AdapterRequest) {
  // Otherwise it may pick a host that gives none, and charge for the call.
  if (topLogprobs !== undefined) return { require_parameters: true };
  const host = name.includes("gemini") ? hostOfSignatures(messages) : undefined;
  return host && { order: [host], allow_fallbacks: false };
}

export const openrouter: ProviderType = {
  title: "OpenRouter",
  needs: "key",
  defaultAddress: "https://openrouter.ai/api/v1",
  addressFrom: (env) => env.OPENROUTER_BASE_URL,
  keyVariables: ["OPENROUTER_API_KEY"],
  catalogue: "openrouter",
  logprobs: true,

  async lookUp(name, inCatalogue) {
    const entry = await inCatalogue(name.replace(ROUTING_SUFFIXES, "").replace(/:free$/, ""));
    return name.endsWith(":free") ? { ...entry, tariff: flatTariff({ input: 0, output: 0 }) } : entry;
  },

  async adapter(connection, name) {
    const adapter = compatibleAdapter(connection, name, {
      collectMetadata: collectReasoning,
      editBody(body, request) {
        body.reasoning = request.effort && { effort: request.effort };
        body.provider = routingFor(name, request);
        if (name.includes("claude")) addCacheMarks(body.messages, request.cache);
      },
    });
    return {
      ...adapter,
      prepare: (options, request) =>
        adapter.prepare(withObjectRoot({ ...options, prompt: options.prompt.map(replayReasoning) }), request),
      billedUsdOf: ({ usage }) => billedUsdIn(usage.raw),
      contentOf({ content, providerMetadata }) {
        if (!providerMetadata?.openrouter) return content;
        const text = content.map((part) => (part.type === "reasoning" ? part.text : "")).join("");
        const rest = content.filter((part) => part.type !== "reasoning");
        return [{ type: "reasoning", text, providerMetadata: { openrouter: providerMetadata.openrouter } }, ...rest];
      },
    };
  },

  async listModels(connection) {
    // The list is public, so it would not show that the key is wrong.
    await connection.http.json(`${connection.address}/key`, { headers: bearer(connection) });
    return listCompatibleModels(connection);
  },
};
