import { tooLarge } from "../errors.ts";
import { formatCount } from "../format.ts";
import { isJsonObject } from "../json.ts";
import { transcriptOf } from "./chat-turns.ts";
import type { ItemInput } from "./items.ts";

/** Stands for the whole input, unless a column has that name. */
export const WHOLE_INPUT = "input";

// A name has no brace or line break and doesn't start with a quote, so JSON such as {{"a": 1}} stays text.
const PLACEHOLDER = /\\?\{\{(?! *["'])([^{}\n]{1,1000})\}\}/g;

export type TemplatePart = string | { variable: string };

/** A backslash keeps a placeholder as text: `\{{name}}` gives `{{name}}`. */
export function parseTemplate(template: string): TemplatePart[] {
  const parts: TemplatePart[] = [];
  let from = 0;
  for (const { 0: whole, 1: name = "", index } of template.matchAll(PLACEHOLDER)) {
    const variable = name.trim();
    if (variable === "") continue;
    parts.push(template.slice(from, index), whole.startsWith("\\") ? whole.slice(1) : { variable });
    from = index + whole.length;
  }
  return [...parts, template.slice(from)].filter((part) => part !== "");
}

export const variablesIn = (template: string): string[] => [
  ...new Set(parseTemplate(template).flatMap((part) => (typeof part === "string" ? [] : part.variable))),
];

/** Without a limit, a short template that repeats a placeholder could make a request of gigabytes from one item. */
const MAX_REPEATED_CHARACTERS = 1_000_000;

/**
 * Values are joined in and never read again, so whatever they hold arrives unchanged. A missing column is empty.
 * Throws a `UserError` if the placeholders that repeat an earlier one add too much.
 */
export function fillTemplate(parts: TemplatePart[], input: ItemInput): string {
  const seen = new Set<string>();
  let repeated = 0;
  let text = "";
  for (const part of parts) {
    const value = typeof part === "string" ? part : variableText(part.variable, input);
    text += value;
    if (typeof part === "string") continue;
    const name = part.variable.toLowerCase();
    if (seen.has(name)) repeated += value.length;
    seen.add(name);
    if (repeated > MAX_REPEATED_CHARACTERS) {
      throw tooLarge(
        `Repeating {{${part.variable}}} adds over ${formatCount(MAX_REPEATED_CHARACTERS)} characters for this item. Use the placeholder fewer times.`,
      );
    }
  }
  return text;
}

function variableText(name: string, input: ItemInput): string {
  if (isJsonObject(input)) {
    const column = Object.hasOwn(input, name) ? name : Object.keys(input).find((key) => namesColumn(name, key));
    if (column !== undefined) return cellText(input[column]);
  }
  return namesColumn(name, WHOLE_INPUT) ? inputText(input) : "";
}

/** The variables that `input` has no column for, which `fillTemplate` leaves empty. */
export function missingVariables(variables: string[], input: ItemInput): string[] {
  const columns = [WHOLE_INPUT, ...(isJsonObject(input) ? Object.keys(input) : [])];
  return variables.filter((variable) => !columns.some((column) => namesColumn(variable, column)));
}

/** Spreadsheets change a header's case and pad it, and a prompt should go on working. */
export const namesColumn = (variable: string, column: string): boolean =>
  variable.toLowerCase() === column.trim().toLowerCase();

export const cellText = (value: unknown): string =>
  typeof value === "string" ? value : value === null ? "" : JSON.stringify(value);

/** The value that a spreadsheet's text spells, such as `true` for "TRUE". Any other text stays as it is. */
export function spelledValue(cell: string): unknown {
  try {
    return JSON.parse(/^(true|false)$/i.test(cell) ? cell.toLowerCase() : cell);
  } catch {
    return cell;
  }
}

/** An input as one text: a lone column's value, several columns as JSON, or a chat as a transcript. */
export function inputText(input: ItemInput): string {
  if (typeof input === "string") return input;
  if (Array.isArray(input)) return transcriptOf(input);
  const values = Object.values(input);
  return values.length === 1 ? cellText(values[0]) : JSON.stringify(input);
}

/** An input for a view with room for a line. Chats often start alike, so a chat is its last user turn. */
export function inputGist(input: ItemInput): string {
  const asked = Array.isArray(input) && input.findLast(({ role, content }) => role === "user" && content.trim() !== "");
  return asked ? asked.content : inputText(input);
}
