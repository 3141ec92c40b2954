// @module-tag slow
import { spawnSync } from "node:child_process";
import { appendFileSync, readdirSync, readFileSync, statfsSync, statSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, onTestFinished, test } from "vitest";
import { DATABASE_FILE } from "../../src/platform/open.ts";
import { LLM_JUDGE } from "../jobs/support.ts";
import { startApp } from "../support/app.ts";
import { onPostgres } from "../support/database.ts";
import { makeEval } from "../support/evals.ts";
import { tempDir } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { startServer } from "../support/process.ts";
import { makeTask } from "../support/workspace.ts";

const MIB = 2 ** 20;
const SECRET = "Confidential";

const sizeOf = (app) => statSync(join(app.dataDir, DATABASE_FILE)).size;
const filesWithSecret = (app) =>
  readdirSync(app.dataDir).filter((name) => readFileSync(join(app.dataDir, name)).includes(SECRET));
const secretItems = (count: number, length: number) =>
  Array.from({ length: count }, (_, n) => ({ input: { text: `${n} `.padEnd(length, SECRET) }, expected: "a" }));

async function importSecrets(app, task_id: string, count: number, length: number) {
  const rows = secretItems(count, length).map(({ input }) => JSON.stringify({ ...input, expected: "a" }));
  const upload = await app.call("upload_file", { name: "rows.jsonl" }, { file: new Blob([rows.join("\n")]) });
  await app.call("import_items", { upload_id: upload.id, task_id });
}

test("deleting a task erases its items, file, outputs, verdicts and errors, and keeps what another task shares", {
  tags: "smoke",
}, async () => {
  const model = await startModel((request) => {
    const echo = request.lastText.includes(SECRET) ? SECRET : "Fine";
    if (request.model === "judge") return JSON.stringify({ reasoning: echo, correct: "pass" });
    return request.lastText.startsWith("7 ") ? request.fail(400, echo) : echo;
  });
  const app = await startApp({ model });
  const options = { judge: LLM_JUDGE, config: { template: "{{input}}" } };
  const [doomed, kept] = [await makeEval(app, options), await makeEval(app, options)];
  await importSecrets(app, doomed.task.id, 50, 2000);
  await importSecrets(app, (await makeTask(app)).id, 1, 2);
  expect((await doomed.run()).job.progress).toMatchObject({ success: 59, error: 1 });
  await kept.run();

  await app.call("delete_task", { id: doomed.task.id });
  expect((await app.call("list_uploads")).items).toHaveLength(1);
  const { db } = app.wired().platform.store;
  for (const table of ["items", "outputs", "scores", "cells", "job_errors"]) {
    expect(JSON.stringify(await db.selectFrom(table).selectAll().execute()), table).not.toContain(SECRET);
  }
  expect(filesWithSecret(app)).toEqual([]);
  expect((await kept.run()).job).toMatchObject({ progress: { success: 10 }, spent: { tokens: 0 } });
});

describe.skipIf(onPostgres)("the database's file", () => {
  test("shrinks and loses the deleted text even where it is too large to rewrite, or was made by an older version", async () => {
    const app = await startApp();
    await app.stop();
    const older = new DatabaseSync(join(app.dataDir, DATABASE_FILE));
    older.exec("pragma auto_vacuum = none; vacuum");
    older.close();
    await app.start();
    const task = await makeTask(app);
    await importSecrets(app, task.id, 100, 100_000);
    await app.call("upload_file", { name: "kept.bin" }, { file: new Blob([Buffer.alloc(33 * MIB)]) });
    expect(sizeOf(app)).toBeGreaterThan(48 * MIB);

    await app.call("delete_task", { id: task.id });
    expect(sizeOf(app)).toBeLessThan(35 * MIB);
    expect(filesWithSecret(app)).toEqual([]);
  });

  test("on a disk with no byte left lets the server start after a kill, and lets a task be deleted", async ({
    skip,
  }) => {
    const dataDir = tempDir();
    if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=64m", "tmpfs", dataDir]).status !== 0) {
      process.stderr.write("Skipped: the test on a full disk needs the right to mount a tmpfs.\n");
      skip();
    }
    onTestFinished(() => void spawnSync("umount", ["--lazy", dataDir]));
    const server = await startServer({ dataDir });
    const [task, other] = [await makeTask(server), await makeTask(server)];
    await importSecrets(server, task.id, 4000, 2000);
    const fillDisk = () =>
      expect(() => appendFileSync(join(dataDir, "filler"), Buffer.alloc(64 * MIB))).toThrow("ENOSPC");
    const addItems = () => server.call("add_items", { task_id: other.id, items: secretItems(60, 100_000) });
    fillDisk();
    await expect(addItems().then(addItems)).rejects.toMatchObject({ status: 507 });
    fillDisk();
    await server.killAndRestart();
    fillDisk();

    await server.call("delete_task", { id: task.id });
    const { bavail, bsize } = statfsSync(dataDir);
    expect(bavail * bsize).toBeGreaterThan(16 * MIB);
    await addItems();
  });
});
