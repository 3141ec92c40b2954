import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { fakeClock } from "../support/clock.ts";
import { waitForJob } from "../support/evals.ts";
import { makeItems, makeTask } from "../support/workspace.ts";
import { allItems, allTraces, exchange, exchanges, modelCall, send, span, traceId } from "./support.ts";

const addAll = (app, target = { new_task: { name: "Support" } }) =>
  app.call("add_items_from_traces", { ...target, filter: {} });
const readByAgent = async (app) => (await app.asAgent("list_traces", { limit: 500 })).items;
const inputsOf = (things) => things.map(({ input }) => input).sort();
const inTest = (items) => items.filter(({ split }) => split === "test");

test("a trace becomes one item, with its output as the logged one, its passages and tool calls, and a link back", async () => {
  const app = await startApp();
  await send(app, [
    exchange(0),
    span(0, 1, { "openinference.span.kind": "RETRIEVER", "retrieval.documents.0.document.content": "A passage" }),
    span(0, 2, { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "add", "gen_ai.tool.call.result": "3" }),
    span(1, 0),
  ]);
  const { task_id, ...added } = await addAll(app);
  expect(added).toMatchObject({
    counts: { total: 1 },
    skipped: [{ count: 1, message: expect.stringMatching(/No span records/) }],
  });
  const [item] = await allItems(app, task_id);
  expect(item).toMatchObject({ input: "Question 0", output: "Answer 0", expected: null });
  expect(item.metadata).toEqual({
    trace_id: traceId(0),
    logged_context: [{ text: "A passage" }],
    logged_tool_calls: [{ name: "add", result: "3" }],
  });
  expect((await app.call("get_trace", { id: traceId(0) })).items).toEqual([
    { id: item.id, task_id, split: item.split },
  ]);
  expect(await app.call("add_items_from_traces", { task_id, ids: [traceId(0)] })).toMatchObject({ already_present: 1 });

  await app.call("delete_items", { task_id, ids: [item.id] });
  await Promise.allSettled([addAll(app, { task_id }), addAll(app, { task_id })]);
  await app.call("delete_traces", { filter: {} });
  expect(await allTraces(app)).toEqual([]);
  expect(await allItems(app, task_id)).toHaveLength(1);
  expect((await app.refusal("add_items_from_traces", { new_task: { name: "None" }, filter: {} })).message).toMatch(
    /No trace/,
  );
  expect((await app.call("list_tasks")).items).toHaveLength(1);
});

test("the logged outputs of a task made from traces can be judged at once, by their tool calls too", async () => {
  const app = await startApp();
  await send(app, [
    ...exchanges(4),
    span(0, 1, { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "add" }),
  ]);
  const { task_id } = await addAll(app);
  const { id: eval_id } = await app.call("create_eval", {
    task_id,
    name: "Adds",
    judge: { type: "tool_called", tool: "add" },
  });
  const [config] = (await app.call("list_run_configs", { task_id })).items;
  const { job_id } = await app.call("run_eval", { eval_id, run_config_id: config.id });
  await waitForJob(app, job_id);
  expect((await app.call("get_job_result", { id: job_id })).summary.mean).toBe(0.25);
});

test("an input takes the name of the task's only column, and one that doesn't fit its schema is left out", async () => {
  const app = await startApp();
  const properties = { question: { type: "string", maxLength: 10 } };
  const task = await makeTask(app, { input_schema: { type: "object", properties, required: ["question"] } });
  await send(app, [exchange(0), exchange(10)]);
  expect((await addAll(app, { task_id: task.id })).skipped).toMatchObject([
    { count: 1, message: expect.stringMatching(/schema/) },
  ]);
  expect(inputsOf(await allItems(app, task.id))).toEqual([{ question: "Question 0" }]);
});

test("the traces that are held back are those that would be test items, and to an agent they don't exist", async () => {
  const app = await startApp();
  await send(app, exchanges(100));
  const asItems = await makeItems(
    app,
    await makeTask(app),
    inputsOf(await allTraces(app)).map((input) => ({ input })),
  );
  const held = await allTraces(app, { agent_access: "held_back" });
  expect(held.length).toBeGreaterThan(15);
  expect(inputsOf(held)).toEqual(inputsOf(inTest(asItems)));
  expect(inputsOf(inTest(await allItems(app, (await addAll(app)).task_id)))).toEqual(inputsOf(held));

  expect(await readByAgent(app)).toHaveLength(100 - held.length);
  const [{ id }] = held;
  await expect(app.asAgent("get_trace", { id })).rejects.toMatchObject({ code: "not_found" });
  await expect(app.asAgent("add_items_from_traces", { new_task: { name: "A" }, ids: [id] })).rejects.toThrow(
    /no trace/,
  );
  for (const filter of [{ search: id }, { agent_access: "held_back" }]) {
    expect(await app.asAgent("count_traces", filter)).toEqual({ count: 0 });
  }
  expect((await app.asAgent("get_trace_overview")).stored).toBeNull();
});

