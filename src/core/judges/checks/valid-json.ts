import { isFencedJson, parseShallowJson } from "../json-values.ts";
import type { CheckResult } from "../judge.ts";
import { defineCheck, fail } from "./define.ts";

export const validJson = defineCheck({
  type: "valid_json",
  title: "Valid JSON",
  passesWhen: "the output is JSON",
  options: {},
  compile: () => (text) =>
    parseShallowJson(text) === undefined
      ? notJson(text, "Is not valid JSON.")
      : { passed: true, reason: "Is valid JSON." },
});

/** JSON in a code fence looks right to whoever reads the failure, and needs a different fix than broken JSON does. */
export const notJson = (text: string, reason: string): CheckResult =>
  fail(isFencedJson(text) ? "Has its JSON inside a code fence." : reason);
