import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { makeItems, makeTask, numberedItems } from "../support/workspace.ts";

test("counts, exceptions and exports by id keep to one task, and an agent counts no test item", async () => {
  const app = await startApp();
  const [task, other] = [await makeTask(app), await makeTask(app, { name: "Other" })];
  const fields = (index) => ({ split: index < 4 ? "train" : "test", metadata: { ticket: { id: `T-${index}` } } });
  const ids = (await makeItems(app, task, numberedItems(6, fields))).map(({ id }) => id);
  const [foreign] = await makeItems(app, other, 1);
  const task_id = task.id;
  const count = async (filter) => (await app.call("count_items", { task_id, ...filter })).count;

  expect([await count({ search: "t-" }), await count({ search: "t-5" }), await count({ search: "ticket" })]).toEqual([
    6, 1, 0,
  ]);
  expect(await count({ except_ids: [ids[0], foreign.id] })).toBe(5);
  expect(await count({ before: (await app.call("list_items", { task_id, limit: 2 })).next_cursor })).toBe(2);
  expect(await app.asAgent("count_items", { task_id, search: "t-" })).toEqual({ count: 4 });

  const file = await app.open("export_selected_items", { task_id, ids: [ids[4], foreign.id, ids[1]] });
  expect((await file.text()).match(/Question \d/g)).toEqual(["Question 1", "Question 4"]);
});
