import type { LanguageModelV3 } from "@ai-sdk/provider";
import { z } from "zod";
import { sdkEmbed } from "../wire/embeddings.ts";
import { isStrict, withObjectRoot } from "../wire/schemas.ts";
import { sdkClient } from "../wire/sdk-client.ts";
import { type Adapter, bearer, Logprobs, type ProviderType, parseListing } from "./provider.ts";

const Listing = z.object({ data: z.array(z.object({ id: z.string() })) });

export const responsesAdapter = (model: LanguageModelV3): Adapter => ({
  client: sdkClient(model),
  prepare: (options, { schema, topLogprobs, effort }) => ({
    ...withObjectRoot(options),
    // Left unsaid, tools are made strict, and the model then fills in every optional argument.
    tools: options.tools?.map((tool) => ({ ...tool, strict: false })),
    providerOptions: {
      // With nothing stored at OpenAI, reasoning comes back encrypted and is replayed from our own log.
      openai: {
        store: false,
        strictJsonSchema: isStrict(schema),
        logprobs: topLogprobs,
        reasoningEffort: effort,
        // The adapter drops the effort for a name that it doesn't know.
        forceReasoning: effort && effort !== "none" ? true : undefined,
      },
    },
  }),
  logprobsOf: ({ providerMetadata }) =>
    Logprobs.safeParse([(providerMetadata?.openai ?? providerMetadata?.azure)?.logprobs].flat(2)).data ?? null,
});

export const openai: ProviderType = {
  title: "OpenAI",
  needs: "key",
  defaultAddress: "https://api.openai.com/v1",
  addressFrom: (env) => env.OPENAI_BASE_URL,
  keyVariables: ["OPENAI_API_KEY"],
  catalogue: "openai",
  logprobs: true,

  async adapter({ address, key, http }, name) {
    const { createOpenAI } = await import("@ai-sdk/openai");
    const provider = createOpenAI({ baseURL: address, apiKey: key ?? "", fetch: http.fetch });
    return { ...responsesAdapter(provider.responses(name)), embed: sdkEmbed(() => provider.embeddingModel(name)) };
  },

  async listModels(connection) {
    const body = await connection.http.json(`${connection.address}/models`, { headers: bearer(connection) });
    return parseListing(Listing, body, connection).data.map(({ id }) => ({ name: id }));
  },
};
