import type { LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";
import type { JsonObject } from "../../../core/json.ts";
import type { AdaptationName } from "../../../core/models/adaptations.ts";
import { isStrict } from "../schemas.ts";

export interface ChatMessage extends JsonObject {
  role: "system" | "user" | "assistant" | "tool";
}

export interface ChatBody extends JsonObject {
  messages: ChatMessage[];
}

export interface ChatRequest {
  model: string;
  streams: boolean;
  topLogprobs?: number;
  /** How this server differs from OpenAI's. */
  adaptations: AdaptationName[];
}

/** The body of a Chat Completions request. Fields that are `undefined` are left out when it is serialised. */
export function chatBodyOf(options: LanguageModelV3CallOptions, request: ChatRequest): ChatBody {
  const { model, streams, topLogprobs, adaptations } = request;
  return {
    model,
    [adaptations.includes("max_completion_tokens") ? "max_completion_tokens" : "max_tokens"]: options.maxOutputTokens,
    temperature: options.temperature,
    top_p: options.topP,
    stop: options.stopSequences,
    seed: options.seed,
    response_format: responseFormatOf(options),
    logprobs: topLogprobs === undefined ? undefined : true,
    top_logprobs: topLogprobs,
    messages: options.prompt.flatMap((message) => chatMessagesOf(message, adaptations)),
    tools: options.tools
      ?.filter((tool) => tool.type === "function")
      .map(({ name, description, inputSchema }) => ({
        type: "function",
        function: { name, description, parameters: inputSchema },
      })),
    tool_choice: options.toolChoice?.type,
    stream: streams || undefined,
    stream_options: streams && !adaptations.includes("no_stream_options") ? { include_usage: true } : undefined,
  };
}

function responseFormatOf({ responseFormat }: LanguageModelV3CallOptions): JsonObject | undefined {
  if (responseFormat?.type !== "json") return undefined;
  const { schema } = responseFormat;
  if (!schema) return { type: "json_object" };
  return { type: "json_schema", json_schema: { name: "response", schema, strict: isStrict(schema) } };
}

const textOf = (parts: ReadonlyArray<{ type: string; text?: string }>, type: "text" | "reasoning"): string =>
  parts.map((part) => (part.type === type ? part.text : "")).join("");

function chatMessagesOf(message: LanguageModelV3Message, adaptations: AdaptationName[]): ChatMessage | ChatMessage[] {
  switch (message.role) {
    case "system":
      return { role: "system", content: message.content };
    case "user":
      return { role: "user", content: textOf(message.content, "text") };
    case "assistant":
      return assistantMessageOf(message, adaptations);
    case "tool":
      return message.content
        .filter((part) => part.type === "tool-result")
        .map(({ toolCallId, output }) => ({
          role: "tool",
          tool_call_id: toolCallId,
          content: "value" in output ? output.value : "",
        }));
  }
}

function assistantMessageOf(
  { content, providerOptions }: Extract<LanguageModelV3Message, { role: "assistant" }>,
  adaptations: AdaptationName[],
): ChatMessage {
  const calls = content
    .filter((part) => part.type === "tool-call")
    .map((call) => {
      const thought_signature = call.providerOptions?.server?.thoughtSignature;
      const args = adaptations.includes("object_arguments") ? call.input : JSON.stringify(call.input);
      return {
        id: call.toolCallId,
        type: "function",
        function: { name: call.toolName, arguments: args },
        // Gemini refuses a history whose calls have lost their signatures.
        extra_content: thought_signature ? { google: { thought_signature } } : undefined,
      };
    });
  const text = textOf(content, "text");
  const reasoning = textOf(content, "reasoning");
  return {
    role: "assistant",
    content: text === "" && calls.length > 0 ? null : text,
    reasoning_content: reasoning !== "" || adaptations.includes("always_replay_reasoning") ? reasoning : undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
    ...providerOptions?.server,
  };
}
