import type { MetadataExtractor } from "@ai-sdk/openai-compatible";
import type { LanguageModelV3Message } from "@ai-sdk/provider";
import { z } from "zod";
import { isStrict } from "../wire/schemas.ts";
import {
  type Adapter,
  bearer,
  type Connection,
  Logprobs,
  type ProviderType,
  parseListing,
  Window,
} from "./provider.ts";

const Listing = z.object({
  data: z
    .array(
      z.object({
        id: z.string(),
        max_model_len: Window,
        context_length: Window,
        context_window: Window,
        meta: z.object({ n_ctx: Window }).nullish().catch(null),
      }),
    )
    .nullable(),
});

const BodyWithLogprobs = z.object({ choices: z.array(z.object({ logprobs: z.object({ content: Logprobs }) })) });

/** The adapter files Gemini's thought signature under our name for the server, and looks for it under "google". */
function replaySignatures(message: LanguageModelV3Message): LanguageModelV3Message {
  if (message.role !== "assistant") return message;
  const content = message.content.map((part) =>
    part.providerOptions?.server ? { ...part, providerOptions: { google: part.providerOptions.server } } : part,
  );
  return { ...message, content };
}

export async function compatibleAdapter(
  { address, key, http }: Connection,
  name: string,
  metadataExtractor?: MetadataExtractor,
): Promise<Required<Omit<Adapter, "contentOf">>> {
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  const provider = createOpenAICompatible({
    name: "server",
    baseURL: address,
    apiKey: key ?? undefined,
    fetch: http.fetch,
    includeUsage: true,
    supportsStructuredOutputs: true,
    metadataExtractor,
  });
  return {
    model: provider.chatModel(name),
    prepare(plain, { tools, schema, topLogprobs }) {
      const options = tools ? { ...plain, prompt: plain.prompt.map(replaySignatures) } : plain;
      if (!schema && topLogprobs === undefined) return options;
      const logprobs = topLogprobs === undefined ? {} : { logprobs: true, top_logprobs: topLogprobs };
      return { ...options, providerOptions: { server: { strictJsonSchema: isStrict(schema), ...logprobs } } };
    },
    logprobsOf: ({ response }) => BodyWithLogprobs.safeParse(response?.body).data?.choices[0]?.logprobs.content ?? null,
  };
}

/** Any server that speaks OpenAI's Chat Completions. */
export const compatible: ProviderType = {
  title: "OpenAI-compatible server",
  needs: "address",
  logprobs: true,
  adapter: (connection, name) => compatibleAdapter(connection, name),

  async listModels(connection) {
    const body = await connection.http.json(`${connection.address}/models`, { headers: bearer(connection) });
    return (parseListing(Listing, body, connection).data ?? []).map((model) => ({
      name: model.id,
      window: model.meta?.n_ctx ?? model.max_model_len ?? model.context_length ?? model.context_window,
    }));
  },
};
