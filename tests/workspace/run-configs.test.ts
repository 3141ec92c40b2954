import { expect, test } from "vitest";
import { agentCaller } from "../../src/operations/caller.ts";
import { startApp } from "../support/app.ts";
import { startModel } from "../support/model.ts";
import { makePrompt, makeRunConfig, makeTask, makeWorkspace } from "../support/workspace.ts";

async function start(config = {}) {
  const model = await startModel(() => "ok");
  const app = await startApp({ model });
  return {
    app,
    model,
    ...(await makeWorkspace(app, { items: [{ input: { text: "a", "Ticket id": "7" }, split: "train" }], config })),
  };
}

test("the instruction seeds the first prompt, and a later edit of it changes no prompt", async () => {
  const { app, task, config } = await start();
  await app.call("update_task", { id: task.id, instruction: "Something else." });
  expect(await app.call("get_prompt", { id: config.prompt_id })).toMatchObject({
    name: "Prompt 1",
    system: task.instruction,
    template: null,
  });
});

test("creating the same run config again, even at once, gives the one that exists", async () => {
  const { app, task } = await start();
  const fields = { template: "Sort {{text}}", parameters: { temperature: 0 } };
  const [first, second] = await Promise.all([makeRunConfig(app, task, fields), makeRunConfig(app, task, fields)]);
  expect(second).toEqual(first);
  const warmer = await makeRunConfig(app, task, { ...fields, parameters: { temperature: 1 } });
  expect(warmer).toMatchObject({ prompt_id: first.prompt_id, name: "Prompt 2 on task (3)" });
});

test("deriving keeps what is left out, and records parents and authors", async () => {
  const { app, config } = await start({ system: "Be brief.", template: "{{text}}", parameters: { temperature: 0.2 } });
  const system = "Be brief, and answer with one label.";
  const derived = await app.asAgent(
    "derive_run_config",
    { id: config.id, name: "One label", system, parameters: { max_tokens: 9 } },
    { conversation_id: "chat_1" },
  );
  const author = { kind: "agent", conversation_id: "chat_1" };
  expect(derived).toMatchObject({
    parent_id: config.id,
    author,
    model: "custom/task",
    parameters: { temperature: 0.2, max_tokens: 9 },
  });
  expect(derived.prompt_tokens).toBeGreaterThan(config.prompt_tokens);
  expect(await app.call("get_prompt", { id: derived.prompt_id })).toMatchObject({
    name: "One label",
    parent_id: config.prompt_id,
    author,
    system,
    template: "{{text}}",
  });
  expect(await app.call("get_run_config", { id: config.id })).toEqual({
    ...config,
    outdated: { skills: [], tools: [] },
  });
});

test("an unknown variable or provider is named, and leaves no prompt behind", async () => {
  const { app, task } = await start();
  const create = (fields) => app.refusal("create_run_config", { task_id: task.id, model: "custom/task", ...fields });
  expect((await create({ template: "{{label}}" })).message).toContain(
    "{{label}}, but the items have no such column. Their columns are: text, Ticket id.",
  );
  expect((await create({ template: "new", model: "nobody/x" })).message).toContain("nobody");
  expect((await create({ template: "new", model: undefined })).message).toContain("needs a model");
  expect((await app.call("list_prompts", { task_id: task.id })).items).toHaveLength(1);
});

test("a prompt or run config of another task is refused", async () => {
  const { app, config } = await start();
  const other = await makeTask(app);
  const refusals = [
    app.refusal("create_run_config", { task_id: other.id, model: "custom/task", prompt_id: config.prompt_id }),
    app.refusal("set_default_run_config", { id: other.id, run_config_id: config.id }),
    makePrompt(app, other, { parent_id: config.prompt_id }).catch((error) => error),
  ];
  for (const { message } of await Promise.all(refusals)) expect(message).toContain("another task");
  expect(await app.call("get_task", { id: other.id })).toMatchObject({ default_run_config_id: null });
});

test("only a person sets a base URL, and what is derived inherits it", async () => {
  const elsewhere = await startModel(() => "from elsewhere");
  const { app, config } = await start({ base_url: elsewhere.url });
  await expect(app.asAgent("derive_run_config", { id: config.id, base_url: elsewhere.url })).rejects.toThrow(
    "Only a person",
  );
  const derived = await app.asAgent("derive_run_config", { id: config.id, model: "custom/other" });
  expect((await app.call("try_run_config", { id: derived.id, input: "hi" })).output.text).toBe("from elsewhere");
});

test("an agent's change of the default needs approval, which is asked for by name", async () => {
  const { app, task, config } = await start({ name: "Baseline" });
  const input = { id: task.id, run_config_id: config.id };
  await expect(app.asAgent("set_default_run_config", input, { approved: false })).rejects.toThrow("approval");
  const proposal = await app.wired().dispatcher.propose("set_default_run_config", input, { caller: agentCaller() });
  expect(proposal.summary).toBe('Make "Baseline" the default run config of "Triage".');
  expect(await app.asAgent("set_default_run_config", input)).toMatchObject({ default_run_config_id: config.id });
});

test("a skill's name is its own, and two that an earlier release let share one can still be edited", async () => {
  const app = await startApp();
  const document = (name, text = "Be fair.") => `---\nname: ${name}\ndescription: Rules\n---\n${text}`;
  const racing = await Promise.allSettled(
    [1, 2].map(() => app.call("create_skill", { document: document("refunds") })),
  );
  expect(racing.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  const { id } = await app.call("create_skill", { document: document("returns") });
  expect(await app.refusal("update_skill", { id, document: document("refunds") })).toMatchObject({
    status: 409,
    message: expect.stringContaining('already a skill named "refunds"'),
  });

  await app.wired().platform.store.write((tx) => tx.updateTable("skills").set({ name: '"refunds"' }).execute());
  await app.call("update_skill", { id, document: document("refunds", "Be quick.") });
  expect((await app.call("list_skills")).items.map(({ name }) => name)).toEqual(["refunds", "refunds"]);
});
