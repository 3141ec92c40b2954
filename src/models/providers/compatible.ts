import type { MetadataExtractor } from "@ai-sdk/openai-compatible";
import type { JSONObject, LanguageModelV3Message } from "@ai-sdk/provider";
import { z } from "zod";
import type { ReasoningEffort } from "../../core/models/parameters.ts";
import { isStrict } from "../wire/schemas.ts";
import {
  type Adapter,
  type AdapterRequest,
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

/** llama.cpp reads only the chat template's own switches, whose names differ by model. vLLM reads both. */
function reasoningFields(effort: ReasoningEffort): JSONObject {
  const thinks = effort !== "none";
  const chat_template_kwargs = {
    enable_thinking: thinks,
    thinking: thinks,
    ...(thinks && { reasoning_effort: effort }),
  };
  return { reasoning_effort: effort, chat_template_kwargs };
}

export interface CompatibleOptions {
  /** The fields that this kind of server needs in a request, besides the common ones. */
  fieldsFor(request: AdapterRequest): JSONObject | undefined;
  metadataExtractor?: MetadataExtractor;
}

export async function compatibleAdapter(
  { address, key, http }: Connection,
  name: string,
  { fieldsFor, metadataExtractor }: CompatibleOptions,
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
    prepare(plain, request) {
      const { tools, schema, topLogprobs } = request;
      const fields = fieldsFor(request);
      const options = tools ? { ...plain, prompt: plain.prompt.map(replaySignatures) } : plain;
      if (!fields && !schema && topLogprobs === undefined) return options;
      const logprobs = topLogprobs === undefined ? {} : { logprobs: true, top_logprobs: topLogprobs };
      return {
        ...options,
        providerOptions: { server: { strictJsonSchema: isStrict(schema), ...logprobs, ...fields } },
      };
    },
    logprobsOf: ({ response }) => BodyWithLogprobs.safeParse(response?.body).data?.choices[0]?.logprobs.content ?? null,
  };
}

/** Any server that speaks OpenAI's Chat Completions. */
export const compatible: ProviderType = {
  title: "OpenAI-compatible server",
  needs: "address",
  logprobs: true,
  adapter: (connection, name) =>
    compatibleAdapter(connection, name, { fieldsFor: ({ effort }) => effort && reasoningFields(effort) }),

  async listModels(connection) {
    const body = await connection.http.json(`${connection.address}/models`, { headers: bearer(connection) });
    return (parseListing(Listing, body, connection).data ?? []).map((model) => ({
      name: model.id,
      window: model.meta?.n_ctx ?? model.max_model_len ?? model.context_length ?? model.context_window,
    }));
  },
};
