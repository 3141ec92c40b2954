// @module-tag slow
import { expect, test } from "vitest";
import { tempDir, tempFile } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { runCli, spawnCli } from "../support/process.ts";

const numbers = (count) =>
  tempFile("numbers.csv", `number,answer\n${Array.from({ length: count }, (_, n) => `${n},${n}\n`).join("")}`);
const numberIn = ({ lastText }) => lastText.match(/\d+/)[0];

async function setUp(script, count) {
  const model = await startModel(script);
  const base = ["eval", numbers(count), "--data", tempDir(), "--model", "custom/task", "--base-url", model.url];
  return { model, args: [...base, "--expected", "answer", "--prompt", "Say {{number}}"] };
}

test("outputs that reasoning cut off at the default limit give no verdict, and the way out is named", async () => {
  const { args } = await setUp(
    (request) =>
      request.lastText.includes("think") && numberIn(request) < 20
        ? { reasoning: "Hm", finish: "length" }
        : numberIn(request),
    40,
  );
  const both = [...args, "--prompt", "First think, then say {{number}}"];
  const { code, stdout, stderr } = await runCli(both);
  expect(code).toBe(3);
  expect(stdout).toMatch(/Cut off +Reused\n1 .* 0 +0\n2 .* 20 +0\n/);
  expect(stdout).toMatch(/2 +no verdict/);
  expect(stderr).toMatch(/20 of 40 outputs .* Raise it with --max-tokens/);

  const chosen = await runCli([...both, "--max-tokens", "100", "--json"]);
  expect(chosen.code).toBe(0);
  expect(JSON.parse(chosen.stdout)).toMatchObject({
    results: [{ cut_off: 0 }, { cut_off: 20 }],
    comparisons: [{ verdict: "worse" }],
  });
});

test("the model's and the judge's flags each reach their own requests", async () => {
  const { model, args } = await setUp(
    ({ body }) => (body.response_format ? '{"reasoning": "", "correct": "pass"}' : "0"),
    1,
  );
  const flags = "--reasoning-effort low --seed 3 --stop END --judge-seed 4 --judge-max-tokens 99".split(" ");
  const passthrough = ["--extra-body", '{"top_k": 5}', "--judge-header", "X-Team: a"];
  expect((await runCli([...args, "--rubric", "Right?", ...flags, ...passthrough])).code).toBe(0);
  expect(model.requests).toMatchObject([
    { body: { reasoning_effort: "low", seed: 3, stop: ["END"], top_k: 5 } },
    { body: { seed: 4, max_tokens: 99 }, headers: { "x-team": "a" } },
  ]);
  expect((await runCli([...args, "--judge-seed", "4"])).stderr).toContain(
    "--judge-seed does not apply to the exact judge",
  );
  const negated = await runCli([...args, "--judge-option", "negate=true", "--judge-option", "value=1", "--json"]);
  expect(JSON.parse(negated.stdout).results).toMatchObject([{ mean: 1 }]);
});

test("a long wait is said in piped output", async () => {
  const { args } = await setUp((request) => request.fail(429, "Slow down", { "retry-after": "40" }), 1);
  const { output } = spawnCli(args);
  await expect.poll(() => output.stderr).toMatch(/custom\/task has asked it to wait\. It goes on at \d/);
});

test("rows whose checks were dropped make it incomplete, also when it is run again", async () => {
  const file = tempFile(
    "tests.csv",
    "text,said,__expected1,__expected2\na,yes,contains:yes,javascript:output.length > 9\n",
  );
  const args = ["eval", file, "--data", tempDir(), "--output", "said", "--min-score", "1"];
  for (const _ of ["imported", "found"]) {
    expect(await runCli(args)).toMatchObject({
      code: 3,
      stdout: expect.stringContaining("100.0%"),
      stderr: expect.stringContaining("some checks of tests.csv were not run"),
    });
  }
});
