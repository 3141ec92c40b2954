import { invalid } from "../errors.ts";
import { isJsonObject, type JsonObject } from "../json.ts";
import { parseList } from "../judges/rag/lists.ts";
import { cellText } from "../workspace/template.ts";
import { type DescribedTool, looksLikeTool, parseTools } from "./described-tools.ts";
import { MOST_TURNS } from "./simulated-user.ts";

// An item's metadata can say which tools a model is offered, and what the user says after the input.

type ScriptField = "tools" | "user_turns" | "user_goal";

/** Which of those a column is, however a spreadsheet spells it. */
export function scriptFieldOf(column: string): ScriptField | undefined {
  const [, name] = /^\s*(tools|user[\s_-]turns|user[\s_-]goal)\s*$/i.exec(column) ?? [];
  if (name === undefined) return undefined;
  return /^tools$/i.test(name) ? "tools" : /turns$/i.test(name) ? "user_turns" : "user_goal";
}

function valueIn(metadata: JsonObject, field: ScriptField): unknown {
  const column = Object.keys(metadata).find((name) => scriptFieldOf(name) === field);
  return column === undefined ? undefined : metadata[column];
}

/** Throws a `UserError` if they are definitions of tools, and one is malformed. */
export function toolsOfItem(metadata: JsonObject = {}): DescribedTool[] {
  const list = parseList(valueIn(metadata, "tools"));
  if (list.some(looksLikeTool)) return parseTools(list, "The item's `tools`");
  const [text] = list;
  if (typeof text !== "string" || !/^\[\s*\{/.test(text)) return [];
  throw invalid("The item's `tools` is not valid JSON. Correct it, or rename it if it describes no tools.");
}

/** What the user says after the input, a message each. Throws a `UserError` for a list that can't be used. */
export function scriptedTurnsOf(metadata: JsonObject = {}): string[] {
  const given = valueIn(metadata, "user_turns");
  // A log's count of turns may have the same name.
  if (typeof given === "number" || (typeof given === "string" && /^\s*\d+\s*$/.test(given))) return [];
  const turns = parseList(given).map((turn) => cellText(isJsonObject(turn) ? (turn.content ?? turn) : turn));
  if (turns.length >= MOST_TURNS) {
    throw invalid(
      `The item has ${turns.length} \`user_turns\`, and can have ${MOST_TURNS - 1}. Split it into several.`,
    );
  }
  if (turns.length === 1 && /^\[\s*["'{]/.test(turns[0] ?? "")) {
    throw invalid('The item\'s `user_turns` is not a valid list. Write it as ["Second message", "Third message"].');
  }
  return turns.filter((turn) => turn.trim() !== "");
}

export const goalOf = (metadata: JsonObject = {}): string => cellText(valueIn(metadata, "user_goal") ?? null).trim();
