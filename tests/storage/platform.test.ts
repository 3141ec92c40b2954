import { chmodSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { sql } from "kysely";
import { pino } from "pino";
import { describe, expect, onTestFinished, test } from "vitest";
import { openPlatform } from "../../src/platform/open.ts";
import { defineTopic } from "../../src/queue/bus.ts";
import { afterCommit } from "../../src/storage/store.ts";
import { fakeClock } from "../support/clock.ts";
import { databaseEnv, onPostgres } from "../support/database.ts";
import { tempDir, tempFile } from "../support/files.ts";

async function open(dataDir = tempDir(), { env = {}, clock = undefined } = {}) {
  const log = pino({ level: "silent" });
  const platform = await openPlatform({ dataDir, clock, log, env: { ...(await databaseEnv(dataDir)), ...env } });
  let closed: Promise<void>;
  const close = () => (closed ??= platform.close());
  onTestFinished(close);
  return { ...platform, close };
}

async function withNotes() {
  const { store } = await open();
  await store.write((tx) => sql`create table notes (n bigint)`.execute(tx));
  const add = (tx, n) => sql`insert into notes values (${n})`.execute(tx);
  const read = async () => (await sql`select n from notes`.execute(store.db)).rows.map((row) => row.n);
  return { store, add, read };
}

/** A consumer whose runs stay open until the test ends them, or the process shuts down. */
function heldRuns(platform, due = []) {
  const runs = [];
  platform.queue.consume("conversation", {
    due: async () => due,
    handle: (id, signal) =>
      new Promise((end, fail) => {
        runs.push({ id, end, fail });
        signal.addEventListener("abort", () => end());
      }),
  });
  return runs;
}

test("a write shows, and its effects run, only once it has committed", async () => {
  const { store, add, read } = await withNotes();
  const seen = [];
  await store.write(async (tx) => {
    await add(tx, 2 ** 50);
    afterCommit(tx, () => seen.push("committed"));
    seen.push(await read());
  });
  expect(seen).toEqual([[], "committed"]);
  expect(await read()).toEqual([2 ** 50]);
});

test("a write that fails leaves nothing, and runs no effect", async () => {
  const { store, add, read } = await withNotes();
  const effects = [];
  const failing = store.write(async (tx) => {
    await add(tx, 1);
    afterCommit(tx, () => effects.push(1));
    throw new Error("no");
  });
  await Promise.all([expect(failing).rejects.toThrow("no"), store.write((tx) => add(tx, 2))]);
  expect([await read(), effects]).toEqual([[2], []]);
});

test("transactions that wait for a lock don't keep its holder from reading", async () => {
  const { store, add, read } = await withNotes();
  await store.write((tx) => add(tx, 0));
  const raise = () => store.write((tx) => sql`update notes set n = n + 1`.execute(tx).then(read));
  await Promise.all(Array.from({ length: 30 }, raise));
  expect(await read()).toEqual([30]);
});

test.skipIf(onPostgres)("a file that is no database is refused, and left as it is", async () => {
  const path = tempFile("whetstone.db", "These are my notes.".repeat(100));
  await expect(open(dirname(path))).rejects.toThrow(/Could not open .*not a database.*restore a backup/);
  expect(readFileSync(path, "utf8")).toBe("These are my notes.".repeat(100));
});

test.skipIf(onPostgres)("a lock file with something in it is named, and the database is not blamed", async () => {
  const path = tempFile("lock", "These are my notes.".repeat(100));
  await expect(open(dirname(path))).rejects.toThrow(`${path} should be an empty file`);
});

test.skipIf(onPostgres)("a database that was restored readable to all becomes its owner's alone", async () => {
  const path = tempFile("whetstone.db", "");
  chmodSync(path, 0o644);
  await open(dirname(path));
  expect([path, `${path}-wal`].map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600]);
});

