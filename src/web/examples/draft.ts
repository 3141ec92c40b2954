import { RE2JS } from "re2js";
import { plural } from "../../core/format.ts";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import { cellText } from "../../core/workspace/template.ts";
import type { GroupShape, ListShape, ScalarShape, Shape } from "./shape.ts";

interface Slot {
  /** Tells a list's entries apart while they are added and removed. */
  key: number;
  required: boolean;
  /** The stored value that the draft began from. */
  original: unknown;
}

export type ScalarDraft = Slot & { kind: "scalar"; shape: ScalarShape; text: string };
export type ListDraft = Slot & { kind: "list"; shape: ListShape; entries: Draft[] };
export type GroupDraft = Slot & { kind: "group"; shape: GroupShape; fields: Array<{ name: string; draft: Draft }> };

/** What has been typed into a form so far, valid or not. */
export type Draft = ScalarDraft | ListDraft | GroupDraft;

let lastKey = 0;

/** A stored value that doesn't fit its shape is offered as JSON, so that editing loses none of it. */
export function draftOf(shape: Shape, original: unknown, required = true): Draft {
  const slot = { key: ++lastKey, required, original };
  const absent = original === undefined || original === null;
  if (shape.kind === "list" && (absent || Array.isArray(original))) {
    const values = Array.isArray(original) ? original : required && shape.min ? [undefined] : [];
    return { ...slot, kind: "list", shape, entries: values.map((value) => draftOf(shape.entry, value)) };
  }
  if (shape.kind === "group" && (absent || isJsonObject(original))) {
    const stored = new Map(Object.entries(original ?? {}));
    const fields = shape.properties.map((p) => ({
      name: p.name,
      draft: draftOf(p.shape, stored.get(p.name), p.required),
    }));
    return { ...slot, kind: "group", shape, fields };
  }
  const scalar: ScalarShape =
    shape.kind === "list" || shape.kind === "group" ? { kind: "json", title: shape.title } : shape;
  return { ...slot, kind: "scalar", shape: scalar, text: textOf(scalar, original) };
}

function textOf({ kind }: ScalarShape, value: unknown): string {
  if (value === undefined || value === null) return "";
  return kind === "text" || kind === "number" ? cellText(value) : JSON.stringify(value);
}

function isBlank(draft: Draft): boolean {
  if (draft.kind === "scalar") return draft.text === "";
  return draft.kind === "list" ? draft.entries.length === 0 : draft.fields.every((field) => isBlank(field.draft));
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
  const unknownToTheForm: JsonObject = isJsonObject(draft.original) ? draft.original : {};
  return {
    ...unknownToTheForm,
    ...Object.fromEntries(draft.fields.map((field) => [field.name, draftValue(field.draft)])),
  };
}

/** What is wrong with this part itself, its children aside. */
export function problemOf(draft: Draft): string | undefined {
  if (isLeftOut(draft) || draft.kind === "group") return undefined;
  if (draft.kind === "scalar") return parseScalar(draft).problem;
  const { min = 0, max = Infinity } = draft.shape;
  if (draft.entries.length < min) return `Add at least ${plural(min, "entry", "entries")}.`;
  return draft.entries.length > max ? `Keep at most ${plural(max, "entry", "entries")}.` : undefined;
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
