// @module-tag slow
import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { onPostgres } from "../support/database.ts";
import { answerRightly, makeEval, waitForJob } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { makeTask, numberedItems } from "../support/workspace.ts";

/** SQLite meets its page limit with the same error, and the same rollback, as a disk with no room left. */
function diskOf(app) {
  const { store } = app.wired().platform;
  const limit = (pages: number) => store.write((tx) => sql.raw(`pragma max_page_count = ${pages}`).execute(tx));
  return {
    store,
    fill: () => limit(1),
    free: () => limit(2 ** 30),
    check: async () => (await sql`pragma integrity_check`.execute(store.db)).rows,
  };
}

describe.skipIf(onPostgres)("on a full disk", () => {
  test("a write is refused whole and with the cause, reads go on, and it works once there is room", async () => {
    const app = await startApp();
    const task = await makeTask(app);
    const disk = diskOf(app);
    const addition = { task_id: task.id, items: numberedItems(500) };
    await disk.fill();
    expect(await app.refusal("add_items", addition)).toMatchObject({
      status: 507,
      code: "storage_full",
      message: expect.stringContaining("Free some space"),
    });
    expect((await app.call("list_items", { task_id: task.id })).items).toEqual([]);

    await disk.free();
    expect((await app.call("add_items", addition)).items).toHaveLength(500);
    expect(await disk.check()).toEqual([{ integrity_check: "ok" }]);
  });

  test("a transaction that catches the error still leaves nothing", async () => {
    const { store, fill } = diskOf(await startApp());
    await store.write((tx) => sql`create table notes (text text)`.execute(tx));
    await fill();
    const writing = store.write(async (tx) => {
      const add = (text) => sql`insert into notes values (${text})`.execute(tx);
      await add("before");
      await add("x".repeat(1_000_000)).catch(() => {});
      await add("after");
    });
    await expect(writing).rejects.toMatchObject({ code: "storage_full" });
    expect((await sql`select * from notes`.execute(store.db)).rows).toEqual([]);
  });

  test("a write that returns its row is refused with the same cause", async () => {
    const { store, fill } = diskOf(await startApp());
    await store.write((tx) => sql`create table notes (text text)`.execute(tx));
    await fill();
    const writing = store.write((tx) =>
      sql`insert into notes values (${"x".repeat(1_000_000)}) returning 1`.execute(tx),
    );
    await expect(writing).rejects.toMatchObject({ code: "storage_full" });
  });

  test("a job stops paying for results that it can't store, says why, and resumes", async () => {
    const model = await startModel(async (request) => {
      if (request.number === 100) await disk.fill();
      return answerRightly(request).padEnd(5000);
    });
    const app = await startApp({ model });
    const disk = diskOf(app);
    const suite = await makeEval(app, { items: 300 });
    const { job } = await suite.run({ concurrency: 4 });
    expect(job).toMatchObject({ status: "failed", cause: expect.stringContaining("disk is full") });
    expect(model.requests.length - job.progress.success).toBeLessThanOrEqual(3 * 2 * 4);

    await disk.free();
    await app.call("resume_job", { id: job.id });
    expect(await waitForJob(app, job.id)).toMatchObject({ status: "succeeded", progress: { success: 300, error: 0 } });
    expect(await disk.check()).toEqual([{ integrity_check: "ok" }]);
  });
});
