import { z } from "zod";
import { field, ignore_case, LongText } from "../fields.ts";
import { defineCheck, normalise, passIf, quote } from "./define.ts";

export const contains = defineCheck({
  type: "contains",
  title: "Contains",
  passesWhen: "the output contains the values",
  options: {
    values: field(
      z.array(LongText).min(1).max(100).optional(),
      "Texts to find; by default the item's expected output.",
      {
        label: "Texts to find",
        control: "multiline",
        hint: "One on each line.",
        defaultsToExpected: true,
      },
    ),
    match: field(z.enum(["all", "any"]).optional(), "Whether all (the default) or any must be found.", {
      label: "It must contain",
      choices: { all: "All of them", any: "Any of them" },
    }),
    ignore_case,
  },
  needsExpected: ({ values }) => values === undefined,
  compile: (spec) => (text, expected) => {
    const values = spec.values ?? [expected.trim()];
    const searched = normalise(text, spec.ignore_case);
    const found = values.filter((value) => searched.includes(normalise(value, spec.ignore_case)));
    const missing = values.filter((value) => !found.includes(value));
    return passIf(
      spec.match === "any" ? found.length > 0 : missing.length === 0,
      `Contains ${found.map(quote).join(", ")}.`,
      `Does not contain ${missing.map(quote).join(", ")}.`,
    );
  },
});
