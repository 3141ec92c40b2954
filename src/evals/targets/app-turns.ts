import { invalid } from "../../core/errors.ts";
import type { ChatTurn, ItemInput } from "../../core/workspace/items.ts";
import { cellText, namesColumn } from "../../core/workspace/template.ts";

const MESSAGE_COLUMNS = ["message", "question", "query", "input", "text", "prompt"];

/** How an item's input becomes a conversation with an app. */
export interface AppTurns {
  opening: ChatTurn[];
  /** A later turn's input has the shape of the first, so that the app reads them alike. */
  inputFor(message: string, messages: ChatTurn[]): ItemInput;
}

export function appTurnsOf(input: ItemInput): AppTurns {
  if (Array.isArray(input)) return { opening: input, inputFor: (_message, messages) => messages };
  if (typeof input === "string") return { opening: [{ role: "user", content: input }], inputFor: (message) => message };
  const columns = Object.keys(input);
  const named = MESSAGE_COLUMNS.flatMap((name) => columns.filter((column) => namesColumn(name, column)));
  const [column] = columns.length === 1 ? columns : named;
  if (column === undefined) {
    throw invalid(
      `In a conversation, one column of the input holds what the user says. Rename that one to "message". The columns are: ${columns.join(", ")}.`,
    );
  }
  return {
    opening: [{ role: "user", content: cellText(input[column]) }],
    inputFor: (message) => ({ ...input, [column]: message }),
  };
}
