import fc from "fast-check";
import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { makeItems, makeProject, makeTask, numberedItems } from "../support/workspace.ts";

async function start(items: number | object[], taskFields = {}) {
  const app = await startApp();
  const task = await makeTask(app, taskFields);
  const task_id = task.id;
  async function list(conditions = {}, limit = 500) {
    const all = [];
    for (let cursor: string | undefined, more = true; more; ) {
      const page = await app.call("list_items", { task_id, limit, cursor, ...conditions });
      all.push(...page.items);
      cursor = page.next_cursor;
      more = cursor !== null;
    }
    return all;
  }
  const dataset = async () => (await app.call("get_task", { id: task_id })).dataset;
  return { app, task, task_id, list, dataset, items: await makeItems(app, task, items) };
}

const idsOf = (items) => items.map(({ id }) => id);

test("tasks that name no project share a default one, even when made at once", async () => {
  const app = await startApp();
  const tasks = await Promise.all([makeTask(app), makeTask(app), makeTask(app)]);
  const { items: projects } = await app.call("list_projects");
  expect(projects).toHaveLength(1);
  expect(tasks.map((task) => task.project_id)).toEqual(Array(3).fill(projects[0].id));
});

test("items are split about 40/30/30 by their input alone", async () => {
  const { app, items, dataset } = await start(2000);
  const { counts, columns, with_expected } = await dataset();
  expect({ columns, with_expected, total: counts.total }).toEqual({
    columns: ["text"],
    with_expected: 2000,
    total: 2000,
  });
  for (const [split, share] of Object.entries({ train: 0.4, val: 0.3, test: 0.3 })) {
    expect(Math.abs(counts[split] / 2000 - share)).toBeLessThan(0.03);
  }
  const elsewhere = await makeItems(app, await makeTask(app), numberedItems(100).reverse());
  expect(elsewhere.reverse().map(({ split }) => split)).toEqual(items.slice(0, 100).map(({ split }) => split));
});

test("equal inputs share a split through moves, additions, edits and a new split", async () => {
  const { app, task, task_id, items, list } = await start([
    { input: { a: 1, b: 2 } },
    { input: { b: 2, a: 1 } },
    { input: "other" },
  ]);
  const to = items[0].split === "val" ? "train" : "val";
  expect(await app.call("move_items", { task_id, ids: [items[0].id], to })).toMatchObject({ changed: 2 });
  await makeItems(app, task, [{ input: { a: 1, b: 2 } }]);
  await app.call("move_items", { task_id, ids: [items[2].id], to: "test" });
  await app.call("update_item", { id: items[2].id, input: { a: 1, b: 2 } });
  expect((await list()).map(({ split }) => split)).toEqual([to, to, to, to]);

  const { counts } = await app.call("resplit_items", { task_id, proportions: { train: 0, val: 0, test: 100 } });
  expect(counts).toEqual({ total: 4, train: 0, val: 0, test: 4 });
  expect(await makeItems(app, task, [{ input: "later" }])).toMatchObject([{ split: "test" }]);
});

test("listings page through every match once, in order", async () => {
  const tagsOf = (index) => ({ tags: index % 2 === 0 ? ["even"] : index === 1199 ? ["rare"] : [] });
  const { app, task_id, items, list } = await start(numberedItems(1200, tagsOf));
  const even = items.filter(({ tags }) => tags.includes("even"));
  expect(idsOf(await list())).toEqual(idsOf(items));
  expect(idsOf(await list({ tag: "even" }, 250))).toEqual(idsOf(even));
  expect(idsOf(await list({ tag: "even", split: "val" }, 70))).toEqual(
    idsOf(even.filter(({ split }) => split === "val")),
  );
  expect(idsOf(await list({ tag: "rare" }))).toEqual([items[1199].id]);
  expect(await app.call("list_items", { task_id, tag: "even", limit: 1 })).toMatchObject({ total: 600 });
  expect((await app.refusal("list_items", { task_id, cursor: "abc" })).status).toBe(400);
});

test("search finds values in any case, and never a column's name or a wildcard", async () => {
  const { app, task_id, items, list } = await start([
    { input: { text: 'ÉCOLE "100%"' } },
    { input: [{ role: "user", content: "line\nbreak" }], expected: "Refund" },
  ]);
  expect(idsOf(await list({ search: 'école "1' }))).toEqual([items[0].id]);
  expect(idsOf(await list({ search: "e\nb" }))).toEqual([items[1].id]);
  expect(await app.call("list_items", { task_id, search: "REFUND" })).toMatchObject({ total: 1 });
  for (const search of ["text", "user", "_", "null"]) expect(await list({ search })).toEqual([]);
});

test("any text is stored as it is; a listing clips long ones, and the item has them whole", async () => {
  const item = { input: { "a b": "007\0{{x}}", long: "é".repeat(50_000) }, expected: "\0", tags: ['a\0"b'] };
  const { app, items, list } = await start([item]);
  expect(await app.call("get_item", { id: items[0].id })).toMatchObject(item);
  const [listed] = await list({ tag: item.tags[0] });
  expect(listed).toMatchObject({ clipped: true, input: { "a b": item.input["a b"], long: `${"é".repeat(1999)}…` } });
});

