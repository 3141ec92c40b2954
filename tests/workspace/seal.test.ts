import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { startModel } from "../support/model.ts";
import { makeItems, makePrompt, makeWorkspace, numberedItems } from "../support/workspace.ts";

const SEALED = { text: "Why was my card declined in Lisbon?", SECRET_column: "SECRET" };
const VAL_TEXT = "How long does a transfer abroad take?";

async function start() {
  const app = await startApp({ model: await startModel(() => "ok") });
  const { task, items, config } = await makeWorkspace(app, {
    items: [
      { input: { text: "Can I get a second card for my son?" }, split: "train", tags: ["shared"] },
      { input: { text: VAL_TEXT }, split: "val" },
      { input: SEALED, expected: "SECRET", output: "SECRET", split: "test", tags: ["shared", "SECRET"] },
    ],
  });
  await app.call("rate_output", { item_id: items[2].id, scores: { SECRET: 1 } });
  return { app, task, task_id: task.id, config, val: items[1], sealed: items[2] };
}

const outcomeOf = (call) => call.catch(({ code, message }) => ({ code, message }));

test("nothing that an agent reads, an error included, holds anything of a test item", async () => {
  const { app, task_id, sealed } = await start();
  const calls = [
    ["get_task", { id: task_id }],
    ["list_tasks", {}],
    ["list_items", { task_id }],
    ["list_items", { task_id, tag: "shared" }],
    ["list_items", { task_id, search: "Lisbon" }],
    ["list_items", { task_id, rated: true }],
    ["list_tags", { task_id }],
    ["list_ratings", { task_id }],
    ["create_prompt", { task_id, template: "{{unknown}}" }],
  ];
  for (const [name, input] of calls) {
    expect(JSON.stringify(await outcomeOf(app.call(name, input))), name).toContain("SECRET");
    expect(JSON.stringify(await outcomeOf(app.asAgent(name, input))), name).not.toMatch(
      new RegExp(`SECRET|${sealed.id}`),
    );
  }
  expect((await app.asAgent("list_tags", { task_id })).items).toEqual([{ tag: "shared", count: 1 }]);
  expect(await app.asAgent("list_items", { task_id, tag: "SECRET" })).toMatchObject({ total: 0 });
  for (const name of ["list_items", "list_tags"]) {
    await expect(app.asAgent(name, { task_id, split: "test" })).rejects.toThrow("sealed");
  }
});

test("to an agent, a test item is one that doesn't exist", async () => {
  const { app, task_id, config, sealed } = await start();
  const before = await app.call("get_item", { id: sealed.id });
  const callsFor = (id) => [
    ["get_item", { id }],
    ["update_item", { id, expected: "changed" }],
    ["tag_items", { task_id, ids: [id], add: ["changed"] }],
    ["render_request", { id: config.id, item_id: id }],
    ["try_run_config", { id: config.id, item_id: id }],
  ];
  const outcomesFor = async (id) =>
    JSON.stringify(
      await Promise.all(callsFor(id).map(([name, input]) => outcomeOf(app.asAgent(name, input)))),
    ).replaceAll(id, "ID");
  expect(await outcomesFor(sealed.id)).toBe(await outcomesFor("item_none"));
  expect(await app.asAgent("tag_items", { task_id, filter: {}, add: ["changed"] })).toMatchObject({ changed: 2 });
  expect(await app.call("get_item", { id: sealed.id })).toEqual(before);
});

test("an agent's items never go to test, and where they go tells nothing of what test holds", async () => {
  const { app, task, task_id } = await start();
  const guesses = numberedItems(60);
  const { task: withoutThem } = await makeWorkspace(app, { items: 0 });
  await makeItems(
    app,
    task,
    guesses.map((item) => ({ ...item, split: "test" })),
  );
  const splitsIn = async (task_id) =>
    (await app.asAgent("add_items", { task_id, items: guesses })).items.map(({ split }) => split);
  const splits = await splitsIn(task_id);
  expect(new Set(splits)).toEqual(new Set(["train", "val"]));
  expect(await splitsIn(withoutThem.id)).toEqual(splits);
  await expect(app.asAgent("add_items", { task_id, items: [{ input: "x", split: "test" }] })).rejects.toThrow("sealed");
});

