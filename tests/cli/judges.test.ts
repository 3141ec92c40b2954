// @module-tag slow
import { expect, test } from "vitest";
import { verdict } from "../evals/support.ts";
import { tempDir, tempFile } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { runCli } from "../support/process.ts";

test("--judge, --rubric and --scorer score the same outputs, and adding one pays only for it", async () => {
  const model = await startModel(({ model, system, lastText }) =>
    model === "task"
      ? system === "Briefly"
        ? lastText
        : `It is ${lastText}`
      : verdict({ correct: system.includes("Is rude") ? "fail" : "pass" }),
  );
  const file = tempFile(
    "numbers.csv",
    `number,answer\n${Array.from({ length: 8 }, (_, n) => `${n},${n}`).join("\n")}\n`,
  );
  const words = tempFile("words.py", "def main(output):\n    return len(output.split())\n");
  const data = tempDir();
  const run = (...more: string[]) =>
    runCli([
      ...["eval", file, "--data", data, "--model", "custom/task", "--base-url", model.url, "--expected", "answer"],
      ...["--system", "Fully", "--system", "Briefly", "--judge-model", "custom/judge", ...more],
    ]);
  expect((await run("--rubric", "Is kind")).code).toBe(0);
  expect(model.requests).toHaveLength(32);

  const judges = [
    "--scorer",
    words,
    "--range",
    "words=0..",
    "--lower-is-better",
    "words",
    "--judge",
    "exact",
    "--rubric",
    "Is kind",
    "--rubric",
    "Is rude",
  ];
  const { results, comparisons } = JSON.parse((await run(...judges, "--json")).stdout);
  const means = results.map(({ scores }) => Object.entries(scores).map(([name, { mean }]) => `${name} ${mean}`));
  expect(means).toEqual([
    ["words 3", "exact 0", "rubric_1 1", "rubric_2 0"],
    ["words 1", "exact 1", "rubric_1 1", "rubric_2 0"],
  ]);
  expect(comparisons).toMatchObject([{ difference: -2, verdict: "better" }]);
  expect(model.requests).toHaveLength(48);

  const { stdout } = await run(...judges, "--judge-option", "exact.negate=true");
  expect(stdout).toMatch(/^exact +100\.0% \(.*\) +0\.0% \(/m);
  expect(stdout).toContain("Some failures of 1 on rubric_2:");
  expect((await run(...judges, "--min-score", "1")).stderr).toContain('a lower "words" is better');
  expect((await run(...judges, "--pass-at", "wrds=2")).stderr).toContain(
    "The scores are: words, exact, rubric_1, rubric_2.",
  );
});
