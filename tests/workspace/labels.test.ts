import { expect, test } from "vitest";
import { makeAppEval } from "../apps/support.ts";
import { startApp } from "../support/app.ts";
import { startModel } from "../support/model.ts";
import { makeRunConfig, makeTask } from "../support/workspace.ts";

const label = "production";

async function setUp() {
  const app = await startApp({ model: await startModel() });
  const definition = { program: { type: "http", url: app.url() }, prompts: { answer: "One", rewrite: "Same" } };
  const { task, config: first } = await makeAppEval(app, definition, { items: 1 });
  const second = await app.call("derive_run_config", { id: first.id, prompts: { answer: "Two" } });
  async function served(query = "") {
    const response = await app.request(`/api/labels/${label}/prompts${query}`);
    return response.ok ? (await response.json()).items.map(({ name, text }) => `${name}: ${text}`) : response.status;
  }
  return { app, task, first, second, served };
}

test("a label gives out the prompts of its run config, and every move of it is kept", async () => {
  const { app, task, first, second, served } = await setUp();
  expect(await served()).toBe(404);
  await app.call("move_label", { label: "Production", run_config_id: first.id });
  expect(await served()).toEqual(["answer: One", "rewrite: Same"]);
  const move = () => app.call("move_label", { label, run_config_id: second.id, note: "Won on test" });
  await Promise.all([move(), move()]);
  await app.restart();
  expect(await served()).toEqual(["answer: Two", "rewrite: Same"]);

  await app.call("remove_label", { label, task_id: task.id });
  expect(await served()).toBe(404);
  expect((await app.call("list_label_moves", { task_id: task.id })).items).toMatchObject([
    { run_config_id: null },
    { run_config_id: second.id, note: "Won on test", author: { kind: "person" } },
    { run_config_id: first.id },
  ]);
});

test("each task has its own label, which goes with it, and a model's prompt has its task's name", async () => {
  const { app, task, first, served } = await setUp();
  const other = await makeTask(app, { name: "Summaries" });
  const config = await makeRunConfig(app, other, { template: "Sum up {{input}}" });
  for (const { id } of [first, config]) await app.call("move_label", { label, run_config_id: id });
  expect(await served()).toHaveLength(3);
  expect(await served("?task=Summaries")).toEqual(["Summaries: Sum up {{input}}"]);
  expect(await served(`?task=${task.id}`)).toHaveLength(2);
  await app.call("delete_task", { id: task.id });
  expect(await served()).toEqual(["Summaries: Sum up {{input}}"]);
});

test("an agent reads a label and can't move it, and a move from a stale page is refused", async () => {
  const { app, task, first, second, served } = await setUp();
  await app.call("move_label", { label, run_config_id: first.id });
  expect((await app.asAgent("list_labels", { task_id: task.id })).items).toMatchObject([{ run_config_id: first.id }]);
  await expect(app.asAgent("move_label", { label, run_config_id: second.id })).rejects.toMatchObject({
    code: "forbidden",
  });
  await expect(app.asAgent("remove_label", { label, task_id: task.id })).rejects.toMatchObject({ code: "forbidden" });
  expect((await app.refusal("move_label", { label, run_config_id: second.id, from: null })).status).toBe(409);
  expect(await served()).toContain("answer: One");
});