test("an agent that edits an item into a test item's twin does not move it there", async () => {
  const { app, val } = await start();
  expect(await app.asAgent("update_item", { id: val.id, input: SEALED })).toMatchObject({ split: "val" });
});

test("deleting, moving, rating and tool servers are for people only", async () => {
  const app = await startApp();
  const names = Object.keys(app.wired().dispatcher.operations).filter((name) =>
    /^delete_(project|task|items|rating|upload|skill)$|^(move|resplit)_items$|^rate_output$|tool_server/.test(name),
  );
  expect(names).toHaveLength(14);
  for (const name of names) await expect(app.asAgent(name), name).rejects.toThrow("Only a person");
});

test("a prompt that quotes a val or test item is flagged, and only a person is told which test item", async () => {
  const { app, task_id, config, val, sealed } = await start();
  const system = `Examples:\n"why was my card  declined in LISBON" -> declined\n${VAL_TEXT} -> timing`;
  const derived = await app.asAgent("derive_run_config", { id: config.id, system });
  const forAgent = { flagged: true, val_item_ids: [val.id], test_item_ids: [] };
  expect(derived.quotes).toEqual(forAgent);
  expect((await app.call("get_prompt", { id: derived.prompt_id })).quotes).toEqual({
    ...forAgent,
    test_item_ids: [sealed.id],
  });
  expect((await app.asAgent("list_prompts", { task_id })).items.map(({ quotes }) => quotes)).toEqual([
    config.quotes,
    forAgent,
  ]);
  expect(config.quotes.flagged).toBe(false);

  await app.asAgent("add_items", {
    task_id,
    items: numberedItems(9, (n) => ({ input: { text: VAL_TEXT, n }, split: n % 2 ? "train" : "val" })),
  });
  expect((await app.asAgent("get_run_config", { id: derived.id })).quotes.val_item_ids).toContain(val.id);
});

test("only a person learns that a prompt quotes a test item, and text that a train item has is no quote", async () => {
  const { app, task, task_id } = await start();
  const prompt = await app.asAgent("create_prompt", { task_id, system: SEALED.text });
  expect([prompt.quotes.flagged, (await app.call("get_prompt", { id: prompt.id })).quotes.flagged]).toEqual([
    false,
    true,
  ]);

  const longer = [SEALED.text, VAL_TEXT].map((text) => `Hello there. ${text} Thank you.`);
  await makeItems(
    app,
    task,
    longer.map((text) => ({ input: { text }, split: "train" })),
  );
  expect((await makePrompt(app, task, { system: longer.join("\n") })).quotes.flagged).toBe(false);
});

test("a passage of a long item is a quote; a train item and a shared preamble are not", async () => {
  const { app, task } = await start();
  const preamble = "You are reading a ticket from our help desk";
  const story = Array.from({ length: 100 }, (_, index) => `word${"x".repeat(index)}`);
  await makeItems(
    app,
    task,
    numberedItems(6, (index) => ({ input: { preamble, text: `${index}` }, split: "test" })),
  );
  const isFlagged = async (system) => (await makePrompt(app, task, { system })).quotes.flagged;
  expect(await isFlagged(story.slice(41, 56).join(" "))).toBe(false);
  await makeItems(
    app,
    task,
    [story.join(" "), "我的卡为什么被拒绝"].map((text) => ({ input: { text }, split: "val" })),
  );
  expect(await isFlagged(story.slice(41, 56).join(" "))).toBe(true);
  expect(await isFlagged("例如我的卡为什么被拒绝了")).toBe(true);
  expect(await isFlagged(`${preamble}. Can I get a second card for my son?`)).toBe(false);
});
