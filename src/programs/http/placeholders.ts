import { randomUUID } from "node:crypto";
import { invalid } from "../../core/errors.ts";
import { isJsonObject } from "../../core/json.ts";
import type { AppRequest } from "../../core/programs/answers.ts";
import { inputText, namesColumn, WHOLE_INPUT } from "../../core/workspace/template.ts";

/** What an app has, whatever the item. */
export interface AppValues {
  prompts: Record<string, string>;
  secrets: Record<string, string>;
}

/** Gives the value of a placeholder, or throws a `UserError` that names it. */
export type LookUp = (variable: string) => unknown;

const OF_APP = /^(prompts|secrets)\.(.+)$/s;

export const isColumn = (variable: string): boolean =>
  !OF_APP.test(variable) &&
  !["prompts", "session_id", "messages"].includes(variable) &&
  !namesColumn(variable, WHOLE_INPUT);

/** Undefined for a placeholder that stands for a part of the item. */
export function appValue(variable: string, { prompts, secrets }: AppValues): unknown {
  if (variable === "prompts") return prompts;
  const [, group, name] = OF_APP.exec(variable) ?? [];
  if (name === undefined) return undefined;
  const [values, thing] = group === "prompts" ? [prompts, "prompt"] : [secrets, "secret"];
  if (Object.hasOwn(values, name)) return values[name];
  throw invalid(`The request uses {{${variable}}}, but the app has no ${thing} named "${name}". Add it to the app.`);
}

/** Outside a conversation each call is a session of its own. A column of the item's that has such a name comes first. */
export function sessionValues({ input, session_id, messages }: AppRequest): Map<string, unknown> {
  const values = new Map<string, unknown>([
    ["session_id", session_id ?? randomUUID()],
    ["messages", messages ?? (Array.isArray(input) ? input : [{ role: "user", content: inputText(input) }])],
  ]);
  if (session_id === undefined && isJsonObject(input)) for (const column of Object.keys(input)) values.delete(column);
  return values;
}

/** `columns` are those that the templates name. */
export function itemValue(variable: string, input: AppRequest["input"], columns: string[]): unknown {
  const entries = isJsonObject(input) ? Object.entries(input) : [];
  const column = entries.find(([name]) => name === variable) ?? entries.find(([name]) => namesColumn(variable, name));
  if (column) return column[1];
  // As in a prompt, the input of an item with one column is that column's value.
  if (namesColumn(variable, WHOLE_INPUT)) return entries.length === 1 ? entries[0]?.[1] : input;
  // A file's only input column is imported as a text, and loses its name.
  if (!isJsonObject(input) && columns.length === 1) return input;
  const wayOut = isJsonObject(input)
    ? `Its columns are: ${Object.keys(input).join(", ")}.`
    : `It has no columns, so use {{${WHOLE_INPUT}}}.`;
  throw invalid(`The request uses {{${variable}}}, which this input lacks. ${wayOut}`);
}
