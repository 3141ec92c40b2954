import { RE2JS } from "re2js";
import { formatList, plural } from "../../core/format.ts";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import { cellText, namesColumn, spelledValue } from "../../core/workspace/template.ts";
import { type GroupShape, type ListShape, type ScalarShape, type Shape, shapeOfValue } from "./shape.ts";

interface Slot {
  /** Tells a list's entries apart while they are added and removed. */
  key: number;
  required: boolean;
  /** The stored value that the draft began from. */
  original: unknown;
}

export type ScalarDraft = Slot & { kind: "scalar"; shape: ScalarShape; text: string };
export type ListDraft = Slot & {
  kind: "list";
  shape: ListShape;
  entries: Draft[];
  /** With no entries it means `[]`, and not that it was left blank. */
  meansEmpty: boolean;
};
export type GroupDraft = Slot & { kind: "group"; shape: GroupShape; fields: GroupField[] };

export interface GroupField {
  name: string;
  draft: Draft;
  /** The value has it, but the schema doesn't name it. It is shown all the same, so that nothing is saved unseen. */
  unlisted?: boolean;
}

/** What has been typed into a form so far, valid or not. */
export type Draft = ScalarDraft | ListDraft | GroupDraft;

let lastKey = 0;

/** A stored value that doesn't fit its shape is offered as JSON, so that editing loses none of it. */
export function draftOf(shape: Shape, stored: unknown, required = true): Draft {
  const original = readAs(shape, stored);
  const slot = { key: ++lastKey, required, original };
  const absent = original === undefined || original === null;
  if (shape.kind === "list" && (absent || Array.isArray(original))) {
    const values = Array.isArray(original) ? original : required && shape.min ? [undefined] : [];
    const entries = values.map((value) => draftOf(shape.entry, value));
    return { ...slot, kind: "list", shape, entries, meansEmpty: !absent };
  }
  if (shape.kind === "group" && (absent || isJsonObject(original))) {
    return { ...slot, kind: "group", shape, fields: fieldsOf(shape, original ?? {}) };
  }
  const scalar: ScalarShape =
    shape.kind === "list" || shape.kind === "group" ? { kind: "json", title: shape.title } : shape;
  return { ...slot, kind: "scalar", shape: scalar, text: textOf(scalar, original) };
}

/** An import keeps a spreadsheet's cells as text, so `"TRUE"` stands for `true` where the schema wants a boolean. */
function readAs(shape: Shape, stored: unknown): unknown {
  if (typeof stored !== "string" || shape.kind === "text" || shape.kind === "json") return stored;
  if (shape.kind === "choice" && shape.values.includes(stored)) return stored;
  if (stored === "") return undefined;
  // A number is edited as text anyway, and parsing could round it.
  return shape.kind === "number" ? stored : spelledValue(stored);
}

function fieldsOf({ properties }: GroupShape, value: JsonObject): GroupField[] {
  const unlisted = new Set(Object.keys(value).filter((key) => !properties.some(({ name }) => name === key)));
  const listed = properties.map(({ name, shape, required }) => {
    // An imported column may differ from its property in case.
    const key = Object.hasOwn(value, name) ? name : [...unlisted].find((column) => namesColumn(name, column));
    if (key !== undefined) unlisted.delete(key);
    return { name, draft: draftOf(shape, key === undefined ? undefined : value[key], required) };
  });
  const others = [...unlisted].map((name) => ({
    name,
    draft: draftOf(shapeOfValue(value[name]), value[name], false),
    unlisted: true,
  }));
  return [...listed, ...others];
}

function textOf({ kind }: ScalarShape, value: unknown): string {
  if (value === undefined || value === null) return "";
  return kind === "text" || kind === "number" ? cellText(value) : JSON.stringify(value);
}

function isBlank(draft: Draft): boolean {
  if (draft.kind === "scalar") return draft.text === "";
  if (draft.kind === "list") return draft.entries.length === 0 && !draft.meansEmpty;
  return draft.fields.every((field) => isBlank(field.draft));
}

/** Whether anything but white space has been entered. */
export function hasContent(draft: Draft): boolean {
  if (draft.kind === "scalar") return draft.text.trim() !== "";
  if (draft.kind === "group") return draft.fields.some((field) => hasContent(field.draft));
  return draft.entries.length === 0 ? draft.meansEmpty : draft.entries.some(hasContent);
}

export const isOptional = ({ required, shape }: Draft): boolean => !required || shape.nullable === true;

