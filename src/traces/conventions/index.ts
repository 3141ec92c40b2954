import { isJsonObject } from "../../core/json.ts";
import type { SpanMessage } from "../../core/traces/traces.ts";
import type { ItemInput } from "../../core/workspace/items.ts";
import type { Passage } from "../../core/workspace/outputs.ts";
import type { SpanRecord } from "../../storage/tables/traces.ts";
import { aiSdk } from "./ai-sdk.ts";
import { genAi } from "./gen-ai.ts";
import { langfuse } from "./langfuse.ts";
import { messagesIn, textOf } from "./messages.ts";
import { openInference } from "./openinference.ts";
import { type Convention, firstText, objectIn, type SpanContent } from "./values.ts";

export type { SpanContent } from "./values.ts";

/** A span may follow several. Each field comes from the first that has it. */
const CONVENTIONS: Convention[] = [openInference, aiSdk, langfuse, genAi];

const SESSION_ATTRIBUTES = [
  "session.id",
  "gen_ai.conversation.id",
  "langfuse.session.id",
  "ai.telemetry.metadata.sessionId",
  "ai.telemetry.metadata.session_id",
  "traceloop.association.properties.session_id",
];

export function sessionOf({ attributes }: SpanRecord): string | undefined {
  const values = SESSION_ATTRIBUTES.map((name) => attributes[name]);
  return firstText(...values.map((value) => (typeof value === "number" ? String(value) : value)));
}

export function contentOf(span: SpanRecord): SpanContent {
  const content: SpanContent = { kind: "other" };
  for (const convention of CONVENTIONS.toReversed()) {
    for (const [field, value] of Object.entries(convention(span))) {
      if (value !== undefined) Object.assign(content, { [field]: value });
    }
  }
  if (content.kind === "retriever") content.passages ??= passagesIn(content.output);
  else if (content.kind !== "tool") {
    content.input_messages ??= chatIn(content.input, content.kind === "llm");
    content.output_messages ??= messagesIn(content.output);
  }
  return content;
}

/** Beside its messages, a model's request has settings. An app's input may have other arguments, which must stay. */
function chatIn(input: unknown, isModelCall: boolean): SpanMessage[] | undefined {
  const value = argumentsIn(input);
  const hasMore = isJsonObject(value) && "messages" in value && !("model" in value) && Object.keys(value).length > 1;
  return hasMore && !isModelCall ? undefined : messagesIn(value);
}

function passagesIn(output: unknown): Passage[] | undefined {
  const list = isJsonObject(output) ? Object.values(output).find(Array.isArray) : output;
  if (!Array.isArray(list)) return undefined;
  return list.map((entry) => {
    if (!isJsonObject(entry)) return textOf(entry);
    const document = isJsonObject(entry.kwargs) ? entry.kwargs : entry;
    const text = document.page_content ?? document.pageContent;
    return text === undefined ? entry : { ...objectIn(document.metadata), text };
  });
}

/** A decorator records a function's call as `{args, kwargs}`. */
function argumentsIn(input: unknown): unknown {
  if (!isJsonObject(input) || !Array.isArray(input.args) || !isJsonObject(input.kwargs)) return input;
  if (input.args.length === 0) return input.kwargs;
  return input.args.length === 1 && Object.keys(input.kwargs).length === 0 ? input.args[0] : input;
}

/**
 * A span's input as an item's. A chat loses its system messages, which are the prompt and not the question, and the
 * tool calls that the app made on the way to its answer.
 */
export function inputOf({ input, input_messages }: SpanContent): ItemInput | undefined {
  if (input_messages) {
    const asked = input_messages.slice(0, input_messages.findLastIndex(({ role }) => role === "user") + 1);
    const turns = asked.flatMap(({ role, content }) =>
      (role === "user" || role === "assistant") && content !== "" ? [{ role, content } as const] : [],
    );
    return turns.length > 1 ? turns : turns[0]?.content;
  }
  const value = argumentsIn(input);
  if (!isJsonObject(value)) return textOf(value).trim() === "" ? undefined : textOf(value);
  const names = Object.keys(value);
  if (names.length === 1 && typeof value.input === "string") return value.input;
  return names.length > 0 ? value : undefined;
}

/** The names under which frameworks wrap a value that is no object. */
const WRAPPERS = ["output", "outputs", "result", "response", "answer", "text"];

export function outputOf({ output, output_messages }: SpanContent): string | undefined {
  if (output_messages) {
    const last = output_messages.findLast(({ role }) => role === "assistant");
    return last && (last.content || (last.tool_calls.length > 0 ? JSON.stringify(last.tool_calls) : undefined));
  }
  const [only, ...others] = isJsonObject(output) ? Object.entries(output) : [];
  if (isJsonObject(output) && !only) return undefined;
  const value = only && others.length === 0 && WRAPPERS.includes(only[0]) ? only[1] : output;
  return textOf(value) || undefined;
}