test("an item's revision rises with its content, and not with its tags", async () => {
  const { app, items } = await start(1);
  const update = (changes) => app.call("update_item", { id: items[0].id, ...changes });
  expect(await update({ tags: ["a"], expected: "Answer 0" })).toMatchObject({ revision: 1, tags: ["a"] });
  expect(await update({ expected: null })).toMatchObject({ revision: 2, expected: null, input: items[0].input });
  // A rubric may read it.
  expect(await update({ metadata: { language: "French" } })).toMatchObject({ revision: 3 });
});

test("the kept counts equal a recount after any series of changes", async () => {
  const { app, task, task_id, list, dataset } = await start(0);
  const tag = fc.constantFrom("a", "b", "c");
  const split = fc.constantFrom("train", "val", "test");
  const filter = fc.record({ tag, split }, { requiredKeys: [] });
  const item = fc.record({
    input: fc.string({ maxLength: 2 }),
    expected: fc.option(fc.constant("x")),
    tags: fc.array(tag),
  });
  const step = fc.oneof(
    { weight: 2, arbitrary: fc.array(item, { minLength: 1 }).map((items) => () => makeItems(app, task, items)) },
    fc
      .record({ filter, add: fc.array(tag, { maxLength: 1 }), remove: fc.array(tag) })
      .map((input) => () => app.call("tag_items", { task_id, ...input })),
    fc.record({ filter, to: split }).map((input) => () => app.call("move_items", { task_id, ...input })),
    fc.record({ tag, split }).map((filter) => () => app.call("delete_items", { task_id, filter })),
  );
  for (const run of fc.sample(step, { seed: 7, numRuns: 40 })) {
    await run();
    const items = await list();
    const count = (matches) => items.filter(matches).length;
    const splits = Object.fromEntries(
      ["train", "val", "test"].map((name) => [name, count(({ split }) => split === name)]),
    );
    expect(await dataset()).toMatchObject({
      counts: splits,
      with_expected: count(({ expected }) => expected !== null),
    });
    const tags = ["a", "b", "c"].map((tag) => ({ tag, count: count(({ tags }) => tags.includes(tag)) }));
    expect((await app.call("list_tags", { task_id })).items).toEqual(
      tags.filter(({ count }) => count > 0).sort((a, b) => b.count - a.count),
    );
    expect(await list({ tag: "a" })).toHaveLength(tags[0].count);
  }
});

test("a bulk change with an unknown id, or with no selection, changes nothing", async () => {
  const { app, task_id, items, dataset } = await start(3);
  const [foreign] = await makeItems(app, await makeTask(app), 1);
  expect((await app.refusal("delete_items", { task_id, ids: [items[0].id, foreign.id] })).message).toContain(
    foreign.id,
  );
  expect((await app.refusal("delete_items", { task_id })).message).toBe("Give either ids or filter.");
  expect((await dataset()).counts.total).toBe(3);
});

test("an input that breaks the task's schema is named, and none of its companions is added", async () => {
  const input_schema = { type: "object", properties: { age: { type: "integer" } }, required: ["age"] };
  const { app, task_id, list } = await start(0, { input_schema });
  const refusal = await app.refusal("add_items", { task_id, items: [{ input: { age: 3 } }, { input: { age: "x" } }] });
  expect(refusal.message).toBe("The input of item 2 doesn't fit the task's input schema: age must be a whole number.");
  expect(await list()).toEqual([]);
});

test("a rating belongs to an item and an output, and a second one replaces it", async () => {
  const { app, task_id, items, list } = await start([{ input: "a", output: "logged" }, { input: "b" }]);
  const item_id = items[0].id;
  await app.call("rate_output", { item_id, scores: { overall: 2 } });
  const logged = await app.call("rate_output", { item_id, output: "logged", scores: { overall: 5 } });
  const other = await app.call("rate_output", { item_id, output: "generated", scores: { tone: 1 } });
  expect(await list({ rated: true })).toMatchObject([{ id: item_id, rating: { scores: { overall: 5 } } }]);
  expect(idsOf(await list({ has_output: false }))).toEqual([items[1].id]);
  expect((await app.call("get_item", { id: item_id })).ratings).toHaveLength(2);
  await app.call("delete_rating", { id: logged.id });
  expect((await app.call("list_ratings", { task_id })).items).toEqual([other]);
  expect((await app.refusal("rate_output", { item_id: items[1].id, scores: { overall: 1 } })).status).toBe(400);
});

test("deleting a project leaves none of its rows, and all of another's", async () => {
  const { app, items, list } = await start([{ input: "kept", tags: ["a"] }]);
  const project = await makeProject(app);
  const doomed = await makeItems(
    app,
    await makeTask(app, { project_id: project.id }),
    numberedItems(600, () => ({ tags: ["a"] })),
  );
  await app.call("delete_project", { id: project.id });
  expect((await app.refusal("get_item", { id: doomed[0].id })).status).toBe(404);
  expect(idsOf(await list())).toEqual(idsOf(items));
  const { db } = app.wired().platform.store;
  for (const table of ["projects", "tasks", "datasets", "item_batches", "items", "item_tags"]) {
    expect(await db.selectFrom(table).selectAll().execute(), table).toHaveLength(1);
  }
});
