// @module-tag slow
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startModel } from "../support/model.ts";
import { doubler, doubles, doubling, repository, target } from "./support.ts";

test("a suite's targets are scored by all of its judges, and a second run pays for nothing", {
  tags: "smoke",
}, async () => {
  const { model, run, whetstone } = await doubling({
    rest: `  - ${target("careless", "Double {{number}} from 8")}
judges:
  - { name: correct, type: exact }
  - { name: numeric, type: regex, pattern: "^[0-9]+$" }
gates:
  - { score: correct, min: 0.8 }
`,
  });
  const { code, json } = await run();
  expect(json).toMatchObject({
    name: "doubling",
    status: "failed",
    results: [
      { target: "main", total: 20, mean: 1, reused: 0, scores: { correct: { mean: 1 }, numeric: { mean: 1 } } },
      { target: "careless", total: 20, mean: 0.6 },
    ],
    comparisons: [{ difference: expect.closeTo(-0.4), verdict: "worse" }],
    gates: [
      { rule: "min", score: "correct", target: "main", passed: true },
      { rule: "min", score: "correct", target: "careless", passed: false, message: "60.0% is under 80.0%." },
    ],
  });
  expect(code).toBe(1);

  const again = await whetstone("run");
  expect(again.stdout).toContain("FAILED    min of correct for careless: 60.0% is under 80.0%.");
  expect(again.stdout).toContain('"no idea" is not "0"');
  expect(model.requests).toHaveLength(40);
});

