import { field, ignore_case, Pattern } from "../fields.ts";
import { defineCheck, passIf, quote } from "./define.ts";

export const regex = defineCheck({
  type: "regex",
  title: "Regex",
  passesWhen: "the pattern matches somewhere in the output",
  options: {
    pattern: field(Pattern.optional(), "RE2 syntax; by default the item's expected output.", {
      label: "Pattern",
      hint: "RE2 syntax: no lookaround or backreferences.",
      defaultsToExpected: true,
    }),
    ignore_case,
  },
  needsExpected: ({ pattern }) => pattern === undefined,
  async compile({ pattern, ignore_case: ignoreCase }, { compilePattern }) {
    const fixed = pattern === undefined ? null : await compilePattern(pattern, { ignoreCase });
    return async (text, expected) => {
      const source = quote(pattern ?? expected);
      const matches = await (fixed ?? (await compilePattern(expected, { ignoreCase }))).test(text);
      return passIf(matches, `Matches ${source}.`, `Does not match ${source}.`);
    };
  },
});
