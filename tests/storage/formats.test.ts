import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { Status } from "../../src/core/conversation/summary.ts";
import { plainOutput } from "../../src/core/workspace/outputs.ts";
import { DATABASE_FILE, openPlatform } from "../../src/platform/open.ts";
import { copyDatabase } from "../../src/storage/copy.ts";
import { migrate } from "../../src/storage/migrate.ts";
import { MIGRATIONS } from "../../src/storage/migrations/index.ts";
import { CURRENT_FORMAT, contentsOf, FIXTURES, schemaOf } from "../formats/support.ts";
import { startApp } from "../support/app.ts";
import { chatOf, expectValidHistory } from "../support/chat.ts";
import { databaseEnv, onPostgres } from "../support/database.ts";
import { waitForJob } from "../support/evals.ts";
import { tempDir } from "../support/files.ts";
import { startModel } from "../support/model.ts";

const formats = readdirSync(FIXTURES).flatMap((name) => (name.endsWith(".sql") ? basename(name, ".sql") : []));
const read = (format: string, extension: string) => readFileSync(join(FIXTURES, format + extension), "utf8");
const migrateFolder = async (dataDir: string) => (await openPlatform({ dataDir, env: {} })).close();

/** A data folder with the fixture as its database. On Postgres, that is copied there. */
async function thaw(format: string, changes = "", { fitsPostgres = true } = {}) {
  const dataDir = tempDir();
  const database = new DatabaseSync(join(dataDir, DATABASE_FILE));
  database.exec(read(format, ".sql") + changes);
  database.close();
  if (onPostgres) {
    if (!fitsPostgres) await migrateFolder(dataDir);
    const { store, close } = await openPlatform({ dataDir, env: await databaseEnv(dataDir) });
    // Postgres is taken back to the fixture's format, so that the later migrations meet its rows there.
    await sql`drop schema public cascade; create schema public`.execute(store.db);
    const later = MIGRATIONS.splice(fitsPostgres ? Number.parseInt(format, 10) : MIGRATIONS.length);
    await migrate(store).finally(() => MIGRATIONS.push(...later));
    await copyDatabase(join(dataDir, DATABASE_FILE), store).finally(close);
  }
  return dataDir;
}

test.skipIf(onPostgres)(
  "a new database has the schema of the current fixture, so no released migration has changed",
  async () => {
    expect(formats, "A new format needs a fixture: npm run fixture").toContain(CURRENT_FORMAT);
    const [fresh, frozen] = [tempDir(), await thaw(CURRENT_FORMAT)];
    await migrateFolder(fresh);
    const [migrated, stored] = [fresh, frozen].map((folder) => schemaOf(join(folder, DATABASE_FILE)).sort());
    expect(migrated).toEqual(stored);
  },
);

test.for(formats)(
  "a workspace of format %s opens whole, and all that was under way in it carries on",
  async (format) => {
    const model = await startModel((request) => (request.model === "task" ? "billing" : "Done."));
    let recover: () => Promise<void>;
    const holdBack = ({ queue }) => {
      recover = queue.recover;
      queue.recover = async () => {};
    };
    const app = await startApp({ model, dataDir: await thaw(format), prepare: holdBack });
    const frozen = JSON.parse(read(format, ".json"));
    expect(await contentsOf(app)).toMatchObject(frozen);
    const states = frozen.conversations.flatMap((it) => [it, ...it.children]).map(({ state }) => state);
    if (format === CURRENT_FORMAT) expect(new Set(states)).toEqual(new Set(Status.options));

    await recover();
    const chat = (name: string) => chatOf(app, `conv_${name}`);
    await chat("awaiting_approval").approve();
    await chat("awaiting_consent").consent();
    await chat("failed").retry();
    for (const name of ["empty", "idle", "stopped"]) await chat(name).send("Go on.");
    const pausedJob = frozen.jobs.find(({ status }) => status === "paused");
    await app.call("resume_job", { id: pausedJob.id, budget: { usd: 1 } });

    for (const { id } of (await app.call("list_jobs")).items) await waitForJob(app, id);
    for (const { id } of frozen.conversations) {
      await chatOf(app, id).becomes({ state: "idle", can_retry: false, queued_messages: 0, live_subagents: 0 });
      expect((await chatOf(app, id).state()).entries.findLast(({ kind }) => kind === "reply").text).toBe("Done.");
    }
    for (const name of ["running", "stopped"]) expect((await chat(name).delivered())[1].content).toBe("And be brief.");
    const reports = (await chat("parent").delivered("report")).map(({ subagent }) => subagent.status);
    expect(reports.sort()).toEqual(["completed", "completed", "failed", "stopped", "timeout"]);
    for (const request of model.requests) expectValidHistory(request);

    // What was paid for is still found by its key.
    const [{ evals, run_configs }] = frozen.tasks;
    const { id: run_config_id } = run_configs.find((config) => config.model.startsWith("practice/"));
    const again = await app.call("run_eval", { eval_id: evals[0].id, run_config_id });
    expect(await waitForJob(app, again.job_id)).toMatchObject({ progress: { success: 6 }, spent: { tokens: 0 } });
    for (const { id } of (await app.call("list_jobs")).items)
      expect(await waitForJob(app, id)).toMatchObject({ status: "succeeded", cause: null });
  },
);

