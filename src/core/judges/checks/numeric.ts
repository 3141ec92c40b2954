import { z } from "zod";
import { clip } from "../../format.ts";
import { field, value } from "../fields.ts";
import { lastNumber, numbersAgree } from "../numbers.ts";
import { defineCheck, fail, passIf, quote } from "./define.ts";

const ENDS_IN_SLASHED_DIGITS = /\d\/\d+\D*$/;

export const numeric = defineCheck({
  type: "numeric",
  title: "Numeric match",
  passesWhen: "the output's last number equals the value's",
  options: {
    value,
    tolerance: field(z.number().min(0).optional(), "The largest difference that passes; 0 by default.", {
      label: "Tolerance",
      placeholder: "0",
    }),
  },
  needsExpected: () => true,
  problemWithExpected(expected, source) {
    const number = lastNumber(expected);
    if (number === null) return `The numeric check needs a number in ${source}, which is ${quote(expected)}.`;
    if (number.value !== null && !ENDS_IN_SLASHED_DIGITS.test(expected.slice(-400))) return null;
    return `The numeric check would read only the last part of a date, a time or a formula, and ${source}, ${quote(expected)}, may be one. Write it as a decimal number or with \\frac, or use the exact check.`;
  },
  compile: (spec) => (text, expected) => {
    const [actual, wanted] = [lastNumber(text), lastNumber(expected)?.value ?? ""];
    if (actual === null) return fail(`Has no number; ${clip(wanted, 60)} was expected.`);
    if (actual.value === null) return fail(`Ends in a date, a time or a formula; ${clip(wanted, 60)} was expected.`);
    const seen = `The last number is ${clip(actual.value, 60)}`;
    return passIf(
      numbersAgree(actual.value, wanted, spec.tolerance ?? 0),
      `${seen}.`,
      `${seen}, not ${clip(wanted, 60)}.`,
    );
  },
});
