// @module-tag slow
import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { answerRightly, indexOf, makeEval, waitForJob } from "../support/evals.ts";
import { tempDir, tempFile } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { runCli } from "../support/process.ts";
import { numberedItems } from "../support/workspace.ts";

test("import and export work with no server running", async () => {
  const env = { WHETSTONE_DATA: tempDir() };
  const file = tempFile("tickets.csv", "text;category\n=1+1;sums\n;empty\n");

  expect(await runCli(["import", file, "--expected", "label"], env)).toMatchObject({
    code: 2,
    stderr: 'error: tickets.csv has no column "label". Its columns are: text, category.\n',
  });
  const { stdout } = await runCli(["import", file, "--split", "val"], env);
  expect(stdout).toContain('Added 1 item (0 train, 1 val, 0 test) to the new task "tickets".');
  expect(stdout).toContain("Skipped (1 row, at line 3): The input is empty.");

  const out = join(tempDir(), "items.jsonl");
  expect(await runCli(["export", "--task", "Tickets", "--out", out], env)).toMatchObject({ code: 0 });
  expect(JSON.parse(readFileSync(out, "utf8"))).toMatchObject({ input: "=1+1", expected: "sums", split: "val" });
  expect((await runCli(["export", "--out", "nowhere/items.csv"], env)).stderr).toContain("there is no folder nowhere.");
});

test("export takes the grid's filters, and refuses one that it would ignore", async () => {
  const app = await startApp({
    model: await startModel((request) => (indexOf(request) === 1 ? "Wrong" : answerRightly(request))),
  });
  const suite = await makeEval(app, { items: numberedItems(3, (n) => ({ tags: n === 0 ? [] : ["hard"] })) });
  await suite.run();
  await app.stop();
  const run = (...args) => runCli(["export", "--format", "jsonl", "--data", app.dataDir, ...args]);
  const expectedOf = async (...args) =>
    (await run(...args)).stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).expected);

  expect(await expectedOf("--eval", "Accuracy", "--only", "failures")).toEqual(["Answer 1"]);
  expect(await expectedOf("--eval", "Accuracy", "--label", "Answer 2")).toEqual(["Answer 2"]);
  expect(await expectedOf("--eval", "Accuracy", "--tag", "hard", "--search", "answer")).toHaveLength(2);
  expect(await expectedOf("--eval", "Accuracy", "--search", "wrong")).toEqual(["Answer 1"]);
  expect(await expectedOf("--tag", "hard", "--search", "answer 2")).toEqual(["Answer 2"]);
  expect(await run("--only", "failures")).toMatchObject({ code: 2, stderr: expect.stringContaining("with --eval") });
});

test("import and eval take a group column", async () => {
  const file = tempFile("log.csv", "text,label,reply,customer\nHi,a,a,Acme\nBye,b,a,ACME\nWhy,b,b,\n");
  const grouped = [file, "--group-column", "customer"];
  const data = { WHETSTONE_DATA: tempDir() };
  expect((await runCli(["import", ...grouped], data)).stdout).toContain("group = customer");
  const evaluated = await runCli(["eval", ...grouped, "--output", "reply"], data);
  expect(evaluated).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("The column customer makes only 2 groups"),
  });
  const lines = (await runCli(["export", "--task", "log", "--format", "jsonl"], data)).stdout.trim().split("\n");
  expect(lines.map((line) => JSON.parse(line).group)).toEqual(["Acme", "Acme", null]);
});

test("an import that adds nothing leaves no upload, and a file past the limit is not sent", async () => {
  const app = await startApp();
  const file = tempFile("tickets.csv", "text\tlabel\nHello, you\tgreeting\n");
  await app.stop();
  const run = (...args) => runCli(["import", ...args, "--data", app.dataDir]);
  expect((await run(file, "--dry-run", "--separator", "tab")).stdout).toContain("Hello, you | greeting");
  truncateSync(file, 2 ** 30 + 1);
  expect(await run(file)).toMatchObject({ code: 2, stderr: expect.stringContaining("is over 1 GiB") });
  await app.start();
  expect((await app.call("list_uploads")).items).toEqual([]);
});

test("a backup made while a job runs has no secrets, and the job ends in its restored copy", {
  tags: "smoke",
}, async () => {
  const model = await startModel((request) => (indexOf(request) < 20 ? answerRightly(request) : undefined));
  const app = await startApp({ model });
  const secret = (name) => `${name}-secret-${"0123456789".repeat(4)}`;
  await app.call("save_provider", { name: "openai", api_key: secret("old").repeat(20) });
  await app.call("save_provider", { name: "openai", api_key: secret("new") });
  await app.call("create_tool_server", {
    name: "Search",
    connection: { transport: "http", url: `${model.url}/tools` },
    secrets: { Authorization: secret("tool") },
  });
  const suite = await makeEval(app, { items: 40 });
  const id = await suite.start({ concurrency: 4 });
  await expect.poll(async () => (await app.call("get_job", { id })).progress.success).toBe(20);

  const folder = join(tempDir(), "today's");
  mkdirSync(folder);
  const backup = join(folder, "backup.db");
  expect(await runCli(["backup", backup, "--data", app.dataDir])).toMatchObject({ code: 0, stderr: "" });
  expect(readdirSync(folder)).toEqual(["backup.db"]);
  expect(statSync(backup).mode & 0o777).toBe(0o600);
  expect(readFileSync(backup, "latin1")).not.toContain("-secret-0123");
  expect((await runCli(["backup", backup, "--data", app.dataDir])).stderr).toContain("exists already");

  const dataDir = tempDir();
  copyFileSync(backup, join(dataDir, "whetstone.db"));
  await app.stop();
  model.script = answerRightly;
  model.requests.length = 0;
  const restored = await startApp({ model, dataDir });
  expect(await waitForJob(restored, id)).toMatchObject({ status: "succeeded", progress: { success: 40 } });
  expect(model.requests).toHaveLength(20);
});

test("export and backup say that a mistyped folder has no workspace, and make none", async () => {
  const parent = tempDir();
  for (const command of [["export"], ["backup", join(parent, "b.db")]]) {
    expect(await runCli([...command, "--data", join(parent, "dtaa")])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`${join(parent, "dtaa")} holds no workspace.`),
    });
  }
  expect(readdirSync(parent)).toEqual([]);
});

test("backing up a Postgres workspace says to use pg_dump", async () => {
  const { code, stderr } = await runCli(["backup", join(tempDir(), "b.db")], {
    WHETSTONE_DATABASE_URL: "postgres://127.0.0.1:1/none",
  });
  expect([code, stderr]).toEqual([2, expect.stringContaining("pg_dump")]);
});
