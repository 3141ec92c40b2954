import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";

async function setUp() {
  const app = await startApp();
  async function apply(rows: object[], more = {}) {
    const file = rows.map((row) => JSON.stringify({ output: "yes", expected: "yes", ...row })).join("\n");
    const upload = await app.call("upload_file", { name: "rows.jsonl" }, { file });
    return app.call("apply_eval", {
      task: { suite: { source: "/repository/whetstone.yaml", name: "support" }, data: { rows_upload_id: upload.id } },
      eval: { name: "Correct", judge: { type: "exact" } },
      run_configs: [{ kind: "logged" }],
      store_only: true,
      ...more,
    });
  }
  const itemsOf = async (task_id: string) => (await app.call("list_items", { task_id })).items;
  return { ...app, apply, itemsOf };
}

test("an edited row replaces its item, and the others stay as they are", async () => {
  const { apply, itemsOf } = await setUp();
  const { task_id } = await apply([{ input: "a" }, { input: "b" }, { id: 7, input: "c" }, { input: "d" }]);
  const [a, b, c] = await itemsOf(task_id);

  const edited = [
    { input: "a" },
    { input: "b", expected: "no" },
    { id: 7, input: "c!", split: "test" },
    { input: "e" },
  ];
  expect(await apply(edited)).toMatchObject({ task_id, synced: { added: 1, changed: 2, removed: 1, set_aside: 0 } });
  expect(await itemsOf(task_id)).toMatchObject([
    a,
    { id: b.id, expected: "no", revision: 2, split: b.split },
    { id: c.id, input: "c!", split: "test" },
    { input: "e" },
  ]);
  expect((await apply(edited)).synced).toMatchObject({ added: 0, changed: 0, removed: 0 });
});

test("rows with one input stay apart, and a repeated id or a dry run changes nothing", async () => {
  const { apply, itemsOf, call } = await setUp();
  const rows = ["x", "y", "z", "z"].map((expected) => ({ input: "a", expected }));
  const { task_id } = await apply(rows);
  const before = await itemsOf(task_id);

  await expect(
    apply([
      { id: "q", input: "a" },
      { id: "q", input: "b" },
    ]),
  ).rejects.toThrow('The id "q" is on both row 1 and row 2.');
  expect((await apply([{ input: "other" }], { dry_run: true })).estimates).toMatchObject([{ items: 1 }]);
  expect((await call("list_tasks", {})).items).toHaveLength(1);
  expect(await itemsOf(task_id)).toEqual(before);

  await apply(rows.slice(1));
  expect(await itemsOf(task_id)).toEqual(before.slice(1));
});

test("a task of the same name is left alone, and what people did to a suite's items is set aside", async () => {
  const { apply, itemsOf, call } = await setUp();
  const theirs = await call("create_task", { name: "support" });
  await call("add_items", { task_id: theirs.id, items: [{ input: "mine" }] });

  const { task_id } = await apply([{ input: "rated" }, { input: "edited" }, { input: "untouched" }]);
  const [rated, edited] = await itemsOf(task_id);
  await call("rate_output", { item_id: rated.id, output: "yes", scores: { correct: 1 }, note: "Checked." });
  await call("update_item", { id: edited.id, expected: "better" });
  await call("add_items", { task_id, items: [{ input: "added" }] });

  expect((await apply([{ input: "edited" }])).synced).toMatchObject({ changed: 1, removed: 3, set_aside: 3 });
  expect(await itemsOf(task_id)).toMatchObject([{ id: edited.id, expected: "yes" }]);
  expect(await itemsOf(theirs.id)).toMatchObject([{ input: "mine" }]);
  const [{ set_aside_task_id }] = (await call("list_suites", {})).items;
  expect((await itemsOf(set_aside_task_id)).map(({ input, expected }) => [input, expected]).sort()).toEqual([
    ["added", null],
    ["edited", "better"],
    ["rated", "yes"],
  ]);
  expect(JSON.stringify(await call("list_ratings", { task_id: set_aside_task_id }))).toContain("Checked.");
});
