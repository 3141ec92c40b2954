import { expect, test } from "vitest";
import { agentCaller } from "../../src/operations/caller.ts";
import { funded } from "../evals/support.ts";
import { startApp } from "../support/app.ts";
import { waitForJob } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { DESCRIPTION, messageFor, OUTLINE, writer } from "./support.ts";

const REQUEST = { description: DESCRIPTION, model: "custom/task" };

async function planned(script = writer(), task = {}) {
  const model = await startModel(script);
  const app = await startApp({ model });
  const { id: task_id } = await app.call("create_task", { name: "Triage", ...task });
  const { plan_id: id, job_id } = await app.call("plan_items", { task_id, ...REQUEST });
  await waitForJob(app, job_id);
  return {
    ...{ model, app, id, task_id },
    plan: () => app.call("get_item_plan", { id }),
    items: async () => (await app.call("list_items", { task_id, limit: 200 })).items,
    write: async (count, more = {}) => waitForJob(app, (await app.call("write_items", { id, count, ...more })).job_id),
  };
}

const distinct = (items, field) => new Set(items.map((item) => String(item[field]))).size;

test("a plan and ten samples come first, and then items that cover it in all three splits", async () => {
  const { app, model, id, plan, items, write } = await planned();
  const first = await plan();
  expect(first).toMatchObject({ outline: OUTLINE, is_written: false });
  expect([first.samples.length, model.requests.length, await items()]).toEqual([10, 3, []]);
  expect(await app.call("estimate_items", { id, count: 100 })).toMatchObject({ items: 90, calls: 18 });

  expect(await write(100)).toMatchObject({ status: "succeeded", progress: { success: 100, error: 0 } });
  expect(model.requests).toHaveLength(3 + 18);
  const written = await items();
  expect(written.every(({ synthetic, confirmed }) => synthetic && !confirmed)).toBe(true);
  const splitOf = ({ input }) => written.find((item) => item.input === input).split;
  expect(new Set(first.samples.map(splitOf))).toEqual(new Set(["train"]));
  for (const split of ["train", "val", "test"]) {
    const own = written.filter((item) => item.split === split);
    expect(own.length, split).toBeGreaterThan(20);
    expect(own.flatMap(({ tags }) => tags).join(), split).toMatch(/(?=.*Hard case)(?=.*Out of scope)/);
  }
  const [topics] = (await plan()).coverage;
  for (const { items } of topics.values) expect(Math.abs(items - 30)).toBeLessThanOrEqual(2);

  // There are more items than combinations, and a further order brings more of each.
  await write(40);
  const all = await items();
  const splitsOfSeeds = new Set(all.map(({ tags, split }) => `${tags} ${split}`));
  expect([all.length, splitsOfSeeds.size]).toEqual([140, distinct(all, "group")]);
  expect(splitsOfSeeds.size).toBe(distinct(all, "tags"));
  expect(splitsOfSeeds.size).toBeLessThan(100);
});

test("an edit is followed, and one that is stale or too narrow is refused", async () => {
  const { app, id, plan, items, write } = await planned();
  const outline = { ...OUTLINE, hard_cases: [], out_of_scope: ["spam"] };
  expect(await app.call("update_item_plan", { id, outline, version: 1 })).toMatchObject({ samples: [], version: 2 });
  expect((await app.refusal("update_item_plan", { id, outline: OUTLINE, version: 1 })).status).toBe(409);
  const narrow = { ...outline, dimensions: outline.dimensions.slice(0, 1) };
  expect((await app.refusal("update_item_plan", { id, outline: narrow })).message).toContain("only 3 combinations");

  await waitForJob(app, (await app.call("write_samples", { id })).job_id);
  expect((await plan()).samples.at(-1).tags[0]).toBe("Out of scope: spam");
  await write(20);
  expect((await items()).flatMap(({ tags }) => tags).join()).not.toContain("Hard case");
});

