import { z } from "zod";
import { clip } from "../../format.ts";
import { canonicalJson, isJsonObject } from "../../json.ts";
import { field, value } from "../fields.ts";
import { fieldOf, parseShallowJson } from "../json-values.ts";
import type { CheckResult } from "../judge.ts";
import { defineCheck, fail, passIf, quote } from "./define.ts";
import { notJson } from "./valid-json.ts";

export const fieldsEqual = defineCheck({
  type: "fields_equal",
  title: "Fields equal",
  passesWhen: "the output and the value are JSON objects with equal fields",
  options: {
    value,
    fields: field(
      z.array(z.string().min(1).max(200)).min(1).max(100).optional(),
      "Names or dotted paths; by default every field of the value.",
      { label: "Fields", placeholder: "Every field", hint: "A name or dotted path on each line." },
    ),
  },
  needsExpected: () => true,
  problemWithExpected(expected, source, { fields }) {
    const wanted = parseShallowJson(expected);
    if (!isJsonObject(wanted)) {
      return `The fields_equal check needs a JSON object as ${source}, which is ${quote(expected)}.`;
    }
    const hasAny = (fields ?? Object.keys(wanted)).some((path) => fieldOf(wanted, path) !== undefined);
    return hasAny ? null : `The fields_equal check finds none of its fields in ${source}, ${quote(expected)}.`;
  },
  compile: (spec) => (text, expected) => {
    const actual = parseShallowJson(text);
    if (actual === undefined) return notJson(text, "Is not a JSON object.");
    return compareFields(actual, parseShallowJson(expected), spec.fields);
  },
});

export function compareFields(actual: unknown, wanted: unknown, paths: string[] | undefined): CheckResult {
  if (!isJsonObject(actual)) return fail("Is not a JSON object.");
  const show = (found: unknown): string => (found === undefined ? "missing" : canonicalJson(found));
  const differences = (paths ?? Object.keys(Object(wanted))).flatMap((path) => {
    const [got, want] = [show(fieldOf(actual, path)), show(fieldOf(wanted, path))];
    return got === want ? [] : `${clip(path, 60)} is ${clip(got, 60)}, not ${clip(want, 60)}`;
  });
  return passIf(differences.length === 0, "The fields are equal.", `${differences.slice(0, 5).join("; ")}.`);
}
