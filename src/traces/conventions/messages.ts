// Chats as the providers' APIs, the AI SDK, LangChain and the GenAI conventions each write them.
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import type { SpanMessage } from "../../core/traces/traces.ts";
import type { AppToolCall } from "../../core/workspace/outputs.ts";
import { firstText, objectIn, structured } from "./values.ts";

const ROLES = new Map(
  Object.entries({
    system: ["system", "developer"],
    user: ["user", "human"],
    assistant: ["assistant", "ai", "model"],
    tool: ["tool", "function", "function_call_output"],
  }).flatMap(([role, names]) => names.map((name) => [name, role])),
);
const CALL_PARTS: unknown[] = ["tool_call", "tool-call", "tool_use", "function_call"];
const RESULT_PARTS: unknown[] = ["tool_call_response", "tool-result", "tool_result"];
const THOUGHT_PARTS: unknown[] = ["reasoning", "thinking", "redacted_thinking"];

export const textOf = (value: unknown): string =>
  typeof value === "string" ? value : value === undefined || value === null ? "" : JSON.stringify(value);

const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function toolCallOf(value: unknown): AppToolCall {
  const call = objectIn(value);
  const { name, toolName, arguments: given, args, input } = { ...call, ...objectIn(call.function) };
  return { name: firstText(name, toolName) ?? "", arguments: structured(given ?? args ?? input) };
}

function partText(part: unknown): string {
  if (!isJsonObject(part)) return textOf(part);
  if (CALL_PARTS.includes(part.type) || THOUGHT_PARTS.includes(part.type)) return "";
  if (RESULT_PARTS.includes(part.type)) {
    const result = part.response ?? part.result ?? part.output ?? part.content;
    return textOf(isJsonObject(result) && "type" in result && "value" in result ? result.value : result);
  }
  if (typeof part.text === "string") return part.text;
  if (part.type === "text") return textOf(part.content);
  return typeof part.type === "string" ? `[${firstText(part.modality) ?? part.type}]` : textOf(part);
}

export function messageOf(role: string, fields: JsonObject): SpanMessage {
  const body = fields.parts ?? fields.content ?? fields.output;
  const parts = Array.isArray(body) ? body : [body];
  const typed = parts.filter(isJsonObject);
  const calls = [...listIn(structured(fields.tool_calls)), ...typed.filter(({ type }) => CALL_PARTS.includes(type))];
  // Anthropic's API sends a tool's result in the user's name.
  const isResult = typed.length > 0 && typed.every(({ type }) => RESULT_PARTS.includes(type));
  return {
    role: isResult ? "tool" : (ROLES.get(role.toLowerCase()) ?? role),
    content: parts.map(partText).filter(Boolean).join("\n"),
    tool_calls: calls.map(toolCallOf),
  };
}

function readMessage(value: unknown): SpanMessage | undefined {
  if (!isJsonObject(value)) return undefined;
  // LangChain writes a message as the class to construct and its arguments.
  const className = value.lc === undefined ? undefined : firstText(listIn(value.id).at(-1));
  if (className) return messageOf(className.replace(/Message(Chunk)?$/, ""), objectIn(value.kwargs));
  if (value.type === "function_call") return messageOf("assistant", { tool_calls: [value] });
  if (value.type === "reasoning") return messageOf("assistant", {});
  const role = firstText(value.role) ?? (ROLES.has(textOf(value.type)) ? textOf(value.type) : undefined);
  const fields = isJsonObject(value.data) ? value.data : value;
  const speaks = ["content", "parts", "tool_calls", "output"].some((field) => field in fields);
  return role && speaks ? messageOf(role, fields) : undefined;
}

/** A message, a list of them, or a provider's whole request or response. Undefined for anything else. */
export function messagesIn(given: unknown): SpanMessage[] | undefined {
  const value = structured(given);
  if (Array.isArray(value)) {
    const messages = value.flat().map(readMessage);
    if (messages.length === 0 || !messages.every((message) => message !== undefined)) return undefined;
    return messages.filter(({ content, tool_calls }) => content !== "" || tool_calls.length > 0);
  }
  if (!isJsonObject(value)) return undefined;
  const choices = listIn(value.choices ?? value.generations).flat();
  if (choices.some((choice) => isJsonObject(choice) && ("message" in choice || "finish_reason" in choice))) {
    const { message, text } = objectIn(choices[0]);
    return messagesIn(message) ?? [messageOf("assistant", { content: text })];
  }
  const own = readMessage(value);
  if (own) return [own];
  const inner = value.messages ?? value.contents ?? (value.object === "response" ? value.output : undefined);
  const messages = Array.isArray(inner) ? messagesIn(inner) : undefined;
  return messages && [...instructionsOf(value.system), ...messages];
}

export const instructionsOf = (content: unknown): SpanMessage[] => (content ? [messageOf("system", { content })] : []);
