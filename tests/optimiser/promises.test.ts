// @module-tag slow
import { expect, test } from "vitest";
import { waitForJob } from "../support/evals.ts";
import { fruitItems, fruitModel, isTestOrder, setUp } from "./support.ts";

const bodyOf = ({ body }) => JSON.stringify(body.messages);

test("a pause and a crash in the search and in the look change nothing, and nothing stored is paid for twice", async () => {
  const whole = await setUp();
  const expected = await whole.optimise();

  const holdAt = new Set([30, 75, whole.model.requests.length - 30]);
  const { app, model, start, finish } = await setUp({
    script: (request) => (holdAt.has(request.number) ? undefined : fruitModel(request)),
  });
  const id = await start({ concurrency: 1 });
  const inFlight = await model.nextRequest();
  await app.call("pause_job", { id });
  inFlight.reply(fruitModel(inFlight));
  await expect.poll(async () => (await app.call("get_optimisation", { id })).calls.search).toBe(30);
  await app.call("resume_job", { id });
  for (const stage of ["search", "test"]) {
    await model.nextRequest();
    expect(await app.call("get_optimisation", { id })).toMatchObject({ stage });
    await app.killAndRestart();
  }

  const result = await finish(id);
  expect(result).toMatchObject({
    best: { texts: expected.best.texts },
    candidates: expected.candidates,
    calls: expected.calls,
  });
  expect(result.comparison).toMatchObject({ difference: expected.comparison.difference, look: 1 });
  // Only the two calls that were in flight at the crashes are made again.
  expect(model.requests).toHaveLength(whole.model.requests.length + 2);
});

test("the same request again is answered from storage, and takes no second look", { tags: "smoke" }, async () => {
  const { model, optimise } = await setUp();
  const first = await optimise();
  const calls = model.requests.length;
  const second = await optimise();
  expect(second).toMatchObject({ best: first.best, calls: { search: 0, test: 0 }, comparison: { look: 1 } });
  expect(model.requests).toHaveLength(calls);
});

test.each([{ calls: 170 }, { tokens: 30_000 }])("under a ceiling of %o the look is set aside first", async (budget) => {
  const { app, model, optimise } = await setUp({ config: { parameters: { max_tokens: 20 } } });
  const reflection_parameters = { max_tokens: 200 };
  if (budget.tokens)
    model.script = (request) => ({ text: fruitModel(request), usage: { prompt_tokens: 130, completion_tokens: 10 } });
  const result = await optimise({ max_calls: 1000, budget, reflection_parameters });
  expect(result).toMatchObject({ job: { status: "succeeded" }, stop_reason: "budget", confirmed: true });
  expect(result.job.spent.calls).toBe(model.requests.length);
  for (const [unit, ceiling] of Object.entries(budget)) expect(result.job.spent[unit]).toBeLessThanOrEqual(ceiling);
  expect((await app.call("list_jobs", {})).items).toHaveLength(1);
});

test("a budget too small for a search pauses it at the start, and a higher one lets it finish", async () => {
  const { app, model, start, finish } = await setUp();
  const id = await start({ budget: { calls: 110 } });
  expect(await waitForJob(app, id)).toMatchObject({ status: "paused", pause_reason: "budget" });
  expect(model.requests).toHaveLength(20);
  await app.call("resume_job", { id, budget: { calls: 1000 } });
  expect(await finish(id)).toMatchObject({ confirmed: true });
});

test("a person's search sees no test item, and its look is in the ledger before test is run", async () => {
  const { app, model, suite, request, start, finish, reflections } = await setUp({
    script: (request) => (isTestOrder(bodyOf(request)) ? undefined : fruitModel(request)),
  });
  const before = await app.call("estimate_optimisation", request);
  expect(before).toMatchObject({ look: 1, test_calls: 80, splits: { train: 40, val: 40, test: 40 } });
  expect(before.note).toMatch(/^40 test items can usually confirm a gain of about 20 points/);

  const id = await start({ concurrency: 1 });
  const firstOnTest = await model.nextRequest();
  expect(await app.asAgent("get_optimisation", { id })).toMatchObject({
    stage: "test",
    job: { figures_withheld: true },
  });
  expect((await app.call("list_test_looks", { task_id: suite.task.id })).items).toMatchObject([
    { look: 1 },
    { look: 1 },
  ]);
  model.script = fruitModel;
  firstOnTest.reply(fruitModel(firstOnTest));
  await finish(id);
  const told = [
    await app.asAgent("get_optimisation", { id }),
    await app.asAgent("list_optimisation_candidates", { id }),
    await app.asAgent("get_optimisation_candidate", { id, number: 1 }),
  ];
  expect(told[0]).toMatchObject({ confirmed: true });
  expect(isTestOrder(JSON.stringify(told))).toBe(false);
  for (const item of suite.items.filter(({ split }) => split === "test"))
    expect(JSON.stringify(told)).not.toContain(item.id);
  expect(reflections().every(({ number }) => number < firstOnTest.number)).toBe(true);
  const shown = reflections().flatMap(({ lastText }) => lastText.match(/(?<=Order )\d+/g));
  expect(shown.every((index) => index % 3 === 0)).toBe(true);

  const after = await app.call("estimate_optimisation", request);
  expect(after.look).toBe(2);
  expect(after.detectable_difference).toBeGreaterThan(before.detectable_difference);
});

