// @module-tag slow
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir, tempFile } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { runCli } from "../support/process.ts";
import { jsonLines } from "../transfer/support.ts";
import { DESCRIPTION, writer } from "./support.ts";

test("whetstone generate plans, takes an edited outline, and carries on after its budget", async () => {
  const model = await startModel(writer());
  const [data, outline] = [tempDir(), join(tempDir(), "outline.yaml")];
  const common = ["--task", "Triage", "--outline", outline, "--model", "custom/task", "--base-url", model.url];
  const generate = (...args) => runCli(["generate", ...args, ...common, "--data", data]);

  const first = await generate(DESCRIPTION);
  expect(first.stdout, first.stderr).toContain("Tone: calm, angry, hurried");
  writeFileSync(outline, readFileSync(outline, "utf8").replace("angry", "furious"));
  const paused = await generate("--count", "30", "--budget-calls", "2");
  expect(paused.code, paused.stderr).toBe(3);
  const done = await generate("--count", "30", "--budget-calls", "10");
  expect(done.stdout, done.stderr).toMatch(/furious \(\d+\).*The task has 30 items/s);
  expect(done.code).toBe(0);
});

test("whetstone eval accepts any answer of a nested file, and wrong-labels lists the one that all miss", async () => {
  const model = await startModel(() => "Lisbon");
  const rows = [["Lisboa", "Lisbon"], ["Porto"]].map((answers, n) => ({
    inputs: { question: `Question ${n}`, hint: "Unsent" },
    outputs: { answers },
    split: "train",
  }));
  const [file, data] = [tempFile("cities.jsonl", jsonLines(rows)), tempDir()];
  const prompts = ["--prompt", "Say: {{question}}", "--prompt", "Tell: {{question}}"];
  const flags = ["--model", "custom/task", "--base-url", model.url, "--data", data, "--json"];
  const { stdout, stderr } = await runCli(["eval", file, ...prompts, ...flags]);
  expect(stdout, stderr).not.toBe("");
  expect(JSON.parse(stdout).results.map(({ mean }) => mean)).toEqual([0.5, 0.5]);
  expect(model.requests.map(({ lastText }) => lastText)).toContain("Say: Question 0");
  expect((await runCli(["wrong-labels", "--data", data])).stdout).toContain("label: Porto\n  all answer: Lisbon");
});
