import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { ratedScore } from "../../src/core/workspace/ratings.ts";
import { agentCaller, PERSON } from "../../src/operations/caller.ts";
import { createWorkspace } from "../../src/workspace/index.ts";
import { startApp } from "../support/app.ts";
import { fakeClock } from "../support/clock.ts";
import { makeItems, makeTask, numberedItems } from "../support/workspace.ts";

const AGENT = agentCaller({ approved: true });

/** Batches and the test set's marker have no operation of their own: imports and evals use them. */
async function start(options = {}) {
  const app = await startApp(options);
  const { platform } = app.wired();
  const workspace = createWorkspace(platform, { models: {} });
  const task = await makeTask(app);
  async function stage(items, options = {}) {
    const batch = await workspace.batches.stage({ task_id: task.id, caller: PERSON, ...options });
    await batch.add(items);
    return { ...batch, publish: () => platform.store.write(batch.publish) };
  }
  const list = (conditions = {}) => app.call("list_items", { task_id: task.id, limit: 500, ...conditions });
  const rowsIn = async (table) => (await app.wired().platform.store.db.selectFrom(table).selectAll().execute()).length;
  return { app, workspace, db: platform.store.db, task, stage, list, rowsIn };
}

test("staged items show nowhere until they are published, while other writes go on", async () => {
  const { app, task, stage, list } = await start();
  const batch = await stage(
    numberedItems(700, () => ({
      tags: ["new"],
      ratings: [{ output: "x", values: [ratedScore("overall", 4, "five_star")] }],
    })),
  );
  await makeItems(app, task, [{ input: "by hand" }]);
  expect(await list()).toMatchObject({ total: 1, items: [{ input: "by hand" }] });
  expect(await list({ tag: "new" })).toMatchObject({ total: 0, items: [] });
  expect((await app.call("list_ratings", { task_id: task.id })).items).toEqual([]);

  expect(await batch.publish()).toMatchObject({ added: 700 });
  await batch.discard();
  expect((await list()).total).toBe(701);
  expect((await app.call("list_ratings", { task_id: task.id, cursor: "690" })).items).toHaveLength(10);
});

test("the same source adds nothing twice, even side by side, until its items are deleted", async () => {
  const { app, task, stage, rowsIn } = await start();
  const stageFile = () => stage(numberedItems(5), { fingerprint: "file" });
  const both = [await stageFile(), await stageFile()];
  const published = await Promise.all(both.map((batch) => batch.publish()));
  expect(published.map(({ added }) => added).sort()).toEqual([0, 5]);
  await expect.poll(() => rowsIn("items")).toBe(5);
  await app.call("delete_items", { task_id: task.id, filter: {} });
  expect(await (await stageFile()).publish()).toMatchObject({ added: 5 });
});

test("repeated inputs are kept and counted, and given splits that part them are reported", async () => {
  const { stage, list } = await start();
  const batch = await stage([{ input: "a", split: "train" }, { input: "a", split: "test" }, { input: "a" }]);
  expect(await batch.publish()).toMatchObject({ added: 3, repeated: 2, separated: 1 });
  expect((await list()).items.map(({ split }) => split)).toEqual(["train", "test", "train"]);
});

test("an import that a crash cut off is swept away", async () => {
  const clock = fakeClock();
  const { app, stage, rowsIn } = await start({ clock });
  await stage(numberedItems(600));
  await app.kill();
  clock.advance(3_600_000);
  await app.start();
  await expect.poll(() => rowsIn("item_batches")).toBe(0);
  expect(await rowsIn("items")).toBe(0);
});

test("an import into a task that is deleted meanwhile is refused", async () => {
  const { app, task, stage, rowsIn } = await start();
  const batch = await stage(numberedItems(5));
  await app.call("delete_task", { id: task.id });
  await expect(batch.publish()).rejects.toMatchObject({ status: 404 });
  expect(await rowsIn("items")).toBe(0);
});

test("the test set's marker changes only when a person replaces most of the test items", async () => {
  const { app, workspace, db, task, stage } = await start();
  const marker = async () => (await workspace.datasets.state(db, task.id)).test_set;
  const testItems = (name, count) => numberedItems(count, (index) => ({ input: name + index, split: "test" }));
  const items = await makeItems(app, task, testItems("first", 10));
  const first = await marker();

  await makeItems(app, task, testItems("few", 2));
  await app.call("update_item", { id: items[0].id, expected: "mended" });
  await app.call("delete_items", { task_id: task.id, ids: [items[1].id] });
  await (await stage(testItems("imported", 50), { caller: AGENT })).publish();
  expect(await marker()).toBe(first);

  await app.call("delete_items", { task_id: task.id, filter: { split: "test" } });
  await makeItems(app, task, testItems("second", 10));
  expect(await marker()).not.toBe(first);
});

test("an upload of several chunks reads back whole, and the same file again is stored once", async () => {
  const { app, workspace, rowsIn } = await start();
  const file = Buffer.alloc(2.5 * 2 ** 20, "0123456\0é");
  const upload = await app.call("upload_file", { name: "tickets.csv" }, { file });
  expect(upload).toMatchObject({ size: file.length, sha256: createHash("sha256").update(file).digest("hex") });
  expect(file.equals(await buffer(workspace.uploads.read(upload.id)))).toBe(true);
  expect(await app.call("upload_file", { name: "tickets.csv" }, { file })).toEqual(upload);
  await expect.poll(() => rowsIn("upload_chunks")).toBe(3);

  await app.call("delete_upload", { id: upload.id });
  expect((await app.call("list_uploads")).items).toEqual([]);
  await expect.poll(() => rowsIn("upload_chunks")).toBe(0);
});

test("an upload that breaks off leaves nothing", async () => {
  const { workspace, rowsIn } = await start();
  function* broken() {
    yield Buffer.alloc(2 ** 21);
    throw new Error("The connection broke");
  }
  await expect(workspace.uploads.store("half.csv", broken())).rejects.toThrow("broke");
  await expect.poll(() => rowsIn("uploads")).toBe(0);
});
