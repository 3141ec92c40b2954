import type { JsonObject } from "../../core/json.ts";
import type { SpanKind, SpanMessage } from "../../core/traces/traces.ts";
import { messageOf } from "./messages.ts";
import { type Convention, firstAmount, firstText, kindIn, objectIn, objectsAt, structured } from "./values.ts";

/** Langfuse and LangSmith use nearly the same words. */
export const SPAN_KINDS: Record<string, SpanKind> = {
  llm: "llm",
  generation: "llm",
  agent: "agent",
  chain: "chain",
  tool: "tool",
  retriever: "retriever",
  reranker: "retriever",
  embedding: "embedding",
};

export const openInference: Convention = ({ attributes: all }) => ({
  kind: kindIn(SPAN_KINDS, all["openinference.span.kind"]),
  provider: firstText(all["llm.provider"], all["llm.system"]),
  model: firstText(all["llm.model_name"], all["embedding.model_name"]),
  tool: firstText(all["tool.name"]),
  input: structured(all["input.value"] ?? all["reranker.query"]),
  output: structured(all["output.value"]),
  input_messages: objectsAt(all, "llm.input_messages")?.map(toMessage),
  output_messages: objectsAt(all, "llm.output_messages")?.map(toMessage),
  passages: (objectsAt(all, "retrieval.documents") ?? objectsAt(all, "reranker.output_documents"))?.map((document) => ({
    ...objectIn(document["document.metadata"]),
    id: document["document.id"],
    score: document["document.score"],
    text: document["document.content"],
  })),
  input_tokens: firstAmount(all["llm.token_count.prompt"]),
  cached_tokens: firstAmount(all["llm.token_count.prompt_details.cache_read"]),
  output_tokens: firstAmount(all["llm.token_count.completion"]),
  cost_usd: firstAmount(all["llm.cost.total"]),
});

const toMessage = (fields: JsonObject): SpanMessage =>
  messageOf(firstText(fields["message.role"]) ?? "user", {
    content:
      fields["message.content"] ??
      objectsAt(fields, "message.contents")?.map((part) => ({
        type: part["message_content.type"],
        text: part["message_content.text"],
      })),
    tool_calls: objectsAt(fields, "message.tool_calls")?.map((call) => ({
      name: call["tool_call.function.name"],
      arguments: call["tool_call.function.arguments"],
    })),
  });
