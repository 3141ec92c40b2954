// @module-tag slow
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { PRACTICE_CLASSIFIER } from "../../src/core/models/practice.ts";
import { makeEval } from "../support/evals.ts";
import { publicData } from "../support/requirements.ts";
import { makeRunConfig, makeTask } from "../support/workspace.ts";
import { startOffline } from "./support.ts";

async function startAsking(model = PRACTICE_CLASSIFIER) {
  const app = await startOffline();
  const task = await makeTask(app);
  return async (prompt: object, input: string) => {
    const { id } = await makeRunConfig(app, task, { model, ...prompt });
    return (await app.call("try_run_config", { id, input })).output.text;
  };
}

const LIST = "Answer with one of: other, fruit, power tool.";

test("it finds the labels however the prompt lists them", async () => {
  const ask = await startAsking();
  for (const prompt of [
    { system: LIST },
    { system: 'Classify as "other", "fruit" or "power tool"' },
    { system: "Be brief, and be right.\n\nLabels:\n1. other\n2. **fruit**\n3. `power tool`" },
    { system: "Sort it (other | fruit | power tool).", template: "Text: {{input}}" },
    { system: null, template: `${LIST}\n\nText: {{input}}\nLabel:` },
    { system: null, template: "Classify as other, fruit or power tool: {{input}}" },
  ]) {
    expect(await ask(prompt, "My tools, sadly, are gone"), JSON.stringify(prompt)).toBe("power tool");
    expect(await ask(prompt, "Some fruit"), JSON.stringify(prompt)).toBe("fruit");
  }
});

test("it knows a word only once the prompt describes it or gives an example", async () => {
  const ask = await startAsking();
  const input = "These apples are sour";
  expect(await ask({ system: LIST }, input)).toBe("other");
  for (const guidance of [
    "- fruit: apples and pears",
    "fruit: plums, figs, limes, pears, apples",
    "- fruit\n  Such as an apple.",
    "Anything about an apple is fruit. Drills are a power tool.",
    '"An apple, and no power tool" -> fruit',
    "Text: an apple a day\nLabel: fruit",
  ]) {
    expect(await ask({ system: `${LIST}\n\n${guidance}` }, input), guidance).toBe("fruit");
  }
  expect(await ask({ system: `${LIST}\n\n- power tool: apples` }, input)).toBe("power tool");
});

test("the system text may describe some of the labels that the message lists, and a list in the input is no prompt", async () => {
  const ask = await startAsking();
  const split = { system: "- fruit: apples\n- other: clouds", template: `${LIST}\n\n{{input}}` };
  expect([await ask(split, "Two apples"), await ask(split, "A tool")]).toEqual(["fruit", "power tool"]);
  expect(await ask({ system: LIST }, "My tools are red, green, blue or grey. Help")).toBe("power tool");
});

test("without labels it says that it is a simulation, and what it needs", async () => {
  const ask = await startAsking();
  expect(await ask({ system: "Write a poem." }, "Spring")).toMatch(/simulation.*lists none/);
});

test("another name is refused with the names that there are", async () => {
  const ask = await startAsking("practice/gpt");
  await expect(ask({ system: LIST }, "Apples")).rejects.toThrow(PRACTICE_CLASSIFIER);
});

const banking = publicData("banking77");

test.skipIf(!banking)("on Banking77, examples from its training file beat the labels alone", async () => {
  const read = (file: string) => parse(readFileSync(join(banking, file)), { columns: true });
  const labels = JSON.parse(readFileSync(join(banking, "categories.json"), "utf8"));
  const system = `Answer with one of: ${labels.join(", ")}.`;
  const examples = read("train.csv")
    .filter((_, index) => index % 25 === 0)
    .map(({ text, category }) => `${JSON.stringify(text)} -> ${category}`);
  const items = read("test.csv")
    .filter((_, index) => index % 10 === 0)
    .map(({ text, category }) => ({ input: { text }, expected: category }));
  const suite = await makeEval(await startOffline(), { items, config: { model: PRACTICE_CLASSIFIER, system } });
  const taught = await suite.addRunConfig({ model: PRACTICE_CLASSIFIER, system: [system, ...examples].join("\n") });

  const { summary: before } = await suite.run();
  const { summary: after } = await suite.run({ run_config_id: taught.id });
  expect(before).toMatchObject({ scored: 308, errors: 0, cost_usd: 0 });
  expect(before.mean).toBeGreaterThan(0.35);
  expect(after.mean).toBeGreaterThan(before.mean + 0.1);
});
