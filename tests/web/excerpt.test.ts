import { expect, test } from "vitest";
import { excerptLine } from "../../src/web/evals/excerpt.ts";

test.each([
  ['{"queue":"cards","amount":3}', "Queue: cards · Amount: 3"],
  [
    '{"first_line":"Say \\"hi\\"\\nnow","urgent":true,"body":"It was la…',
    'First line: Say "hi" now · Urgent: true · Body: It was la…',
  ],
  ['[{"amount":-1.5},{"amount":…', "Amount: -1.5 · Amount…"],
  ["[1] The first source says…", "[1] The first source says…"],
])("a cell shows %s as words", (text, line) => {
  expect(excerptLine(text)).toBe(line);
});
