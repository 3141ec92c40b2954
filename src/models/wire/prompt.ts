import type { LanguageModelV3CallOptions, LanguageModelV3Message, SharedV3ProviderOptions } from "@ai-sdk/provider";
import { parseArguments } from "../../core/json.ts";
import type { Message, Part } from "../../core/models/messages.ts";
import { perObject } from "../../core/per-object.ts";
import type { ModelRequest } from "../request.ts";

/** A request in the adapters' terms, before a provider's own touches. */
export function callOptionsOf(request: ModelRequest, messages: Message[]): LanguageModelV3CallOptions {
  const tools = request.tools?.length ? request.tools : undefined;
  return {
    prompt: joinToolResults(messages.map(toPromptMessage)),
    maxOutputTokens: request.maxOutputTokens,
    temperature: request.temperature,
    topP: request.topP,
    seed: request.parameters?.seed,
    stopSequences: request.parameters?.stop,
    responseFormat: request.schema && { type: "json", schema: request.schema },
    tools: tools?.map(({ name, description, parameters }) => ({
      type: "function",
      name,
      description,
      inputSchema: parameters,
    })),
    toolChoice: tools && request.toolChoice && { type: request.toolChoice },
  };
}

/** The indexes of the messages to mark: the end of the system text, which covers the tools too, and the last. */
export function cacheMarkIndexes(messages: Array<{ role?: unknown }>, cache: ModelRequest["cache"]): number[] {
  if (!cache) return [];
  const endOfSystem = messages.findIndex(({ role }) => role !== "system") - 1;
  return cache === true ? [endOfSystem, messages.length - 1] : [endOfSystem];
}

export function markForCache(
  prompt: LanguageModelV3Message[],
  cache: ModelRequest["cache"],
  mark: SharedV3ProviderOptions,
): LanguageModelV3Message[] {
  const indexes = cacheMarkIndexes(prompt, cache);
  return prompt.map((message, index) => (indexes.includes(index) ? { ...message, providerOptions: mark } : message));
}

/** Gemini refuses the results of parallel calls unless they share a turn. Adapters part them where that is wanted. */
function joinToolResults(prompt: LanguageModelV3Message[]): LanguageModelV3Message[] {
  const joined: LanguageModelV3Message[] = [];
  for (const message of prompt) {
    const last = joined.at(-1);
    if (message.role === "tool" && last?.role === "tool") last.content.push(...message.content);
    else joined.push(message);
  }
  return joined;
}

function toPromptMessage(message: Message): LanguageModelV3Message {
  switch (message.role) {
    case "system":
      return { role: "system", content: message.text };
    case "user":
      return { role: "user", content: [{ type: "text", text: message.text }] };
    case "assistant":
      return { role: "assistant", content: promptParts(message.parts) };
    case "tool": {
      const output = { type: message.is_error ? "error-text" : "text", value: message.text } as const;
      return {
        role: "tool",
        content: [{ type: "tool-result", toolCallId: message.call_id, toolName: validName(message.name), output }],
      };
    }
  }
}

/** A conversation sends the same replies again in every round. */
const promptParts = perObject((parts: Part[]) => parts.map(toPromptPart));

function toPromptPart(part: Part) {
  // Metadata is only ever what an adapter produced, which is JSON.
  const providerOptions = part.metadata as SharedV3ProviderOptions | undefined;
  if (part.type !== "tool_call") return { type: part.type, text: part.text, providerOptions };
  // Providers reject a history that holds a model's own broken arguments. The call's result says what was wrong.
  const input = parseArguments(part.arguments) ?? {};
  return { type: "tool-call", toolCallId: part.id, toolName: validName(part.name), input, providerOptions } as const;
}

/** A model can make up a name that its provider then refuses in every later request. */
const validName = (name: string): string => name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
