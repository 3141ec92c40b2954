import { ignore_case, value } from "../fields.ts";
import { defineCheck, normalise, passIf, quote } from "./define.ts";

export const startsWith = defineCheck({
  type: "starts_with",
  title: "Starts with",
  passesWhen: "the output starts with the value",
  options: { value, ignore_case },
  needsExpected: () => true,
  compile: (spec) => (text, expected) =>
    passIf(
      normalise(text.trimStart(), spec.ignore_case).startsWith(normalise(expected.trimStart(), spec.ignore_case)),
      `Starts with ${quote(expected)}.`,
      `Does not start with ${quote(expected)}.`,
    ),
});