test("items of format 7.1 find their near copies, and what was made for test items is marked", async () => {
  const app = await startApp({ dataDir: await thaw("7.1") });
  const [{ id: task_id }] = (await app.call("list_tasks")).items;
  const items = [{ input: "my  invoice is WRONG!" }, { input: "The box was crushed?", split: "train" }];
  expect((await app.call("add_items", { task_id, items })).items[0].split).toBe("test");
  expect(await app.call("get_split_overlap", { task_id })).toMatchObject({ items: 1 });

  const { db } = app.wired().platform.store;
  const marked = db.selectFrom("outputs").innerJoin("items", "items.id", "outputs.test_item_id").select("split");
  expect(await marked.execute()).toEqual(Array(4).fill({ split: "test" }));
});

test("results of format 7.1 whose output reached its token limit are marked as cut off", async () => {
  const [cutOff, quoting] = ["411a8d88c89e70836f3d8a45cf97c9fa-0", "a3b4760e65f8075339ee6c6addb2d31e-0"];
  const flawed = JSON.stringify({ ...plainOutput("bil"), flaw: { kind: "truncated", message: "Cut off." } });
  const dataDir = await thaw(
    "7.1",
    `update outputs set output = '${flawed}' where key = '${cutOff}';
     update outputs set output = '${JSON.stringify(plainOutput(flawed))}' where key = '${quoting}';`,
  );
  const { db } = (await startApp({ dataDir })).wired().platform.store;
  expect(await db.selectFrom("cells").select("output_key").where("cut_off", "=", 1).execute()).toEqual([
    { output_key: cutOff },
  ]);
});

test("a workspace in which an earlier version stored impossible usage opens and works, with that usage unknown", async () => {
  const huge = "18446744073709551615";
  const changes = `
    update outputs set output_tokens = ${huge}, cost_usd = 1e15; update cells set output_tokens = ${huge}, cost_usd = 1e15;
    update runs set version = version + 100;
    update spend set tokens = ${huge}, usd = 1e15 where job_id is not null or conversation_id = 'conv_idle';
    update conversations set control = json_set(control, '$.context.tokens', ${huge}) where id = 'conv_idle';
    update conversation_events set event = json_set(event, '$.context_tokens', ${huge})
      where conversation_id = 'conv_idle' and type = 'reply_received';`;
  const model = await startModel((request) => (request.model === "task" ? "billing" : "Done."));
  const app = await startApp({ model, dataDir: await thaw("7.1", changes, { fitsPostgres: false }) });
  const { id, spent } = (await app.call("list_jobs", { status: "succeeded" })).items.at(-1);
  expect(spent).toMatchObject({ usd: null, tokens: 0 });
  expect((await app.call("get_results", { job_ids: [id] })).results).toMatchObject([{ scored: 6, cost_usd: null }]);

  const { items: conversations } = await app.call("list_conversations");
  // The sum that was lost may have used up its budget.
  expect(conversations.find((it) => it.id === "conv_waiting").spent.unconfirmed_usd).toBeGreaterThanOrEqual(1);
  const chat = chatOf(app, "conv_idle");
  await chat.send("Go on.");
  await chat.becomes({ state: "idle", can_retry: false });
  expect((await chat.state()).entries.at(-1).text).toBe("Done.");
});

test("ratings from before scales get one only from an eval, and a correction wins over another spelling", async () => {
  const old = [{ correct: 1 }, { Correct: 1, correct: 0 }, { overall: 1, Tone: 4 }, { correct: 3 }];
  const copies = old.map(
    (scores, index) => `insert into ratings select 'rating_${index}', task_id, item_id, position, '${index}',
      '"Output ${index}"', '${JSON.stringify(scores)}', '"Why"', updated_at from ratings limit 1;`,
  );
  const app = await startApp({
    dataDir: await thaw("7.1", copies.join("")),
    prepare: ({ queue }) => (queue.recover = async () => {}),
  });
  const [{ id: task_id }] = JSON.parse(read("7.1", ".json")).tasks;
  const { items } = await app.call("list_ratings", { task_id });
  expect(old.map((_, index) => items.find(({ id }) => id === `rating_${index}`))).toMatchObject([
    { scores: old[0], values: [{ key: "correct", scale: "pass_fail", eval: { name: "Accuracy" } }], note: "Why" },
    {
      values: [{ key: "correct", value: 0, scale: "pass_fail", eval: null }],
      note: "Why\nBefore a correction: Correct 1.",
    },
    {
      scores: old[2],
      values: [
        { key: "overall", scale: null },
        { key: "tone", scale: null },
      ],
    },
    { scores: old[3], values: [{ scale: null }] },
  ]);
});