test("a drop on 20 rows passes `worse` with a hint, and fails a margin and no_regressions", async () => {
  const { run, write, read } = await doubling({
    rest: "gates:\n  - { fail_on: worse }\n  - { margin: 0.05 }\n  - { no_regressions: true }\n",
  });
  const first = await run("--save-baseline", "ci/baseline.json");
  expect([first.code, ...first.json.gates.map(({ status }) => status)]).toEqual([0, "skipped", "skipped", "skipped"]);

  write({ "prompt.md": "Double {{number}} from 4" });
  const saved = read("ci/baseline.json");
  const baseline = ["--baseline", "ci/baseline.json", "--save-baseline", "ci/baseline.json"];
  const { code, json, stderr } = await run(...baseline, "--junit", "junit.xml", "--summary", "summary.md");
  expect(json.gates).toMatchObject([
    {
      status: "passed",
      message: expect.stringMatching(/80.0% against 100.0%.*On 20 rows, only a drop of about \d+ points/),
    },
    { status: "failed", message: expect.stringContaining("over the margin of 5 points") },
    { status: "failed", message: expect.stringMatching(/^4 rows passed in the baseline and failed here:\n0 #/) },
  ]);
  expect(json.baseline).toMatchObject([{ target: "main", before: 1, after: 0.8, losses: 4, verdict: "inconclusive" }]);
  expect(code).toBe(1);
  expect(stderr).toContain("ci/baseline.json was not written, since a gate failed.");
  expect(read("ci/baseline.json")).toBe(saved);

  expect(read("junit.xml")).toContain('<testsuite name="doubling.main" tests="20" failures="4" errors="0"');
  expect(read("junit.xml")).toContain('<testsuite name="doubling.gates" tests="3" failures="2" errors="0"');
  expect(read("junit.xml")).toMatch(/<testcase name="3 #\w{8}".*\n.*Input: 3\nExpected: 6\nOutput: no idea/);
  expect(read("summary.md")).toMatch(/^## ❌ doubling: failed/);
  expect(read("summary.md")).toContain("| main | Correct | 100.0% | 80.0% | −20.0 |");

  write({ "prompt.md": "Double {{number}} from 10" });
  expect((await run("--baseline", "ci/baseline.json")).json.gates[0]).toMatchObject({ status: "failed" });
});

test("a suite with no gates says that no drop from its baseline can fail it", async () => {
  const { run, write } = await doubling({ rest: "" });
  await run("--save-baseline", "baseline.json");
  write({ "prompt.md": "Double {{number}} from 12" });
  const { code, stderr } = await run("--baseline", "baseline.json");
  expect([code, stderr]).toEqual([0, expect.stringContaining("has no gates, so no drop can fail it")]);
});

test("a baseline needs no data folder, is the same in any order of rows, and changes a line for each score", async () => {
  const here = await doubling({ rows: 100, rest: "gates: [{ no_regressions: true, margin: 0.1 }]" });
  await here.run("--save-baseline", "baseline.json");
  const saved = here.read("baseline.json");
  const [header, ...rows] = doubles(100).trim().split("\n");

  const ci = await doubling({ rest: "gates: [{ no_regressions: true, margin: 0.1 }]" });
  ci.write({ "baseline.json": saved, "doubles.csv": [header, ...rows.reverse()].join("\r\n") });
  const same = await ci.run("--baseline", "baseline.json", "--save-baseline", "baseline.json");
  expect([same.code, ...same.json.gates.map(({ status }) => status)]).toEqual([0, "passed", "passed"]);
  expect(ci.read("baseline.json")).toBe(saved);

  ci.write({ "doubles.csv": doubles(100).replace("\n7,14\n", "\n7,15\n") });
  await ci.run("--save-baseline", "baseline.json");
  const changed = ci
    .read("baseline.json")
    .split("\n")
    .filter((line, at) => line !== saved.split("\n")[at]);
  expect(changed).toEqual([expect.stringMatching(/^ +"7 #\w{8}": 0,$/)]);
});

test("a gate that can't be decided is never passed", async () => {
  const { run, write, model } = await doubling({ rows: 4, rest: "gates: [{ no_regressions: true, min: 0.5 }]" });
  await run("--save-baseline", "baseline.json");

  write({ "doubles.csv": "number,answer\n50,100\n51,102\n" });
  const unrelated = await run("--baseline", "baseline.json");
  expect(unrelated.json.gates[1]).toMatchObject({
    status: "undecided",
    message: expect.stringContaining("None of these rows"),
  });
  expect(unrelated.code).toBe(3);

  write({ "doubles.csv": doubles(5) });
  model.script = (request) => request.fail(400, "No.");
  const broken = await run("--save-baseline", "other.json");
  expect([broken.code, broken.json.gates[0].status]).toEqual([3, "undecided"]);
  expect(broken.stderr).toContain("other.json was not written, since the run is incomplete.");

  const missing = await run("--baseline", "nothing.json");
  expect([missing.code, missing.stderr]).toEqual([2, expect.stringContaining("There is no baseline nothing.json.")]);
  const notOurs = await run("--save-baseline", "doubles.csv");
  expect([notOurs.code, notOurs.stderr]).toEqual([2, expect.stringContaining("doubles.csv is not a baseline.")]);
});

test("what YAML takes for a number is compared as it is spelled", async () => {
  const rows = '[{ input: 1, output: "1.50", expected: 1.50 }, { input: 2, output: "007", expected: 007 }]';
  const { json } = await repository({
    "whetstone.yaml": `data: ${rows}\ntargets: [{ name: 2024, logged: true }]`,
  }).run();
  expect(json.results).toMatchObject([{ target: "2024", scored: 2, mean: 1 }]);
});

test("`eval --fail-on worse` also says how little its rows could show", async () => {
  const { whetstone, model } = await doubling();
  const prompts = ["--prompt", "Double {{number}}", "--prompt", "Double {{number}} from 4"];
  const flags = ["--model", "custom/task", "--base-url", model.url, "--fail-on", "worse", "--json"];
  const { code, stderr } = await whetstone("eval", "doubles.csv", ...prompts, ...flags);
  expect([code, stderr]).toEqual([
    0,
    expect.stringMatching(/may still be worse\. On 20 rows, only a drop of about \d+ points/),
  ]);
});

test("every *.eval.yaml is found, and all of them share the budget", async () => {
  const model = await startModel(doubler);
  const suite = (prompt: string) => `data: ../doubles.csv\ntargets: [${target("main", prompt)}]`;
  const { run } = repository(
    {
      "doubles.csv": doubles(6),
      "a/first.eval.yaml": suite("Double {{number}}"),
      "b/second.eval.yml": suite("Twice {{number}}"),
      "node_modules/other.eval.yaml": "not: a suite",
    },
    { MODEL_URL: model.url },
  );
  const { code, json } = await run("--budget-calls", "8");
  expect(json.suites).toMatchObject([
    { name: "first", status: "passed", results: [{ scored: 6 }] },
    { name: "second", status: "incomplete", results: [{ scored: 2 }] },
  ]);
  expect([code, model.requests.length]).toEqual([3, 8]);
  expect([(await run()).code, model.requests.length]).toEqual([0, 12]);
});

test("a mistake is reported with its file and line, before anything is called", async () => {
  const { model, write, whetstone, suite, dir } = await doubling();
  const cases = [
    [suite("gates:\n  - min: 0.5\n    scoer: correct"), /:7: gates.0 has no field "scoer"/],
    [suite("gates:\n  - min: 80"), /:6: "Correct" is from 0 to 1/],
    [suite("gates:\n  - { score: right, min: 1 }"), /:6: There is no score "right". The scores are: Correct/],
    [suite("judges:\n  - type: exact\n  - type: contians"), /:7: judges.1.type must be .*"contains"/],
    [suite("judges:\n  - type: exact\n  - { type: regex, pattern: '(' }"), /:7: The pattern/],
    [suite("  - { model: nowhere/model }"), /:5: .*nowhere/],
    [suite(`  - ${target("other", "./missing.md")}`), /:5: There is no file or folder missing.md/],
    [suite(`  - ${target("main", "{{number}}")}`), /:5: Two targets are named "main"/],
    [
      suite(`  - ${target("other", "{{figure}}")}`),
      /:2: The prompt uses {{figure}}, but doubles.csv has no such column/,
    ],
    [suite().replace("MODEL_URL", "UNSET"), /:4: The environment variable UNSET is not set/],
    [suite("judges: [\n"), /:\d: This is not valid YAML/],
  ] as const;
  for (const [text, message] of cases) {
    write({ "whetstone.yaml": text });
    const { code, stderr } = await whetstone("run", "--save-baseline", "baseline.json");
    expect([code, stderr]).toEqual([2, expect.stringMatching(new RegExp(`^error: whetstone.yaml${message.source}`))]);
  }
  expect([model.requests.length, existsSync(join(dir, "baseline.json"))]).toEqual([0, false]);
});
