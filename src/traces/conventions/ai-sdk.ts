// The Vercel AI SDK's telemetry. A span such as ai.generateText holds a span for each call to the model and each tool.
import type { SpanKind, SpanMessage } from "../../core/traces/traces.ts";
import { instructionsOf, messageOf, messagesIn } from "./messages.ts";
import { type Convention, firstAmount, firstText, objectIn, structured } from "./values.ts";

const KINDS: Array<[RegExp, SpanKind]> = [
  [/^ai\.toolCall/, "tool"],
  [/^ai\.embed/, "embedding"],
  [/^ai\.rerank/, "retriever"],
  [/^ai\.\w+\.do(Generate|Stream)/, "llm"],
  [/^ai\.(generate|stream)/, "chain"],
];

export const aiSdk: Convention = ({ name, attributes: all }) => {
  const operation = firstText(all["ai.operationId"]) ?? name;
  const content =
    all["ai.response.text"] ?? all["ai.response.object"] ?? all["ai.result.text"] ?? all["ai.result.object"];
  const tool_calls = all["ai.response.toolCalls"] ?? all["ai.result.toolCalls"];
  return {
    kind: KINDS.find(([pattern]) => pattern.test(operation))?.[1],
    provider: firstText(all["ai.model.provider"]),
    model: firstText(all["ai.response.model"], all["ai.model.id"]),
    tool: firstText(all["ai.toolCall.name"]),
    input: structured(all["ai.toolCall.args"] ?? all["ai.toolCall.input"] ?? all["ai.value"] ?? all["ai.values"]),
    output: structured(all["ai.toolCall.result"] ?? all["ai.toolCall.output"]),
    input_messages: messagesIn(all["ai.prompt.messages"]) ?? promptIn(all["ai.prompt"]),
    output_messages: content || tool_calls ? [messageOf("assistant", { content, tool_calls })] : undefined,
    input_tokens: firstAmount(all["ai.usage.inputTokens"], all["ai.usage.promptTokens"], all["ai.usage.tokens"]),
    cached_tokens: firstAmount(all["ai.usage.inputTokenDetails.cacheReadTokens"], all["ai.usage.cachedInputTokens"]),
    output_tokens: firstAmount(all["ai.usage.outputTokens"], all["ai.usage.completionTokens"]),
  };
};

function promptIn(value: unknown): SpanMessage[] | undefined {
  const { system, prompt, messages } = objectIn(value);
  const turns = typeof prompt === "string" ? [messageOf("user", { content: prompt })] : messagesIn(messages ?? prompt);
  return turns && [...instructionsOf(objectIn(system).content ?? system), ...turns];
}