/** An optional part with nothing in it asks for nothing, whatever its own fields require. */
export const isLeftOut = (draft: Draft): boolean => isOptional(draft) && isBlank(draft);

/** The value to store. Meaningful once `isValid` holds. */
export function draftValue(draft: Draft): unknown {
  if (isLeftOut(draft)) {
    const wasBlank = isBlank(draftOf(draft.shape, draft.original, false));
    if (wasBlank && draft.original !== undefined) return draft.original;
    return draft.required ? null : undefined;
  }
  if (draft.kind === "list") return draft.entries.map(draftValue);
  if (draft.kind === "scalar") return parseScalar(draft).value;
  const values = new Map(draft.fields.map((field) => [field.name, draftValue(field.draft)]));
  // Stored keys keep their order, because an input with no template is sent as its JSON.
  const names = [...Object.keys(draft.original ?? {}), ...values.keys()].filter((name) => values.has(name));
  return Object.fromEntries(names.map((name) => [name, values.get(name)]));
}

/** What is wrong with this part itself, its children aside. */
export function problemOf(draft: Draft): string | undefined {
  if (isLeftOut(draft)) return undefined;
  if (draft.kind === "group") return unlistedProblem(draft);
  if (draft.kind === "scalar") return parseScalar(draft).problem;
  const { min = 0, max = Infinity } = draft.shape;
  if (draft.entries.length < min) return `Add at least ${plural(min, "entry", "entries")}.`;
  return draft.entries.length > max ? `Keep at most ${plural(max, "entry", "entries")}.` : undefined;
}

function unlistedProblem({ shape, fields }: GroupDraft): string | undefined {
  const names = fields.filter(({ unlisted }) => unlisted).map(({ name }) => `“${name}”`);
  if (!shape.closed || names.length === 0) return undefined;
  return `Remove ${formatList(names)}, which the task's schema doesn't allow.`;
}

export function isValid(draft: Draft): boolean {
  if (problemOf(draft)) return false;
  if (isLeftOut(draft) || draft.kind === "scalar") return true;
  return draft.kind === "list" ? draft.entries.every(isValid) : draft.fields.every((field) => isValid(field.draft));
}

type Parsed = { value?: unknown; problem?: string };

function parseScalar({ shape, text, original }: ScalarDraft): Parsed {
  if (text === "" && original !== "") {
    return { problem: shape.kind === "choice" || shape.kind === "boolean" ? "Choose one." : "Fill this in." };
  }
  if (shape.kind === "text") return { value: text, problem: textProblem(shape, text) };
  if (shape.kind === "number") return { value: Number(text), problem: numberProblem(shape, text.trim()) };
  try {
    const value: unknown = JSON.parse(text);
    const offered = shape.kind === "json" || choicesOf(shape).some((choice) => JSON.stringify(choice) === text);
    return { value, problem: offered ? undefined : `${cellText(value)} is not one of the choices.` };
  } catch {
    return { problem: 'Enter JSON, such as "text" in quotes, 12 or {"name": "value"}.' };
  }
}

export const choicesOf = (shape: ScalarShape): unknown[] => (shape.kind === "choice" ? shape.values : [true, false]);

function textProblem({ min = 0, max = Infinity, pattern }: ScalarShape & { kind: "text" }, text: string) {
  const length = [...text].length;
  if (length < min) return `Enter at least ${plural(min, "character")}.`;
  if (length > max) return `Enter at most ${plural(max, "character")}.`;
  // The server's engine, which no pattern can hang. It has already accepted this one.
  const matches = pattern === undefined || RE2JS.compile(RE2JS.translateRegExp(pattern)).matcher(text).find();
  return matches ? undefined : `Must match the pattern ${pattern}`;
}

function numberProblem({ integer, min, max, above, below }: ScalarShape & { kind: "number" }, text: string) {
  const value = Number(text);
  if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text)) return "Enter a number, such as 12 or 0.5.";
  if (Math.abs(value) > Number.MAX_SAFE_INTEGER) return "This number has too many digits to be kept exactly.";
  if (integer && !Number.isInteger(value)) return "Enter a whole number.";
  if (min !== undefined && value < min) return `Enter ${min} or more.`;
  if (max !== undefined && value > max) return `Enter ${max} or less.`;
  if (above !== undefined && value <= above) return `Enter more than ${above}.`;
  return below !== undefined && value >= below ? `Enter less than ${below}.` : undefined;
}
