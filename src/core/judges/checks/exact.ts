import { canonicalJson, isJsonObject } from "../../json.ts";
import { ignore_case, value } from "../fields.ts";
import { parseShallowJson } from "../json-values.ts";
import { defineCheck, fail, normalise, quote } from "./define.ts";
import { compareFields } from "./fields-equal.ts";

export const exact = defineCheck({
  type: "exact",
  title: "Exact match",
  passesWhen: "the output equals the value after trimming, or as JSON",
  options: { value, ignore_case },
  needsExpected: () => true,
  // An empty answer can be the right one.
  problemWithExpected: () => null,
  compile: (spec) => (text, expected) =>
    normalise(canonical(text), spec.ignore_case) === normalise(canonical(expected), spec.ignore_case)
      ? { passed: true, reason: `Equals ${quote(expected)}.` }
      : fail(describeDifference(text, expected)),
});

/** Spacing and the order of keys are no part of a JSON object or array, and an import rewrites both. */
function canonical(text: string): string {
  const trimmed = text.trim();
  const parsed = /^[[{]/.test(trimmed) && !hasLongNumber(trimmed) ? parseShallowJson(trimmed) : undefined;
  return parsed === undefined ? trimmed : canonicalJson(parsed);
}

/** Parsing would round it, and two that differ could then pass for equal. */
const hasLongNumber = (json: string): boolean => /[:,[]\s*-?[\d.]{16}/.test(json);

/** Two objects may differ only past the start that a reason can quote, so their fields are named. */
function describeDifference(text: string, expected: string): string {
  const [actual, wanted] = [text, expected].map((it) => (/^\s*\{/.test(it) ? parseShallowJson(it) : undefined));
  const fields =
    isJsonObject(actual) &&
    isJsonObject(wanted) &&
    compareFields(actual, wanted, Object.keys({ ...wanted, ...actual }));
  return fields && !fields.passed ? fields.reason : `${quote(text.trim())} is not ${quote(expected)}.`;
}