test("two workspaces that differ only in test get the same estimate and the same search", async () => {
  const others = fruitItems().map((item, index) =>
    item.split === "test" ? { ...item, input: { text: `A much longer Order ${index + 900} of apple` } } : item,
  );
  const seen = [];
  for (const items of [fruitItems(), others]) {
    const { app, model, request, optimise, candidates } = await setUp({ items });
    const estimate = await app.asAgent("estimate_optimisation", request);
    const result = await optimise();
    const asked = model.requests.slice(0, result.calls.search).map(bodyOf).sort();
    seen.push({ estimate, asked, curve: result.curve, candidates: await candidates(result) });
  }
  expect(seen[1]).toEqual(seen[0]);
});

test("an agent needs a budget, and can't choose where the reflection is sent", async () => {
  const { app, request } = await setUp();
  await expect(app.asAgent("start_optimisation", request)).rejects.toThrow(/no budget/);
  const elsewhere = { ...request, reflection_base_url: `${app.url()}/v1` };
  await expect(app.asAgent("start_optimisation", elsewhere)).rejects.toThrow(/base_url/);
});

test("a test split that could confirm nothing is refused before any call", async () => {
  const { start } = await setUp({ items: fruitItems(15) });
  await expect(start()).rejects.toThrow(/test split has 5 items, which could confirm no gain/);
});

test("a winner gets no look if items that the search saw have been moved into test", async () => {
  const { app, model, suite, start, finish } = await setUp({
    script: (request) => (request.number === 30 ? undefined : fruitModel(request)),
  });
  const id = await start();
  const held = await model.nextRequest();
  await app.call("move_items", { task_id: suite.task.id, ids: [suite.items[0].id], to: "test" });
  held.reply(fruitModel(held));
  const result = await finish(id);
  expect(result).toMatchObject({ stage: "done", comparison: null, confirmed: false });
  expect(result.summary).toContain("were moved there");
});

test("items that are moved into test while the look is paused confirm nothing", async () => {
  let isDown = true;
  const { app, suite, start, finish } = await setUp({
    script: (request) =>
      isDown && isTestOrder(request.lastText) ? request.fail(401, "Wrong key") : fruitModel(request),
  });
  const id = await start();
  expect(await finish(id)).toMatchObject({ stage: "test", job: { status: "paused" } });
  await app.call("move_items", { task_id: suite.task.id, ids: [suite.items[0].id], to: "test" });
  isDown = false;
  await app.call("resume_job", { id });
  const result = await finish(id);
  expect(result).toMatchObject({ stage: "done", job: { status: "succeeded" }, comparison: null, confirmed: false });
  expect(result.summary).toContain("were moved there");
});

test("a reflection model that keeps failing pauses the job, and errors on test can be retried", async () => {
  const { app, model, start, finish } = await setUp({
    script: (request) => (request.model === "reflector" ? request.fail(400, "Not today") : fruitModel(request)),
  });
  const id = await start();
  expect(await waitForJob(app, id)).toMatchObject({ status: "paused", cause: expect.stringContaining("Not today") });

  model.script = (request) =>
    /Order (2|5|8|11|14) /.test(request.lastText) ? request.fail(400, "No") : fruitModel(request);
  await app.call("resume_job", { id });
  expect(await finish(id)).toMatchObject({
    job: { progress: { error: 10 } },
    comparison: { verdict: null },
    confirmed: false,
  });
  model.script = fruitModel;
  await app.call("retry_job_errors", { id });
  expect(await finish(id)).toMatchObject({ job: { progress: { error: 0 } }, comparison: { look: 1 }, confirmed: true });
});

test("deleting the task erases its candidates and all that the search had stored", async () => {
  const { app, suite, optimise } = await setUp();
  await app.call("create_task", { name: "Another", instruction: "Stay." });
  const { job } = await optimise();
  await app.call("delete_task", { id: suite.task.id });
  const { db } = app.wired().platform.store;
  for (const table of ["outputs", "optimisation_candidates"]) {
    await expect.poll(() => db.selectFrom(table).selectAll().execute()).toEqual([]);
  }
  await expect(app.call("get_optimisation", { id: job.id })).rejects.toThrow(/no task/);
});
