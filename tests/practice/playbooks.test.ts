import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { resultsOf, startChat } from "../support/chat.ts";
import { makeEval } from "../support/evals.ts";

const PLAYBOOKS = readdirSync("src/assistant/playbooks").map((file) => file.replace(".md", ""));

test("every call that a playbook spells out names an operation that agents may use, and its real arguments", async () => {
  const { app, chat, model } = await startChat();
  await chat.send("Read them all");
  (await model.nextRequest()).reply({
    calls: PLAYBOOKS.map((name) => ({ name: "read_playbook", arguments: { name } })),
  });
  const texts = resultsOf(await model.nextRequest()).map(({ text }) => text);
  const calls = [...texts.join("\n").matchAll(/`(\w+) \{(.*?)\}`/g)];
  expect(calls.length).toBeGreaterThan(20);

  for (const [call, name, args] of calls) {
    const { agent, input } = app.wired().dispatcher.operations[name] ?? {};
    expect(["allow", "approval"], call).toContain(agent);
    const fields = args
      .replace(/\{.*?\}/g, "")
      .split(", ")
      .map((field) => field.split(":")[0]);
    expect(Object.keys(input.shape), call).toEqual(expect.arrayContaining(fields));
  }
});

test("a run config's id is enough to read its prompt, and a split that has not been run is refused", async () => {
  const { app } = await startChat(() => "Answer 0");
  const suite = await makeEval(app, { items: 30 });
  const other = await suite.addRunConfig({ system: "Be brief." });
  for (const { id } of [suite.config, other]) await suite.run({ run_config_id: id, split: "train" });
  expect(await app.asAgent("get_prompt", { id: other.id })).toMatchObject({ id: other.prompt_id, system: "Be brief." });
  const pair = { eval_id: suite.evaluation.id, baseline_id: suite.config.id, candidate_id: other.id };
  await expect(app.asAgent("get_wins_and_losses", pair)).rejects.toThrow("has not been run on val");
  const { pairs } = await app.asAgent("get_wins_and_losses", { ...pair, split: "train" });
  expect(pairs).toBe(suite.items.filter(({ split }) => split === "train").length);
});

test("the mapping that the playbook gives for a prompt's columns keeps the answer out of the input", async () => {
  const { app, chat, model } = await startChat();
  await chat.send("Set up an eval");
  (await model.nextRequest()).reply({ calls: [{ name: "read_playbook", arguments: { name: "set-up-an-eval" } }] });
  const [{ text }] = resultsOf(await model.nextRequest());
  const mapping = JSON.parse(/`mapping: (\{.*?\})`/.exec(text)[1]);
  const upload = await app.call("upload_file", { name: "sums.csv" }, { file: "question,answer\nOne and one?,2\n" });
  const { task_id } = await app.asAgent("import_items", { upload_id: upload.id, new_task: { name: "Sums" }, mapping });
  const { items } = await app.call("list_items", { task_id });
  expect(items.map(({ input, expected }) => [input, expected])).toEqual([[{ question: "One and one?" }, "2"]]);
});