test.skipIf(onPostgres)("damage that shows only when a page is read names the file and the way out", async () => {
  const dataDir = tempDir();
  const platform = await open(dataDir);
  await platform.store.write((tx) => sql`create table notes as select 1 as n`.execute(tx));
  const found = await sql`select rootpage from sqlite_schema where name = 'notes'`.execute(platform.store.db);
  await sql`pragma wal_checkpoint(truncate)`.execute(platform.store.db);
  await platform.close();
  const end = found.rows[0].rootpage * 4096;
  const path = tempFile("whetstone.db", readFileSync(join(dataDir, "whetstone.db")).fill(0xff, end - 4096, end));
  await expect(sql`select n from notes`.execute((await open(dirname(path))).store.db)).rejects.toMatchObject({
    status: 503,
    message: `${path} is damaged. Stop Whetstone, and restore a backup into an empty folder.`,
  });
});

test("a database from a newer version is refused", async () => {
  const dataDir = tempDir();
  const platform = await open(dataDir);
  await platform.store.write((tx) => sql`insert into migrations select max(version) + 1 from migrations`.execute(tx));
  await platform.close();
  await expect(open(dataDir)).rejects.toThrow(/newer Whetstone.*Upgrade/);
});

test("an id that is enqueued while it runs is run once more, afterwards", async () => {
  const platform = await open();
  const runs = heldRuns(platform, ["a"]);
  await platform.queue.recover();
  await expect.poll(() => runs.length).toBe(1);
  platform.queue.enqueue("conversation", "a");
  platform.queue.enqueue("conversation", "b");
  await expect.poll(() => runs.map(({ id }) => id)).toEqual(["a", "b"]);
  runs[0].end();
  await expect.poll(() => runs.map(({ id }) => id)).toEqual(["a", "b", "a"]);
});

test("work that throws is tried again after a pause", async () => {
  const clock = fakeClock();
  const platform = await open(tempDir(), { clock });
  const runs = heldRuns(platform);
  platform.queue.enqueue("conversation", "a");
  await expect.poll(() => runs.length).toBe(1);
  runs[0].fail(new Error("no"));
  await expect.poll(clock.waits).toEqual([2000]);
  clock.advance(2000);
  await expect.poll(() => runs.length).toBe(2);
});

describe.runIf(onPostgres)("two processes on one database", () => {
  async function openTwo() {
    const dataDir = tempDir();
    return [await open(dataDir), await open(dataDir)];
  }

  test("hear each other's messages whole, once and in order", async () => {
    const [first, second] = await openTwo();
    const topic = defineTopic("words");
    const heard = { first: [], second: [] };
    first.bus.subscribe(topic, (message) => heard.first.push(message));
    second.bus.subscribe(topic, (message) => heard.second.push(message));
    const messages = ["same", "same", "\u0000é🙂".repeat(20_000), { last: true }];
    for (const message of messages) first.bus.publish(topic, message);
    await expect.poll(() => heard).toEqual({ first: messages, second: messages });
  });

  test("share slots", async () => {
    let held = 0;
    let most = 0;
    const platforms = await openTwo();
    const use = async (platform) => {
      const release = await platform.slots.acquire("provider", 3);
      most = Math.max(most, ++held);
      await expect.poll(() => most).toBeGreaterThanOrEqual(3);
      await sql`select pg_sleep(0.02)`.execute(platform.store.db);
      held--;
      release();
    };
    await Promise.all(Array.from({ length: 12 }, (_, index) => use(platforms[index % 2])));
    expect(most).toBe(3);
  });

  test("take turns at a slot, even if one asks for it again at once", async () => {
    const [busy, other] = await openTwo();
    const turns = [];
    async function use(platform, name: string) {
      for (let count = 0; count < 8; count++) {
        const release = await platform.slots.acquire("provider", 1);
        turns.push(name);
        await sql`select pg_sleep(0.06)`.execute(platform.store.db);
        release();
      }
    }
    await Promise.all([use(busy, "busy"), use(other, "other")]);
    expect(turns.filter((name, index) => name !== turns[index - 1]).length).toBeGreaterThan(8);
  });

  test("get back the slots and the work of one that shuts down", async () => {
    const [first, second] = await openTwo();
    const [before, after] = [heldRuns(first), heldRuns(second)];
    await first.slots.acquire("provider", 1);
    first.queue.enqueue("conversation", "a");
    await expect.poll(() => before.length).toBe(1);
    await second.queue.recover();
    const waiting = second.slots.acquire("provider", 1);
    await first.close();
    await waiting;
    await expect.poll(() => after.map(({ id }) => id)).toEqual(["a"]);
  });
});
