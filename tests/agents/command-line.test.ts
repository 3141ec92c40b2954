// @module-tag slow
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { repository } from "../suites/support.ts";
import { startModel } from "../support/model.ts";
import { publicData } from "../support/requirements.ts";

const drone = publicData("openai-jsonl/drone_training.jsonl");

test.skipIf(!drone)(
  "OpenAI's drone file scores 100% with a model that replays its calls, given the tools",
  async () => {
    const rows = readFileSync(drone, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).messages);
    const callsFor = new Map(
      rows.map(([, asked, answer]) => [asked.content, answer.tool_calls.map((call) => call.function)]),
    );
    const model = await startModel(({ body, lastText }) =>
      body.tools?.length === 16 ? { calls: callsFor.get(lastText) } : "I have no tools.",
    );
    const { whetstone } = repository();
    for (const judge of [[], ["--judge", "exact", "--judge", "item_checks"]]) {
      const { stdout, code } = await whetstone(
        "eval",
        drone,
        "--model",
        "custom/task",
        "--base-url",
        model.url,
        "--json",
        ...judge,
      );
      const [result] = JSON.parse(stdout).results;
      expect([code, result]).toMatchObject([0, { total: 103, errors: 0 }]);
      expect(Object.values(result.scores).map(({ mean }) => mean)).toEqual(judge.length > 0 ? [1, 1] : [1]);
    }
    expect(model.requests).toHaveLength(callsFor.size);
  },
);

test("flags and a suite give a model the same tools and simulated user, and so share its outputs", async () => {
  const model = await startModel(({ model, system, lastText, toolResults }) => {
    if (model === "user") return lastText.includes("Done") ? "[END]" : system.match(/order \d+/)[0];
    if (toolResults.length > 0) return `Done: ${toolResults[0]}`;
    const order = lastText.match(/\d+/);
    return order ? { calls: [{ name: "refund", arguments: { order: Number(order), why: "asked" } }] } : "Which order?";
  });
  const expected = (order: number) => `"[{""name"": ""refund"", ""arguments"": {""order"": ${order}}}]"`;
  const repo = repository({
    "cases.csv": `message,User Goal,expected\nA refund please,Refund order 1,${expected(1)}\nMoney back!,Refund order 2,${expected(3)}\n`,
    "tools.yaml": "- name: refund\n  parameters: { type: object }\n  result: refunded\n",
    "whetstone.yaml": [
      "data: cases.csv",
      `targets: [{ model: custom/task, base_url: "${model.url}", tools: tools.yaml }]`,
      `simulated_user: { model: custom/user, base_url: "${model.url}", max_turns: 3 }`,
      "judges: [{ type: tool_calls, arguments: subset }, { type: max_steps, steps: 1 }]",
    ].join("\n"),
  });
  const { stdout } = await repo.whetstone(
    ...["eval", "cases.csv", "--model", "custom/task", "--base-url", model.url, "--tools", "tools.yaml"],
    ...[
      "--user-model",
      "custom/user",
      "--max-turns",
      "3",
      "--judge",
      "tool_calls",
      "--judge-option",
      "arguments=subset",
    ],
  );
  expect(stdout).toContain('Money back! → Did not call refund({"order":3}). Called refund({"order":2,"why":"asked"}).');
  expect(model.requests).toHaveLength(10);
  const { json } = await repo.run();
  expect(json.results[0].scores).toMatchObject({ tool_calls: { mean: 0.5 }, max_steps: { mean: 1 } });
  expect(model.requests).toHaveLength(10);
});

test("the report gives labels, repeats and the option that failures of form call for, as a flag or a suite has it", async () => {
  const model = await startModel(({ lastText }) => (lastText.startsWith("win") ? "Spam." : "ham"));
  const repo = repository({
    "mail.csv": "text,label\nwin cash,spam\nwin a car,spam\nlunch?,ham\ncheap pills,spam\n",
    "whetstone.yaml": `data: mail.csv\ntargets: [{ model: custom/task, base_url: "${model.url}" }]\njudges: [{ type: exact }, { type: token_f1 }]\nby_label: true\n`,
  });
  const run = (...flags: string[]) =>
    repo.whetstone("eval", "mail.csv", "--model", "custom/task", "--base-url", model.url, ...flags);
  const { stdout } = await run("--repeats", "2");
  expect(stdout).toContain(
    "4 of the exact match's 6 failures are only of form, and would pass with --ignore-case and --ignore-punctuation.",
  );
  expect(stdout).toMatch(/Pass every time.*\n.*25\.0%/);
  const lenient = await run("--ignore-case", "--ignore-punctuation", "--by-label", "--json");
  expect(JSON.parse(lenient.stdout).results[0].by_label.macro_f1).toBeCloseTo((0.8 + 2 / 3) / 2);
  const suite = await repo.whetstone("run");
  expect(suite.stdout).toContain("`ignore_case: true` and `ignore_punctuation: true`");
  expect(suite.stdout).toContain("Macro F1 of 1: 33.3%");
});
