import { z } from "zod";
import { isJsonObject, type JsonObject } from "../../json.ts";
import type { Passage } from "../../workspace/outputs.ts";
import { cellText } from "../../workspace/template.ts";
import { field } from "../fields.ts";
import { type JudgedItem, JudgeError, type Subject } from "../judge.ts";
import { parseList } from "./lists.ts";

export const Column = z.string().trim().min(1).max(400);

const PASSAGE_COLUMNS = ["retrieved_contexts", "retrieval_context", "context", "contexts", "passages", "documents"];

export const passagesField = field(
  Column.optional(),
  `The item's column with the passages. By default the app's \`context\`, or else a column named ${PASSAGE_COLUMNS.join(", ")}.`,
  { label: "Column with the passages", placeholder: "What the app retrieved, or a column such as context" },
);

const fold = (name: string): string =>
  name
    .trim()
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[\s-]+/g, "_");

const columnsOf = ({ input, metadata }: JudgedItem): JsonObject => ({ ...metadata, ...(isJsonObject(input) && input) });

/** The first of these columns that the item has, in its input or its metadata. */
export function findColumn(item: JudgedItem, names: string[]): { name: string; value: unknown } | undefined {
  const columns = Object.entries(columnsOf(item));
  const found = names.map((wanted) => columns.find(([name]) => fold(name) === fold(wanted))).find(Boolean);
  return found && { name: found[0], value: found[1] };
}

const passageColumn = (item: JudgedItem, column?: string) => findColumn(item, column ? [column] : PASSAGE_COLUMNS);

/** In the order of their rank. Null where neither the output nor the item says what was retrieved. */
export function passagesOf({ item, output }: Subject, column?: string): Passage[] | null {
  if (column === undefined && output.context) return output.context;
  const found = passageColumn(item, column);
  return found ? parseList(found.value).map((entry) => (isJsonObject(entry) ? entry : cellText(entry))) : null;
}

export function requirePassages(subject: Subject, column?: string): Passage[] {
  const passages = passagesOf(subject, column);
  if (passages) return passages;
  throw new JudgeError(
    "There are no passages to judge by. Have the app return them as `context`, give the item a `context` column, or name its column in the judge's `passages`.",
  );
}

export const problemWithPassages = (item: JudgedItem, column?: string): string | null =>
  column === undefined || passageColumn(item, column)
    ? null
    : `The judge takes the passages from "${column}", and the item has no such column. Give it one, or name another.`;

/** The input less its passages, for a judge that needs only to know what was asked. */
export function questionOf(item: JudgedItem, column?: string): JudgedItem["input"] {
  const { input } = item;
  if (!isJsonObject(input)) return input;
  const passages = passageColumn(item, column)?.name;
  const others = Object.entries(input).filter(([name]) => name !== passages);
  return others.length > 0 ? Object.fromEntries(others) : input;
}
