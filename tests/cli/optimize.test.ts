// @module-tag slow
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { optimize } from "../../dist/node/index.js";
import { answer, fruitCsv, fruitItems, fruitModel, PROMPT, textIn } from "../optimiser/support.ts";
import { tempDir } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { runCli, spawnCli } from "../support/process.ts";

async function setUp(script = fruitModel, more: Record<string, string> = {}) {
  const model = await startModel(script);
  const folder = tempDir();
  const at = (name: string) => join(folder, name);
  for (const [name, text] of Object.entries({ "fruit.csv": fruitCsv(), "prompt.md": `${PROMPT}\n`, ...more })) {
    writeFileSync(at(name), text.replaceAll("MODEL_URL", model.url));
  }
  const search = [
    "--data",
    at("data"),
    "--base-url",
    model.url,
    "--reflection-model",
    "custom/reflector",
    "--max-calls",
    "200",
  ];
  const args = ["optimize", at("fruit.csv"), "--model", "custom/task", "--system-file", at("prompt.md"), ...search];
  return { model, at, search, args, read: (name: string) => readFileSync(at(name), "utf8") };
}

test("after kill -9 the same command goes on, prints the diff, and writes the confirmed winner", async () => {
  const { model, args, read } = await setUp((request) => (request.number === 50 ? undefined : fruitModel(request)));
  const killed = spawnCli([...args, "--concurrency", "1"]);
  await model.nextRequest();
  expect((await killed.kill()).stderr).toContain("40 test items can usually confirm a gain of about 20 points");

  const { code, stdout } = await runCli([...args, "--json"]);
  expect(code).toBe(0);
  const report = JSON.parse(stdout);
  expect(report).toMatchObject({
    best: { run_config_id: expect.any(String), system: expect.stringContaining("DAMSON"), template: null, prompts: {} },
    comparison: {
      difference: 0.75,
      ci95: [expect.any(Number), expect.any(Number)],
      verdict: "better",
      gain_confirmed: true,
    },
    calls: { search: model.requests.length - 81, test: 80 },
  });
  expect(read("prompt.md")).toBe(`${PROMPT}\n`);

  const written = await runCli(["optimise", ...args.slice(1), "--write"]);
  expect(written.stdout).toContain(`\n-${PROMPT}\n+${PROMPT} Say`);
  expect(written.stdout).toContain("Confirmed on test as a gain");
  expect(read("prompt.md")).toBe(report.best.system);
  expect(model.requests).toHaveLength(report.calls.search + 81);
});

test("an app has its named prompt improved from the context that it reports, and written back", {
  tags: "smoke",
}, async () => {
  const { at, search, read, model } = await setUp(fruitModel, {
    "bot.mjs": `export default (input, { prompts }) => {
      const name = input.split(" ").at(-1).toUpperCase();
      const tool_calls = [{ name: "look_up", arguments: { name }, result: "in stock" }];
      return { output: prompts.answer.includes(name) ? name : "unknown", context: ["The price list."], tool_calls };
    };`,
    "greeting.md": "Hello",
  });
  const prompts = ["--target-prompt", `answer=${at("prompt.md")}`, "--target-prompt", `greeting=${at("greeting.md")}`];
  const app = ["--target", at("bot.mjs"), ...prompts, "--input", "text", "--part", "answer"];
  const { code, stdout } = await runCli(["optimize", at("fruit.csv"), ...app, ...search, "--write", "--json"]);
  expect(code).toBe(0);
  expect(JSON.parse(stdout).best).toMatchObject({
    system: null,
    prompts: { answer: read("prompt.md"), greeting: "Hello" },
  });
  expect(read("prompt.md")).toContain("DAMSON");
  expect(model.requests[0].lastText).toMatch(
    /Retrieved context: The price list.\nTool calls: look_up\(.*\) gave in stock/,
  );
});

test("a file that was edited during the search is not overwritten", async () => {
  const { model, at, args, read } = await setUp();
  model.script = (request) => {
    if (request.number === 1) writeFileSync(at("prompt.md"), "Mine.");
    return fruitModel(request);
  };
  expect(await runCli([...args, "--write"])).toMatchObject({ code: 3, stderr: expect.stringContaining("was edited") });
  expect(read("prompt.md")).toBe("Mine.");
});

test("a rubric is fitted to a file's ratings", async () => {
  const rows = fruitItems(72).map(
    ({ input, expected, split }) => `${input.text},${expected},${expected === "APPLE" ? "pass" : "fail"},${split}`,
  );
  const { at, search, read } = await setUp(
    (request) =>
      request.model === "reflector"
        ? `${textIn(request).trim()} Only apples.`
        : JSON.stringify({
            reasoning: "",
            correct: request.system.includes("Only") && !request.lastText.includes("APPLE") ? "fail" : "pass",
          }),
    { "rated.csv": `text,reply,verdict,split\n${rows.join("\n")}`, "rubric.md": "Pass good fruit.\n" },
  );
  const judge = [
    "--output",
    "reply",
    "--rating",
    "verdict",
    "--rubric-file",
    at("rubric.md"),
    "--judge-model",
    "custom/judge",
  ];
  expect((await runCli(["optimize", at("rated.csv"), "--goal", "rubric", ...judge, ...search, "--write"])).code).toBe(
    0,
  );
  expect(read("rubric.md")).toBe("Pass good fruit. Only apples.\n");
});

test("a dry run says what test could confirm, and calls nothing", async () => {
  const { model, args } = await setUp();
  const { code, stdout } = await runCli([...args, "--dry-run", "--json"]);
  expect(code).toBe(0);
  expect(JSON.parse(stdout).estimate).toMatchObject({
    calls: 280,
    test_calls: 80,
    detectable_difference: expect.closeTo(0.2),
  });
  expect(model.requests).toEqual([]);
});

test("a suite's winner is written back to its files, and into the suite itself", async () => {
  const { at, search, read } = await setUp(fruitModel, {
    "bot.mjs": `export default (input, { prompts }) => {
      const name = input.split(" ").at(-1).toUpperCase();
      return (prompts.first + prompts.second).includes(name) ? name : "unknown";
    };`,
    "whetstone.yaml": `
data: { file: fruit.csv, input: text, expected: answer }
targets:
  - app: ./bot.mjs # Stays.
    prompts:
      first: ./prompt.md
      second: Be brief.
`,
  });
  expect((await runCli(["optimize", at("whetstone.yaml"), ...search, "--write"])).code).toBe(0);
  expect(read("prompt.md")).toMatch(/apple. Say [A-Z]+ for/);
  expect(read("whetstone.yaml")).toMatch(/# Stays.*Be brief. Say [A-Z]+ for/s);
});

test("the library optimises a closure's prompt", async () => {
  const { model, at } = await setUp();
  const app = (order: string, { prompts }) => answer(prompts.main, order);
  const result = await optimize(
    { data: { file: "fruit.csv", input: "text", expected: "answer" }, targets: [{ app, prompts: { main: PROMPT } }] },
    {
      cwd: at("."),
      data: at("data"),
      reflectionModel: "custom/reflector",
      reflectionBaseUrl: model.url,
      maxCalls: 200,
      rules: ["One.", "Two."],
    },
  );
  expect(result).toMatchObject({
    confirmed: true,
    problems: [],
    best: { prompts: { main: expect.stringContaining("DAMSON") } },
  });
  expect(model.requests[0].lastText).toContain("- One.\n- Two.");
});
