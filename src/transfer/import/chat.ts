import type { ItemCheck } from "../../core/judges/checks/index.ts";
import type { ChatTurn } from "../../core/workspace/items.ts";
import { type Cell, type CellObject, isObject, textOf, unwrapped } from "../read/cells.ts";
import { fold } from "../read/names.ts";

export interface Chat {
  turns: ChatTurn[];
  answer?: { text: string; checks: ItemCheck[] };
  warnings: string[];
}

const ROLES = new Map<string, ChatTurn["role"]>([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["human", "user"],
  ["assistant", "assistant"],
  ["model", "assistant"],
  ["tool", "user"],
  ["function", "user"],
]);

/** The cell as OpenAI chat messages, if that is what it holds. */
export function messagesIn(cell: Cell | undefined): CellObject[] | undefined {
  if (!Array.isArray(cell) || cell.length === 0) return undefined;
  const messages = cell.filter(isObject).filter(({ role }) => typeof role === "string");
  return messages.length === cell.length && messages.some((message) => "content" in message) ? messages : undefined;
}

export const roleOf = ({ role }: CellObject): ChatTurn["role"] | undefined => ROLES.get(fold(textOf(role)));

const partsOf = ({ content }: CellObject): Cell[] => (Array.isArray(content) ? content : [content ?? null]);

export const hasOnlyText = (message: CellObject): boolean =>
  partsOf(message).every((part) => !isObject(part) || part.type === undefined || typeof part.text === "string");

function callsOf({ tool_calls, function_call }: CellObject): Array<{ name: string; arguments: Cell }> {
  const calls = Array.isArray(tool_calls) ? tool_calls.filter(isObject).map((call) => call.function) : [function_call];
  return calls
    .filter(isObject)
    .map((call) => ({ name: textOf(call.name), arguments: unwrapped(call.arguments) ?? {} }));
}

function contentOf(message: CellObject): string {
  const texts = partsOf(message).map((part) => textOf(isObject(part) && "text" in part ? part.text : part));
  const calls = callsOf(message);
  return [...texts, calls.length > 0 ? textOf(calls) : ""].filter((text) => text !== "").join("\n");
}

/** With `endsInAnswer`, the last assistant turn is the expected output, and what comes before it is the input. */
export function toChat(messages: CellObject[], endsInAnswer: boolean): Chat {
  const last = messages.at(-1);
  const answer = endsInAnswer && last && roleOf(last) === "assistant" ? last : undefined;
  const history = answer ? messages.slice(0, -1) : messages;
  const turns = history.map((message) => ({ role: roleOf(message) ?? "user", content: contentOf(message) }));

  const warnings: string[] = [];
  if (!turns.some(({ role }) => role === "user")) warnings.push("The chat has no user turn, which some models refuse.");
  if (history.some((message) => callsOf(message).length > 0)) {
    warnings.push("Tool calls and results earlier in the chat were turned into text.");
  }
  if (!answer) return { turns, warnings };

  const checks = callsOf(answer).map(
    ({ name }): ItemCheck => ({ type: "tool_called", tool: name.slice(0, 200) || undefined }),
  );
  if (checks.length > 0)
    warnings.push("The answer is a tool call. It is kept as JSON, with a check that the tool is called.");
  return { turns, answer: { text: contentOf(answer), checks }, warnings };
}
