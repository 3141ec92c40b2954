import { expect, test } from "vitest";
import { EVENT_VERSION, upgrade } from "../../src/core/conversation/versions.ts";
import { startChat } from "../support/chat.ts";

test("what was stored passes through every later upgrade, in order", () => {
  const upgrades = [({ text }) => ({ content: text }), ({ content }) => ({ parts: [content] })];
  const stored = [
    { text: "Hi" },
    { version: 1, text: "Hi" },
    { version: 2, content: "Hi" },
    { version: 3, parts: ["Hi"] },
  ];
  for (const each of stored) expect(upgrade(each, upgrades)).toEqual({ parts: ["Hi"] });
});

/** A conversation that has had an answer, and a way to give what it stored another version. */
async function startAnswered() {
  const { app, chat } = await startChat(() => "Hello");
  await chat.send("Hi");
  await chat.becomes("idle");
  const { store } = app.wired().platform;
  async function setVersion(table: string, column: string, version?: number) {
    for (const { stored } of await store.db.selectFrom(table).select(`${column} as stored`).execute()) {
      const changed = JSON.stringify({ ...JSON.parse(stored), version });
      await store.write((tx) => tx.updateTable(table).set(column, changed).where(column, "=", stored).execute());
    }
    await app.restart();
  }
  return { app, chat, setVersion };
}

test("a control with no version is read as the first, and is written back with one", async () => {
  const { app, chat, setVersion } = await startAnswered();
  await setVersion("conversations", "control", undefined);
  await chat.send("Again");
  await chat.becomes("idle");
  expect((await chat.state()).entries.map(({ kind }) => kind)).toEqual(["message", "reply", "message", "reply"]);
  const [{ control }] = await app.wired().platform.store.db.selectFrom("conversations").select("control").execute();
  expect(JSON.parse(control).version).toBeGreaterThanOrEqual(1);
});

test("a control of a newer version is refused, and not advanced", async () => {
  const { app, chat, setVersion } = await startAnswered();
  await setVersion("conversations", "control", 99);
  expect((await app.refusal("send_message", { id: chat.id, content: "More" })).message).toMatch(/newer Whetstone/);
});

test("events of a newer version are refused", async () => {
  const { app, chat, setVersion } = await startAnswered();
  await setVersion("conversation_events", "event", EVENT_VERSION + 1);
  await expect(app.open("export_conversation", { id: chat.id })).rejects.toThrow(/newer Whetstone/);
});
