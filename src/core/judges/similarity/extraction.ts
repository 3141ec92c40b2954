import { z } from "zod";
import { clip } from "../../format.ts";
import { canonicalJson, isJsonObject } from "../../json.ts";
import { withoutCodeFence } from "../answer-form.ts";
import { normalise, quote } from "../checks/define.ts";
import { field, ignore_case } from "../fields.ts";
import { fieldOf, parseShallowJson } from "../json-values.ts";
import { parseList } from "../rag/lists.ts";
import { defineSimilarity, type Similarity } from "./define.ts";
import { f1Of, overlapOf } from "./overlap.ts";

const ENTRIES_SHOWN = 5;
const BULLET = /^([-*•]|\d+[.)])\s+/;

const FieldName = z.string().trim().min(1).max(200);

const jsonIn = (text: string): unknown => parseShallowJson(withoutCodeFence(text.trim()));

function compareEntries(given: string[], wanted: string[], ignoreCase: boolean | undefined): Similarity {
  const { shared, missing, extra } = overlapOf(given, wanted, (entry) => normalise(entry, ignoreCase));
  const named = (heading: string, entries: string[]): string => {
    const shown = entries.slice(0, ENTRIES_SHOWN).map((entry) => clip(entry, 80));
    return entries.length > 0
      ? ` ${heading}: ${shown.join("; ")}${entries.length > ENTRIES_SHOWN ? "; and more" : ""}.`
      : "";
  };
  return {
    share: f1Of(shared, given.length, wanted.length),
    reason: `Has ${shared} of the ${wanted.length} expected.${named("Missing", missing)}${named("Not expected", extra)}`,
  };
}

/** Each value with its path. A field that is null or empty was not extracted, and a list's entries have no order. */
function fieldsIn(value: unknown, path: string): string[] {
  if (Array.isArray(value)) return value.flatMap((entry) => fieldsIn(entry, `${path}[]`));
  if (isJsonObject(value)) {
    return Object.entries(value).flatMap(([name, inner]) => fieldsIn(inner, path === "" ? name : `${path}.${name}`));
  }
  const leaf = typeof value === "string" ? value.trim() : value;
  return leaf === undefined || leaf === null || leaf === "" ? [] : [`${path} = ${JSON.stringify(leaf)}`];
}

export const fieldF1 = defineSimilarity({
  type: "field_f1",
  title: "Field F1",
  description: "F1 over the fields of a JSON object, against the expected one. For extraction.",
  options: {
    fields: field(z.array(FieldName).min(1).max(100).optional(), "Names or dotted paths; by default every field.", {
      label: "Fields",
      placeholder: "Every field",
      hint: "A name or dotted path on each line.",
    }),
    ignore_case,
  },
  passAt: 1,
  problemWithExpected(expected, { fields }) {
    const wanted = jsonIn(expected);
    if (!isJsonObject(wanted)) {
      return `The field_f1 judge needs a JSON object as the item's expected output, which is ${quote(expected)}.`;
    }
    const hasAny = fields?.some((path) => fieldOf(wanted, path) !== undefined) ?? true;
    return hasAny ? null : `The field_f1 judge finds none of its fields in the expected output, ${quote(expected)}.`;
  },
  compare(text, expected, { fields, ignore_case }) {
    const given = jsonIn(text);
    if (!isJsonObject(given)) return { share: 0, reason: "Is not a JSON object." };
    const chosen = (value: unknown): string[] =>
      fields ? fields.flatMap((path) => fieldsIn(fieldOf(value, path), path)) : fieldsIn(value, "");
    return compareEntries(chosen(given), chosen(jsonIn(expected)), ignore_case);
  },
});

/** A list as JSON or Python writes it, a line each, or with semicolons or commas. Undefined if `path` leads to none. */
function entriesIn(text: string, path: string | undefined): string[] | undefined {
  const plain = withoutCodeFence(text.trim());
  const json = parseShallowJson(plain);
  const held = path !== undefined && isJsonObject(json) ? fieldOf(json, path) : plain;
  if (held === undefined || (path === undefined && isJsonObject(json))) return undefined;
  const list = parseList(held);
  const separator = ["\n", ";", ","].find((mark) => typeof held === "string" && held.includes(mark));
  const isText = typeof held === "string" && list[0] === held.trim();
  const entries = isText && separator ? held.split(separator) : list;
  return entries
    .map((entry) => (typeof entry === "string" ? entry.trim() : canonicalJson(entry)))
    .map((entry) => (isText ? entry.replace(BULLET, "") : entry))
    .filter((entry) => entry !== "");
}

export const listF1 = defineSimilarity({
  type: "list_f1",
  title: "List F1",
  description: "F1 over the entries of a list, in any order, against the expected one. For tags and entities.",
  options: {
    field: field(FieldName.optional(), "Where the list is in a JSON object, as a name or a dotted path.", {
      label: "Field that holds the list",
      placeholder: "The output is the list",
    }),
    ignore_case,
  },
  passAt: 1,
  problemWithExpected: (expected, spec) =>
    entriesIn(expected, spec.field)
      ? null
      : `The list_f1 judge finds no list in the item's expected output, ${quote(expected)}. Name its \`field\`.`,
  compare(text, expected, spec) {
    const distinct = (entries: string[]): string[] => [
      ...new Map(entries.map((entry) => [normalise(entry, spec.ignore_case), entry])).values(),
    ];
    const given = entriesIn(text, spec.field);
    if (!given) return { share: 0, reason: spec.field ? `Has no field ${spec.field}.` : "Is an object, not a list." };
    return compareEntries(distinct(given), distinct(entriesIn(expected, spec.field) ?? []), spec.ignore_case);
  },
});
