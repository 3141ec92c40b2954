// @module-tag slow
import { expect, test } from "vitest";
import { formatPercent } from "../../src/core/format.ts";
import { PRACTICE_ASSISTANT, PRACTICE_CLASSIFIER } from "../../src/core/models/practice.ts";
import { newChat } from "../support/chat.ts";
import { makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { lastWords, repliesOf, startExample, startOffline } from "./support.ts";

const onTest = async (app, task) =>
  (await app.call("list_comparisons", { task_id: task.id })).items.filter(({ split }) => split === "test");

/** A task of its own for the practice assistant, with so many of each `[text, label, split]`. */
async function optimise(app, rows, { each = 12, model = PRACTICE_CLASSIFIER } = {}) {
  const items = rows.flatMap(([text, expected, split]) =>
    Array.from({ length: each }, (_, index) => ({
      input: { text: `${text} ${split.length}${index}` },
      expected,
      split,
    })),
  );
  const { task } = await makeEval(app, { items, config: { model, system: "Answer with one of: other, fruit, tool." } });
  const chat = await newChat(app, { model: PRACTICE_ASSISTANT });
  await chat.send("Please optimize my prompt");
  return { task, chat };
}

const everywhere = (text: string, label: string) => ["train", "val", "test"].map((split) => [text, label, split]);
const ORCHARD = [...everywhere("apples", "fruit"), ...everywhere("hammers", "tool")];

test("setting the example up twice adds it once, beside the default project, and changes no setting", async () => {
  const app = await startOffline();
  const task = await app.call("set_up_example");
  expect(await app.call("set_up_example")).toEqual(task);
  expect((await app.call("list_projects")).items.map(({ name }) => name)).toEqual(["My project", "Offline example"]);
  expect((await app.call("get_task", { id: task.id })).dataset.counts.total).toBe(504);
  expect((await app.call("get_settings")).assistant_model).toBeNull();
});

test("the example survives a crash, confirms a gain with one look at test, and changes the default when asked", {
  tags: "smoke",
}, async () => {
  const app = await startOffline();
  const { task, chat } = await startExample(app);
  await chat.consent();
  await expect.poll(async () => (await chat.children()).length).toBe(3);
  await app.killAndRestart();
  const verdict = await lastWords(chat);

  const [{ results, comparisons }, ...others] = await onTest(app, task);
  expect(others).toEqual([]);
  expect(comparisons).toMatchObject([{ gain_confirmed: true, look: 1, quotes_held_out: false }]);
  expect(verdict).toContain("The gain is confirmed");
  expect(verdict).toContain(`${formatPercent(results[1].mean)} against ${formatPercent(results[0].mean)}`);
  expect((await chat.children()).map(({ state }) => state)).toEqual(["completed", "completed", "completed"]);
  expect((await chat.summary()).spent.usd).toBe(0);

  const defaultId = async () => (await app.call("get_task", { id: task.id })).default_run_config_id;
  expect(await defaultId()).toBe(comparisons[0].baseline_id);
  await chat.send("Make it the default");
  expect(await lastWords(chat)).toContain("now the task's default");
  expect(await defaultId()).toBe(comparisons[0].candidate_id);
});

test("where val rises and test does not, it claims no gain and keeps the default", async () => {
  const app = await startOffline();
  const rows = ORCHARD.map(([text, label, split]) => [split === "test" ? "something else" : text, label, split]);
  const { task, chat } = await optimise(app, rows);
  await chat.consent();
  expect(await lastWords(chat)).toContain("No gain is confirmed");
  expect((await onTest(app, task))[0].comparisons).toMatchObject([{ verdict: "inconclusive" }]);
  await chat.send("Make it the default anyway");
  expect(await lastWords(chat)).toContain("I'll leave the default");
});

test("its candidates come from the failures on train, and with no gain on val it leaves test alone", async () => {
  const app = await startOffline();
  const { task, chat } = await optimise(app, [["quinces", "fruit", "train"], ...ORCHARD.slice(1, 3)]);
  await chat.consent();
  expect(await lastWords(chat)).toContain("No gain was found");
  expect((await app.call("list_prompts", { task_id: task.id })).items.at(-1).system).toMatch(/- fruit: quinces$/);
  expect((await app.call("get_overview")).tasks[0].test_looks).toBe(0);
});

test("without auto mode it asks for each job, and stops at a refusal", async () => {
  const { chat } = await optimise(await startOffline(), ORCHARD);
  await chat.consent(false);
  await chat.approve(false);
  expect(await lastWords(chat)).toContain("I can't go on");
});

test("at a person's pace it can be stopped mid-sentence, and starts again when told to go on", async () => {
  const app = await startOffline({ env: {} });
  const { chat } = await startExample(app);
  const left = new AbortController();
  for await (const { data } of await app.events("watch_conversation", { id: chat.id }, { signal: left.signal })) {
    if (JSON.stringify(data).includes("I'm ")) break;
  }
  left.abort();
  await chat.stop();
  expect(await lastWords(chat)).toMatch(/^I'm /);
  await chat.send("Go on");
  await chat.becomes("awaiting_consent");
});

test("it says what it can't do, at rest and while it works, and runs no real model", async () => {
  const model = await startModel();
  const app = await startOffline({ model });
  const paid = await optimise(app, ORCHARD, { model: "custom/task" });
  expect(await lastWords(paid.chat)).toMatch(/simulation, and can only work on/);
  expect(model.requests).toEqual([]);
  await paid.chat.send("Write me a haiku");
  expect(await lastWords(paid.chat)).toMatch(/simulation, and I can't do that/);

  const { chat } = await optimise(app, ORCHARD);
  await chat.consent();
  await chat.send("What is the weather like?");
  expect(await lastWords(chat)).toContain("The gain is confirmed");
  expect((await repliesOf(chat)).filter((text) => text.includes("can't act on that message"))).toHaveLength(1);
});

test("it summarises a full window, and still reaches its verdict", async () => {
  const app = await startOffline();
  await app.call("save_model_override", { model: PRACTICE_ASSISTANT, context_window: 32_000 });
  const { chat } = await optimise(app, ORCHARD);
  await chat.consent();
  let runs = 0;
  do {
    if (runs++ > 0) await chat.send("Try again");
    expect(await lastWords(chat)).toContain("The gain is confirmed");
    expect(runs).toBeLessThan(6);
  } while (!(await chat.summary()).context_usage.compacted);
  const { summary } = (await chat.events()).find(({ type }) => type === "context_compacted");
  expect(summary).toContain("I am a simulation");
});