test("near copies and drafts that break the schema are written again, and what never fits is an error", async () => {
  const input_schema = { type: "object", properties: { body: { type: "string" } }, required: ["body"] };
  const original =
    "Hello, I was charged twice for my order last Tuesday and would like one of the payments back please";
  let isStubborn = true;
  const script = writer(({ number, topic }, { lastText }) => {
    const isFirst = !lastText.includes("An earlier draft");
    if (number === 1) return { input: { body: original } };
    if (number === 12 && isFirst) return { input: { body: original.replace("Tuesday", "Monday") } };
    if (number === 13 && isFirst) return { input: "Not an object" };
    return { input: { body: messageFor(topic, number) }, ...(number === 14 && isStubborn && { expected: "no label" }) };
  });
  const { app, plan, items, write } = await planned(script, { input_schema });
  const job = await write(20);
  expect(job.progress).toMatchObject({ success: 19, error: 1 });
  expect((await plan()).dropped).toEqual({ near_copies: 1, misfits: 4 });
  expect((await items()).filter(({ input }) => input.body.includes("charged twice"))).toHaveLength(1);

  isStubborn = false;
  await app.call("retry_job_errors", { id: job.id });
  expect((await waitForJob(app, job.id)).progress).toMatchObject({ success: 20, error: 0 });
});

test("the job pauses at its ceiling, outlives a restart, and pays for no item twice", async () => {
  const { app, model, id, items, write } = await planned();
  const job = await write(60, { budget: { calls: 4 } });
  expect(job).toMatchObject({ status: "paused", pause_reason: "budget", progress: { success: 30 } });
  expect((await app.refusal("write_items", { id })).message).toContain("is paused");

  await app.restart();
  await app.call("resume_job", { id: job.id, budget: { calls: 20 } });
  expect(await waitForJob(app, job.id)).toMatchObject({ status: "succeeded", spent: { calls: 10 } });
  expect([(await items()).length, model.requests.length]).toEqual([60, 3 + 10]);
});

test("a model that can't plan fails the job with the way out", async () => {
  const { plan, model } = await planned(() => "Happy to help!");
  expect((await plan()).job).toMatchObject({ status: "failed", cause: expect.stringContaining("stronger model") });
  expect(model.requests).toHaveLength(3);
});

test("an agent's order fills test, which it never sees, and its gain there says that the data is synthetic", async () => {
  const app = await startApp({ model: await startModel(writer()) });
  const { dispatcher } = app.wired();
  const options = {
    caller: agentCaller({ approved: true, ...(await funded(app)) }),
    signal: new AbortController().signal,
  };
  const said = [];
  async function call(name, input) {
    said.push(await dispatcher.call(name, input, options));
    if (said.at(-1).job_id) await waitForJob(app, said.at(-1).job_id);
    return said.at(-1);
  }
  const request = { new_task: { name: "Triage" }, ...REQUEST };
  expect((await dispatcher.propose("plan_items", request, options)).spend.items).toBe(10);
  const { plan_id: id, task_id } = await call("plan_items", request);
  const { job_id } = await call("write_items", { id, count: 80 });
  for (const [name, input] of [
    ["get_item_plan", { id }],
    ["list_item_plans", { task_id }],
    ["get_job", { id: job_id }],
  ]) {
    await call(name, input);
  }
  const { items: sealed } = await app.call("list_items", { task_id, split: "test" });
  expect(sealed.length).toBeGreaterThan(15);
  expect(sealed.filter(({ input }) => JSON.stringify(said).includes(input))).toEqual([]);
  const [{ id: open }] = (await call("list_items", { task_id })).items;
  await expect(call("update_item", { id: open, confirmed: true })).rejects.toThrow("Only a person");

  const { id: eval_id } = await call("create_eval", { task_id, name: "Accuracy", judge: { type: "exact" } });
  const ids = [];
  for (const system of ["Sort it.", "Answer with one of the queues."]) {
    ids.push((await call("create_run_config", { task_id, model: "custom/task", system })).id);
    await call("run_eval", { eval_id, run_config_id: ids.at(-1), split: "test" });
  }
  const pair = { eval_id, baseline_id: ids[0], candidate_ids: [ids[1]], split: "test" };
  const [gain] = (await call("compare_run_configs", pair)).comparisons;
  expect(gain).toMatchObject({ gain_confirmed: true, synthetic_items: sealed.length });
  expect(gain.note).toMatch(/on synthetic data.*model-labelled/);

  await app.call("confirm_items", { task_id, filter: { model_labelled: true } });
  const [confirmed] = (await app.call("compare_run_configs", pair)).comparisons;
  expect(confirmed.note).toContain("on synthetic data: a model wrote the items. ");
});