test("a trace that an agent could read reaches test by no share, move, new split or edit", async () => {
  const app = await startApp();
  await send(app, exchanges(60));
  const read = inputsOf(await readByAgent(app));
  const { id: task_id } = await makeTask(app);
  await app.call("resplit_items", { task_id, proportions: { train: 10, val: 10, test: 80 } });
  await app.call("update_trace_settings", { held_back_percent: 100 });
  await addAll(app, { task_id });
  const items = await allItems(app, task_id);
  const [open, held] = [items.find(({ input }) => read.includes(input)), inTest(items)[0]];

  expect((await app.refusal("move_items", { task_id, filter: {}, to: "test" })).message).toMatch(/agents could read/);
  expect((await app.refusal("update_item", { id: open.id, input: held.input })).message).toMatch(/agents could read/);
  await app.call("resplit_items", { task_id, proportions: { train: 5, val: 5, test: 90 } });
  const tested = inputsOf(inTest(await allItems(app, task_id)));
  expect([tested.length, tested.filter((input) => read.includes(input))]).toEqual([60 - read.length, []]);
});

test("a session's traces share a split, in whichever export they arrive", async () => {
  const app = await startApp();
  const all = exchanges(90, (number) => ({ "session.id": `chat-${number % 30}` }));
  await send(app, all.slice(45));
  const { task_id } = await addAll(app);
  await send(app, all.slice(0, 45));
  await addAll(app, { task_id });
  const items = await allItems(app, task_id);
  expect([items.length, new Set(items.map(({ group, split }) => `${group} ${split}`)).size]).toEqual([90, 30]);
  expect(inputsOf(inTest(items))).toEqual(inputsOf(await allTraces(app, { agent_access: "held_back" })));
});

test("an input that is in test, or held back, stays hidden when it comes again in an open session", async () => {
  const app = await startApp();
  await app.call("update_trace_settings", { held_back_percent: 0 });
  const task = await makeTask(app);
  await makeItems(app, task, [{ input: { text: "A sealed question" }, split: "test" }]);
  await send(app, [exchange(0, { "session.id": "open" }), exchange(1, { "input.value": "a SEALED question?" })]);
  await send(app, [exchange(2, { "session.id": "open", "input.value": "A sealed question" }), exchange(3)]);
  expect(inputsOf(await readByAgent(app))).toEqual(["Question 0", "Question 3"]);

  await makeItems(app, task, [{ input: { text: "Question 3" }, split: "test" }]);
  const { counts, skipped } = await addAll(app, { task_id: task.id });
  expect([counts.total, counts.test]).toEqual([2, 1]);
  expect(skipped.map(({ message }) => message)).toEqual([
    expect.stringMatching(/is held back, but/),
    expect.stringMatching(/in the task's test/),
  ]);
});

test("a trace is hidden until its root arrives, or until it has been quiet for five minutes", async () => {
  const clock = fakeClock();
  const app = await startApp({ clock });
  await app.call("update_trace_settings", { held_back_percent: 0 });
  await send(app, [span(0, 1, modelCall("A prompt", "Yes")), span(1, 1, modelCall("Another prompt", "No"))]);
  expect(await readByAgent(app)).toEqual([]);
  await send(app, [exchange(0)]);
  expect(inputsOf(await readByAgent(app))).toEqual(["Question 0"]);
  clock.advance(5 * 60_000);
  await app.restart();
  await expect.poll(async () => inputsOf(await readByAgent(app))).toEqual(["Another prompt", "Question 0"]);
});

test("an agent fills test from traces that it can't read, but can't ask about them with a filter", async () => {
  const app = await startApp();
  await send(app, exchanges(60));
  const held = await allTraces(app, { agent_access: "held_back" });
  const add = (filter) => app.asAgent("add_items_from_traces", { new_task: { name: "Support" }, filter });
  expect((await add({ search: "Question" })).counts).toMatchObject({ total: 60 - held.length, test: 0 });
  const { task_id, counts } = await add({ name: "answer" });
  expect(counts).toMatchObject({ total: 60, test: held.length });
  expect(inputsOf(inTest(await allItems(app, task_id)))).toEqual(inputsOf(held));

  await app.call("update_trace_settings", { held_back_percent: 100 });
  await send(app, [exchange(99, {}, { name: "a guess" })]);
  await expect(add({ name: "a guess" })).rejects.toThrow("No trace makes an item");
});
