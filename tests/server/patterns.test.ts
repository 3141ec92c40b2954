import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { makeEval } from "../support/evals.ts";

/** Judges one logged output. Unbounded, each of these would run for far longer than a test may. */
async function judge(spec, output, expected = "") {
  const app = await startApp();
  const items = [{ input: "Question", output, expected }];
  const suite = await makeEval(app, { judge: spec, items, config: { kind: "logged", model: undefined } });
  const { job, summary } = await suite.run();
  const errors = (await app.call("list_job_errors", { id: job.id })).items.map(({ message }) => message);
  return { mean: summary.mean, errors };
}

test("a pattern that would backtrack for ever gives its answer", async () => {
  expect(await judge({ type: "regex", pattern: "^(a+)+$" }, `${"a".repeat(5000)}!`)).toEqual({ mean: 0, errors: [] });
});

test("the last of many matches is found, though each search reads to the end of the text", async () => {
  const output = `${"a".repeat(200_000)} A7`;
  const spec = { type: "exact", extract: "(?i)a*b|a(\\d?)" };
  expect(await judge(spec, output, "7")).toEqual({ mean: 1, errors: [] });
});

test("a large pattern on a long text is an error of that item, and not a score", async () => {
  const spec = { type: "regex", pattern: "[ab]*a[ab]{1000}[ab]{1000}[cd]" };
  expect(await judge(spec, "ab".repeat(400_000))).toEqual({
    mean: null,
    errors: [expect.stringContaining("is too large for a text of 800000 characters")],
  });
});

test("a schema whose references double at each level runs out of steps, which is an error and not a score", async () => {
  const twice = (level) => ({ allOf: [1, 2].map(() => ({ $ref: `#/$defs/${level + 1}` })) });
  const $defs = { ...Array.from({ length: 60 }, (_, level) => twice(level)), 60: { type: "object" } };
  const spec = { type: "json_schema", schema: { $defs, $ref: "#/$defs/0" } };
  expect(await judge(spec, "{}")).toEqual({ mean: null, errors: [expect.stringContaining("takes too many steps")] });
});
