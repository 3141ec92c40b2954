import { z } from "zod";
import { isJsonObject } from "../../json.ts";
import { comparable, optionsToPass } from "../answer-form.ts";
import { field, ignore_case, value } from "../fields.ts";
import { parseShallowJson } from "../json-values.ts";
import { defineCheck, fail, quote } from "./define.ts";
import { compareFields } from "./fields-equal.ts";

export const exact = defineCheck({
  type: "exact",
  title: "Exact match",
  passesWhen: "the output equals the value after trimming, or as JSON",
  options: {
    value,
    ignore_case,
    ignore_punctuation: field(z.boolean().optional(), "Ignore punctuation and spacing, except in numbers and JSON.", {
      label: "Ignore punctuation",
    }),
    ignore_code_fence: field(z.boolean().optional(), "Ignore a code fence around the answer.", {
      label: "Ignore a code fence",
    }),
  },
  needsExpected: () => true,
  // An empty answer can be the right one.
  problemWithExpected: () => null,
  compile: (spec) => (text, expected) => {
    if (comparable(text, spec) === comparable(expected, spec))
      return { passed: true, reason: `Equals ${quote(expected)}.` };
    const would_pass_with = optionsToPass(text, expected, spec);
    return { ...fail(describeDifference(text, expected)), details: would_pass_with && { would_pass_with } };
  },
});

/** Two objects may differ only past the start that a reason can quote, so their fields are named. */
function describeDifference(text: string, expected: string): string {
  const [actual, wanted] = [text, expected].map((it) => (/^\s*\{/.test(it) ? parseShallowJson(it) : undefined));
  const fields =
    isJsonObject(actual) &&
    isJsonObject(wanted) &&
    compareFields(actual, wanted, Object.keys({ ...wanted, ...actual }));
  return fields && !fields.passed ? fields.reason : `${quote(text.trim())} is not ${quote(expected)}.`;
}
