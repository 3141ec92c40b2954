import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readEvents } from "../../src/core/client.ts";
import { calling, newChat, spawning, startChat, subagentOf } from "../support/chat.ts";
import { makeEval } from "../support/evals.ts";

/** Gathers a stream's messages in the background. */
async function listen(app, path: string, headers = {}) {
  const left = new AbortController();
  onTestFinished(() => left.abort());
  const messages = [];
  const response = await app.request(path, { headers, signal: left.signal });
  (async () => {
    for await (const message of readEvents(response)) messages.push(message);
  })().catch(() => {});
  const of = (name: string) => messages.filter(({ event }) => event === name).map(({ data }) => data);
  return { messages, of };
}

test("a late joiner gets the draft so far, and a reader resumes after its last event", async () => {
  const { app, model, chat } = await startChat();
  await chat.send("Start");
  const request = await model.nextRequest();
  await chat.streamed(request, "One, ");
  await chat.streamed(request, "two, ");

  const { of } = await listen(app, `/api/conversations/${chat.id}/events`, { "last-event-id": "2" });
  await expect.poll(() => of("caught_up")).toHaveLength(1);
  await chat.streamed(request, "three");
  await expect
    .poll(() => of("delta"))
    .toMatchObject([
      { attempt: 4, offset: 0, text: "One, two, " },
      { attempt: 4, offset: 10, text: "three" },
    ]);
  request.reply("");
  await expect.poll(() => of("conversation").at(-1).state).toBe("idle");
  expect(of("event").map(({ seq, type }) => [seq, type])).toEqual([
    [3, "messages_delivered"],
    [4, "round_started"],
    [5, "reply_received"],
  ]);
  const refused = await app.request(`/api/conversations/${chat.id}/events`, { headers: { "last-event-id": "x" } });
  expect(refused.status).toBe(400);
});

test("a tab's stream has every summary and job, and detail only for what it watches", async () => {
  const { app, model, chat } = await startChat((request) =>
    request.model === "task" || subagentOf(request) ? "Done" : undefined,
  );
  const other = await newChat(app);
  const { of } = await listen(app, `/api/events?watch=${other.id}:0&watch=conv_gone:0`);
  await expect.poll(() => of("conversation_deleted")).toEqual([{ id: "conv_gone" }]);

  const { ids } = await makeEval(app);
  await chat.auto();
  await chat.send("Work");
  (await model.nextRequest()).reply({ calls: [...spawning(["A"]).calls, ...calling("run_eval", ids).calls] });
  const latest = (wanted) => of("conversation").findLast(wanted);
  await expect
    .poll(() => latest(({ parent_id }) => parent_id === chat.id))
    .toMatchObject({ title: "A", state: "completed" });
  await expect.poll(() => of("job").at(-1)?.status).toBe("succeeded");
  await expect.poll(() => latest(({ id }) => id === chat.id).spent).toEqual((await chat.summary()).spent);
  expect(of("events").map(({ conversation_id }) => conversation_id)).toEqual([other.id]);

  await app.call("delete_conversation", { id: other.id });
  await expect.poll(() => of("conversation_deleted").at(-1)).toEqual({ id: other.id });
});

test("the debug log says when things start and end, by id and with no message text", async () => {
  const { app, model, chat } = await startChat((request) => (subagentOf(request) ? "A secret report" : undefined), {
    env: { WHETSTONE_CHAT_DEBUG_LOG: "1" },
  });
  expect((await app.call("get_assistant")).debug_log).toBe(true);
  await chat.auto();
  const message_id = await chat.send("A secret question");
  (await model.nextRequest()).reply(calling("get_overview"));
  (await model.nextRequest()).reply("A secret answer");
  await chat.becomes("idle");
  const text = () => readFileSync(join(app.dataDir, "chat-debug.jsonl"), "utf8");
  const lines = () =>
    text()
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  expect(lines()).toMatchObject([
    { event: "message_queued", conversation_id: chat.id, message_id },
    { event: "run_started" },
    { event: "messages_delivered", message_ids: [message_id] },
    { event: "round_started" },
    { event: "round_ended", outcome: "reply_received" },
    { event: "tools_started", calls: [{ name: "get_overview" }] },
    { event: "tools_ended" },
    { event: "round_started" },
    { event: "round_ended" },
    { event: "run_ended" },
  ]);

  await chat.send("A secret order");
  (await model.nextRequest()).reply(spawning(["A"]));
  await expect
    .poll(() => lines().find(({ event }) => event === "subagent_ended"))
    .toMatchObject({ parent_id: chat.id, status: "completed" });
  expect(text()).not.toMatch(/secret|angle/);
});
