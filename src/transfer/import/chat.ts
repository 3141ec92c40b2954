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
  ["ai", "assistant"],
  ["gpt", "assistant"],
  ["chatgpt", "assistant"],
  ["bing", "assistant"],
  ["bard", "assistant"],
  ["tool", "tool"],
  ["function", "tool"],
]);

/** ShareGPT's turns have `from` and `value`. Those of LangChain and Ragas have a `type`, and may wrap the rest in `data`. */
function asOpenAi(turn: CellObject): CellObject {
  const { role, from, value = null, type, data } = turn;
  if (role !== undefined) return turn;
  if (from === "observation") return { role: "tool", content: value };
  const call = from === "function_call" && unwrapped(value);
  if (isObject(call || undefined)) return { role: "assistant", content: null, function_call: call ?? null };
  if (typeof from === "string" && "value" in turn) return { role: from, content: value };
  return typeof type === "string" && ROLES.has(type) ? { ...(isObject(data) ? data : turn), role: type } : turn;
}

/** The cell as OpenAI chat messages, if it holds a chat. */
export function messagesIn(cell: Cell | undefined): CellObject[] | undefined {
  if (!Array.isArray(cell) || cell.length === 0) return undefined;
  const messages = cell
    .filter(isObject)
    .map(asOpenAi)
    .filter(({ role }) => typeof role === "string");
  return messages.length === cell.length && messages.some((message) => "content" in message) ? messages : undefined;
}

export const roleOf = ({ role }: CellObject): ChatTurn["role"] | undefined => ROLES.get(fold(textOf(role)));

const partsOf = ({ content }: CellObject): Cell[] => (Array.isArray(content) ? content : [content ?? null]);

export const hasOnlyText = (message: CellObject): boolean =>
  partsOf(message).every((part) => !isObject(part) || part.type === undefined || typeof part.text === "string");

function callsOf({ tool_calls, function_call }: CellObject): Array<{ id: string; name: string; arguments: Cell }> {
  const listed = unwrapped(tool_calls);
  return (Array.isArray(listed) ? listed : [function_call]).filter(isObject).map((call) => {
    const called = isObject(call.function) ? call.function : call;
    return { id: textOf(call.id), name: textOf(called.name), arguments: called.arguments ?? called.args ?? {} };
  });
}

const saidIn = (message: CellObject): string =>
  partsOf(message)
    .map((part) => textOf(isObject(part) && "text" in part ? part.text : part))
    .filter((text) => text !== "")
    .join("\n");

/** What was said, and then any calls as JSON. */
function answerText(message: CellObject): string {
  const calls = callsOf(message).map(({ name, arguments: given }) => ({ name, arguments: unwrapped(given) || {} }));
  return [saidIn(message), calls.length > 0 ? textOf(calls) : ""].filter((text) => text !== "").join("\n");
}

function toTurn(message: CellObject): ChatTurn {
  const turn: ChatTurn = { role: roleOf(message) ?? "user", content: saidIn(message) };
  const tool_calls = callsOf(message).map(({ id, name, arguments: given }) => ({
    ...(id !== "" && { id }),
    type: "function" as const,
    function: { name, arguments: textOf(given) },
  }));
  if (tool_calls.length > 0) return { ...turn, tool_calls };
  const tool_call_id = textOf(message.tool_call_id);
  return turn.role === "tool" && tool_call_id !== "" ? { ...turn, tool_call_id } : turn;
}

const hasResultWithoutCall = (turns: ChatTurn[]): boolean =>
  turns.some(({ role }, index) => {
    const before = turns[index - 1];
    return role === "tool" && before?.role !== "tool" && !before?.tool_calls;
  });

/** With `endsInAnswer`, the last assistant turn is the expected output, and what comes before it is the input. */
export function toChat(messages: CellObject[], endsInAnswer: boolean): Chat {
  const last = messages.at(-1);
  const answer = endsInAnswer && last && roleOf(last) === "assistant" ? last : undefined;
  const history = answer ? messages.slice(0, -1) : messages;
  const turns = history.map(toTurn);

  const warnings: string[] = [];
  if (!turns.some(({ role }) => role === "user")) warnings.push("The chat has no user turn, which some models refuse.");
  if (hasResultWithoutCall(turns)) {
    warnings.push("A tool's result has no call before it. Models refuse that, so it is sent as the user's turn.");
  }
  if (!answer) return { turns, warnings };

  const checks = callsOf(answer).map(
    ({ name }): ItemCheck => ({ type: "tool_called", tool: name.slice(0, 200) || undefined }),
  );
  if (checks.length > 0)
    warnings.push("The answer is a tool call. It is kept as JSON, with a check that the tool is called.");
  return { turns, answer: { text: answerText(answer), checks }, warnings };
}
