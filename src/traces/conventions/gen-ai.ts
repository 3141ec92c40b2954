// OpenTelemetry's GenAI conventions. Messages have moved three times: from gen_ai.prompt, to an event for each message,
// to gen_ai.input.messages. Traceloop's instrumentations add their own names for what wraps a call.

import { isJsonObject, type JsonObject } from "../../core/json.ts";
import type { SpanKind, SpanMessage } from "../../core/traces/traces.ts";
import type { SpanRecord } from "../../storage/tables/traces.ts";
import { instructionsOf, messageOf, messagesIn } from "./messages.ts";
import { type Convention, firstAmount, firstText, kindIn, objectIn, objectsAt, structured } from "./values.ts";

const KINDS: Record<string, SpanKind> = {
  chat: "llm",
  completion: "llm",
  text_completion: "llm",
  generate_content: "llm",
  embedding: "embedding",
  embeddings: "embedding",
  retrieval: "retriever",
  execute_tool: "tool",
  tool: "tool",
  agent: "agent",
  invoke_agent: "agent",
  invoke_workflow: "chain",
  workflow: "chain",
  task: "chain",
};

export const genAi: Convention = ({ attributes, events }) => {
  const onEvents = events.filter(({ name }) => /^gen_ai\.(content|client)\./.test(name));
  const all: JsonObject = Object.assign({}, ...onEvents.map((event) => event.attributes), attributes);
  const model = firstText(all["gen_ai.response.model"], all["gen_ai.request.model"]);
  const sent = messagesIn(all["gen_ai.input.messages"]) ?? numbered(all, "gen_ai.prompt", "user") ?? sentIn(events);
  const operation = all["gen_ai.operation.name"] ?? all["llm.request.type"] ?? all["traceloop.span.kind"];
  return {
    kind: kindIn(KINDS, operation) ?? (model || sent ? "llm" : undefined),
    provider: firstText(all["gen_ai.provider.name"], all["gen_ai.system"]),
    model,
    tool: firstText(all["gen_ai.tool.name"]),
    input: structured(
      all["gen_ai.tool.call.arguments"] ?? all["gen_ai.retrieval.query.text"] ?? all["traceloop.entity.input"],
    ),
    output: structured(
      all["gen_ai.tool.call.result"] ?? all["gen_ai.retrieval.documents"] ?? all["traceloop.entity.output"],
    ),
    input_messages: sent && [...instructionsOf(structured(all["gen_ai.system_instructions"])), ...sent],
    output_messages:
      messagesIn(all["gen_ai.output.messages"]) ?? numbered(all, "gen_ai.completion", "assistant") ?? choicesIn(events),
    input_tokens: firstAmount(all["gen_ai.usage.input_tokens"], all["gen_ai.usage.prompt_tokens"]),
    cached_tokens: firstAmount(
      all["gen_ai.usage.cache_read.input_tokens"],
      all["gen_ai.usage.cache_read_input_tokens"],
    ),
    output_tokens: firstAmount(all["gen_ai.usage.output_tokens"], all["gen_ai.usage.completion_tokens"]),
    cost_usd: firstAmount(all["gen_ai.usage.cost"]),
  };
};

/** `prefix.0.role` and `prefix.0.content`, or under `prefix` alone a chat in JSON or a plain text. */
function numbered(attributes: JsonObject, prefix: string, role: string): SpanMessage[] | undefined {
  const whole = attributes[prefix];
  if (whole) return messagesIn(whole) ?? [messageOf(role, { content: whole })];
  return objectsAt(attributes, prefix)?.map((fields) => {
    // A message with several parts is JSON, but so may be a message that is only text.
    const parts = structured(fields.content);
    const hasParts = Array.isArray(parts) && parts.some((part) => objectIn(part).type === "text");
    return messageOf(firstText(fields.role) ?? role, {
      content: hasParts ? parts : fields.content,
      tool_calls: objectsAt(fields, "tool_calls"),
    });
  });
}

const bodyOf = (attributes: JsonObject): JsonObject => ({
  ...objectIn(attributes["gen_ai.event.content"]),
  ...attributes,
});

function sentIn(events: SpanRecord["events"]): SpanMessage[] | undefined {
  const messages = events.flatMap(({ name, attributes }) => {
    const role = /^gen_ai\.(\w+)\.message$/.exec(name)?.[1];
    return role ? [messageOf(role, bodyOf(attributes))] : [];
  });
  return messages.length > 0 ? messages : undefined;
}

function choicesIn(events: SpanRecord["events"]): SpanMessage[] | undefined {
  const choice = events.find(({ name }) => name === "gen_ai.choice");
  if (!choice) return undefined;
  const body = bodyOf(choice.attributes);
  const message = structured(body.message);
  const content = body["message.content"] ?? body.content ?? message;
  return [messageOf("assistant", isJsonObject(message) ? { ...body, ...message } : { ...body, content })];
}
