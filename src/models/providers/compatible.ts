import type { MetadataExtractor } from "@ai-sdk/openai-compatible";
import type { JSONObject, LanguageModelV3Message } from "@ai-sdk/provider";
import { z } from "zod";
import { isJsonObject, type JsonObject, parseArguments } from "../../core/json.ts";
import type { AdaptationName } from "../../core/models/adaptations.ts";
import type { ReasoningEffort } from "../../core/models/parameters.ts";
import { isStrict, withSchemaShown, withToolsOverSchema } from "../wire/schemas.ts";
import {
  type Adapter,
  type AdapterRequest,
  bearer,
  type Connection,
  type ListedModel,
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
        max_context_length: Window,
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

/** Changes a request's JSON in place. */
export type BodyEdit = (body: JsonObject & { messages: JsonObject[] }) => void;

export const eachReply =
  (edit: (reply: JsonObject) => void): BodyEdit =>
  ({ messages }) => {
    for (const message of messages) if (message.role === "assistant") edit(message);
  };

const BODY_EDITS: Partial<Record<AdaptationName, BodyEdit>> = {
  max_completion_tokens: (body) =>
    Object.assign(body, { max_completion_tokens: body.max_tokens, max_tokens: undefined }),
  no_stream_options: (body) => Object.assign(body, { stream_options: undefined }),
  no_chat_template_kwargs: (body) => Object.assign(body, { chat_template_kwargs: undefined }),
  always_replay_reasoning: eachReply((reply) => {
    reply.reasoning_content ??= "";
  }),
  object_arguments: eachReply(({ tool_calls }) => {
    for (const { function: called } of Array.isArray(tool_calls) ? tool_calls : []) {
      if (isJsonObject(called)) called.arguments = parseArguments(String(called.arguments));
    }
  }),
};

export interface CompatibleOptions {
  /** The fields that this kind of server needs in a request, besides the common ones. */
  fieldsFor(request: AdapterRequest): JSONObject | undefined;
  editFor?(request: AdapterRequest): BodyEdit | undefined;
  metadataExtractor?: MetadataExtractor;
}

export async function compatibleAdapter(
  connection: Connection,
  name: string,
  { fieldsFor, editFor, metadataExtractor }: CompatibleOptions,
): Promise<Adapter & Required<Pick<Adapter, "prepare">>> {
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  const modelWith = (edits: BodyEdit[]) =>
    createOpenAICompatible({
      name: "server",
      baseURL: connection.address,
      headers: bearer(connection),
      fetch: connection.http.fetch,
      includeUsage: true,
      supportsStructuredOutputs: true,
      metadataExtractor,
      transformRequestBody(body) {
        for (const edit of edits) edit(body as Parameters<BodyEdit>[0]);
        return body;
      },
    }).chatModel(name);
  return {
    model: modelWith([]),
    modelFor(request) {
      const edits = [editFor?.(request), ...request.adaptations.map((each) => BODY_EDITS[each])].filter(
        (edit) => edit !== undefined,
      );
      return edits.length > 0 ? modelWith(edits) : undefined;
    },
    prepare(plain, request) {
      const { tools, schema, topLogprobs } = request;
      const fields = fieldsFor(request);
      const replayed = tools ? { ...plain, prompt: plain.prompt.map(replaySignatures) } : plain;
      if (!fields && !schema && topLogprobs === undefined) return replayed;
      // Local servers only constrain the tokens to a schema. The model never sees it, or its descriptions.
      const options = withSchemaShown(withToolsOverSchema(replayed));
      const logprobs = topLogprobs === undefined ? {} : { logprobs: true, top_logprobs: topLogprobs };
      return {
        ...options,
        providerOptions: { server: { strictJsonSchema: isStrict(schema), ...logprobs, ...fields } },
      };
    },
    logprobsOf: chatLogprobsOf,
  };
}

export const chatLogprobsOf: Adapter["logprobsOf"] = ({ response }) =>
  BodyWithLogprobs.safeParse(response?.body).data?.choices[0]?.logprobs.content ?? null;

export async function listCompatibleModels(connection: Connection): Promise<ListedModel[]> {
  const body = await connection.http.json(`${connection.address}/models`, { headers: bearer(connection) });
  return (parseListing(Listing, body, connection).data ?? []).map((model) => ({
    name: model.id,
    window:
      model.meta?.n_ctx ??
      model.max_model_len ??
      model.context_length ??
      model.context_window ??
      model.max_context_length,
  }));
}

/** Any server that speaks OpenAI's Chat Completions. */
export const compatible: ProviderType = {
  title: "OpenAI-compatible server",
  needs: "address",
  logprobs: true,
  speaksChatCompletions: true,
  adapter: (connection, name) =>
    compatibleAdapter(connection, name, { fieldsFor: ({ effort }) => effort && reasoningFields(effort) }),
  listModels: listCompatibleModels,
};
