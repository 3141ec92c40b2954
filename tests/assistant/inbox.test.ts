// @module-tag slow
import { describe, expect, test } from "vitest";
import { calling, expectValidHistory, lastResult, newChat, startChat } from "../support/chat.ts";
import { makeEval } from "../support/evals.ts";

describe("messages mid-turn", () => {
  test("several are read in the very next request, in order, after the whole batch of tool results", {
    tags: "smoke",
  }, async () => {
    const { model, chat } = await startChat();
    await chat.send("Look around");
    const first = await model.nextRequest();
    await chat.send("One");
    await chat.send("Two");
    expect((await chat.summary()).queued_messages).toBe(2);
    first.reply({ calls: [{ name: "get_overview" }, { name: "describe_operation" }] });
    const { body, userTexts } = await model.nextRequest();
    expect(body.messages.map(({ role }) => role)).toEqual([
      "system",
      "user",
      "assistant",
      "tool",
      "tool",
      "user",
      "user",
    ]);
    expect(userTexts).toEqual(["Look around", "One", "Two"]);
  });

  test("one that lands just as the turn ends is answered by a new turn", async () => {
    const { model, chat } = await startChat();
    await chat.send("First");
    const request = await model.nextRequest();
    await chat.send("Second");
    request.reply("Done with the first");
    expect((await model.nextRequest()).lastText).toBe("Second");
  });

  test("each can be edited or discarded until it is delivered", async () => {
    const { app, model, chat } = await startChat();
    await chat.send("Start");
    const request = await model.nextRequest();
    const [typo, regret] = [await chat.send("Use tain"), await chat.send("Never mind")];
    await app.call("edit_message", { id: chat.id, message_id: typo, content: "Use train" });
    await app.call("discard_message", { id: chat.id, message_id: regret });
    request.reply("Started");
    expect((await model.nextRequest()).userTexts).toEqual(["Start", "Use train"]);
    expect((await app.refusal("edit_message", { id: chat.id, message_id: typo, content: "Late" })).status).toBe(409);
    expect((await app.refusal("discard_message", { id: chat.id, message_id: typo })).status).toBe(409);
    expect((await app.refusal("discard_message", { id: chat.id, message_id: "msg_none" })).status).toBe(404);
  });

  test("the same client_id twice makes one message", async () => {
    const { chat } = await startChat(() => "Hello");
    const ids = await Promise.all([1, 2].map(() => chat.send("Hi", { client_id: "a" })));
    await chat.becomes("idle");
    expect([...ids, await chat.send("Hi", { client_id: "a" })]).toEqual([ids[0], ids[0], ids[0]]);
    expect(await chat.delivered()).toHaveLength(1);
  });

  test("after a turn fails with messages queued, the next send delivers them first", async () => {
    const { model, chat } = await startChat();
    await chat.send("Start");
    const request = await model.nextRequest();
    await chat.send("Queued");
    request.fail(400, "No such parameter");
    await chat.becomes({ state: "idle", can_retry: true, queued_messages: 1 });
    await chat.send("Again");
    expect((await model.nextRequest()).userTexts).toEqual(["Start", "Queued", "Again"]);
  });

  test("two stay queued through Stop and a restart, nothing restarts, and sending delivers each once", async () => {
    const { app, model, chat } = await startChat();
    await chat.send("Start");
    await model.nextRequest();
    await chat.send("One");
    await chat.send("Two");
    await chat.stop();
    await app.restart();
    expect((await chat.state()).inbox.map(({ content }) => content)).toEqual(["One", "Two"]);
    expect((await chat.summary()).state).toBe("idle");
    await chat.send("Three");
    expect((await model.nextRequest()).userTexts).toEqual(["Start", "One", "Two", "Three"]);
    expect(model.requests).toHaveLength(2);
  });

  test("Send now ends the round in flight, keeps its words, and delivers the queue", async () => {
    const { model, chat } = await startChat();
    await chat.send("Start");
    const request = await model.nextRequest();
    await chat.interrupt();
    await chat.streamed(request, "I will begin by");
    await chat.send("Wait");
    await chat.interrupt();
    expect(await request.abandoned).toBe(true);
    const { body } = await model.nextRequest();
    expect(body.messages.slice(1).map(({ content }) => content)).toEqual(["Start", "I will begin by", "Wait"]);
  });

  test("one ends a wait, and the job goes on", async () => {
    const { app, model, chat } = await startChat((request) =>
      request.model === "task" ? new Promise(() => {}) : undefined,
    );
    const id = await (await makeEval(app)).start();
    await chat.send("Wait for it");
    (await model.nextRequest()).reply(calling("wait_for_jobs", { ids: [id] }));
    await chat.becomes("waiting");
    await chat.send("How far is it?");
    const request = await model.nextRequest();
    expect(lastResult(request)).toMatchObject({ timed_out: false, interrupted: expect.stringContaining("message") });
    expect(request.lastText).toBe("How far is it?");
    expect((await app.call("get_job", { id })).status).toBe("running");
  });

  test("in auto mode one is framed as an aside for the model alone, and the work goes on", async () => {
    const { model, chat } = await startChat();
    await chat.auto();
    await chat.send("Work");
    const request = await model.nextRequest();
    await chat.send("Which split is this?");
    request.reply(calling("get_overview"));
    const next = await model.nextRequest();
    expect(next.lastText).toMatch(
      /^<system-reminder>[\s\S]*Which split is this\?[\s\S]*carry on[\s\S]*<\/system-reminder>$/,
    );
    next.reply(calling("get_overview", {}, { text: "Val." }));
    await model.nextRequest();
    expect((await chat.delivered()).map(({ content }) => content)).toEqual(["Work", "Which split is this?"]);
  });

  test.each([
    ["carries on", calling("get_overview"), "running"],
    ["says that it is done", "That was all.", "idle"],
    ["has nothing to add", "", "idle"],
  ])("a model that only answers an aside is asked once to go back to work, and %s", async (_, reply, state) => {
    const { model, chat } = await startChat();
    await chat.auto();
    await chat.send("Work");
    const request = await model.nextRequest();
    await chat.send("Which split is this?");
    request.reply(calling("get_overview"));
    (await model.nextRequest()).reply("Val.");
    const reminded = await model.nextRequest();
    expect(reminded.lastText).toContain("carry on now");
    reminded.reply(reply);
    if (state === "running") (await model.nextRequest()).reply("Done");
    await chat.becomes({ state: "idle", can_retry: false });
    await chat.send("Thanks");
    const next = await model.nextRequest();
    expectValidHistory(next);
    expect(next.lastText).toBe("Thanks");
  });

  test("one whose request got no answer can be taken back, before or after it arrives", async () => {
    const { app, model, chat } = await startChat();
    const withdraw = async (client_id) => (await app.call("withdraw_message", { id: chat.id, client_id })).withdrawn;
    await chat.send("Start", { client_id: "read" });
    const request = await model.nextRequest();
    await chat.send("Queued", { client_id: "queued" });
    const answers = [];
    for (const id of ["read", "queued", "queued", "late"]) answers.push(await withdraw(id));
    expect(answers).toEqual([false, true, true, true]);
    await chat.send("Late", { client_id: "late" });
    const expired = { id: chat.id, content: "Expired", expires_at: (await app.call("get_assistant")).server_time - 1 };
    expect(await app.refusal("send_message", expired)).toMatchObject({ status: 410, code: "expired" });
    request.reply("Started");
    await chat.becomes("idle");
    expect(await chat.delivered()).toMatchObject([{ content: "Start" }]);
  });

  test.each(["was on", "comes on"])("an empty reply after an aside is dropped, when auto mode %s", async (when) => {
    const { model, chat } = await startChat();
    await chat.auto(when === "was on");
    await chat.send("Work");
    const request = await model.nextRequest();
    await chat.auto();
    await chat.send("An aside");
    request.reply(calling("get_overview"));
    (await model.nextRequest()).reply("");
    const nudged = await model.nextRequest();
    expect(nudged.lastText).toContain("carry on");
    expect(nudged.body.messages.filter(({ role }) => role === "assistant")).toHaveLength(1);
    nudged.reply("");
    await chat.becomes({ state: "idle", can_retry: true });
  });

  test("what the user is looking at reaches the model, and not the transcript", async () => {
    const { model, chat } = await startChat();
    await chat.send("Why is this low?", { looking_at: "The eval “Accuracy”" });
    expect((await model.nextRequest()).lastText).toMatch(/^Why is this low\?\s+<system-reminder>[^<]*Accuracy/);
    expect(await chat.delivered()).toMatchObject([{ content: "Why is this low?" }]);
  });

  test("text arrives as it was typed, and what can't be sent is refused with the reason", async () => {
    const { app, model, chat } = await startChat();
    const odd = "{{name}} $& \u0000 <b>&amp;</b> 😀";
    await chat.send(odd);
    expect((await model.nextRequest()).lastText).toBe(odd);
    const refusalOf = async (more) =>
      (await app.refusal("send_message", { id: chat.id, content: "Hi", ...more })).message;
    expect(await refusalOf({ content: " \n" })).toMatch(/empty/);
    expect(await refusalOf({ content: "x".repeat(100_001) })).toMatch(/at most 100000 characters/);
    expect(await refusalOf({ attachments: ["upload_none"] })).toMatch(/no upload/);
    for (let count = 0; count < 50; count++) await chat.send("More");
    expect(await refusalOf({})).toMatch(/50 messages are queued/);
  });
});

describe("history", () => {
  test("a long first message makes a title that ends with a word, unless its script has no spaces", async () => {
    const { app } = await startChat(() => "Hi");
    const titles = [];
    for (const content of ["evaluate ".repeat(10), `GPT ${"评估".repeat(40)}`]) {
      const chat = await newChat(app);
      await chat.send(content);
      titles.push((await chat.summary()).title);
    }
    expect(titles).toEqual([`${"evaluate ".repeat(6).trim()}…`, `GPT ${"评估".repeat(28)}…`]);
  });

  test("conversations are listed by their latest change, a page at a time, and can be renamed and deleted", async () => {
    let now = 0;
    const clock = { now: () => ++now, sleep: () => new Promise(() => {}) };
    const { app, model, chat } = await startChat(undefined, { clock });
    const [second, third] = [await newChat(app), await newChat(app)];
    await app.call("update_conversation", { id: chat.id, title: "Tickets" });
    const page = await app.call("list_conversations", { limit: 2 });
    expect(page.items).toMatchObject([{ title: "Tickets" }, { id: third.id, title: "New conversation" }]);
    expect(await app.call("list_conversations", { cursor: page.next_cursor })).toMatchObject({
      items: [{ id: second.id }],
      next_cursor: null,
    });

    await chat.send("Start");
    const request = await model.nextRequest();
    await app.call("delete_conversation", { id: chat.id });
    expect(await request.abandoned).toBe(true);
    expect((await app.refusal("get_conversation", { id: chat.id })).status).toBe(404);
  });

  test("those that need the user can be listed alone", async () => {
    const { app } = await startChat((request) => {
      if (request.userTexts[0] === "Asks") return calling("enable_auto_mode");
      return request.userTexts[0].startsWith("Fails") ? void request.fail(400, "Refused") : "Done";
    });
    for (const [text, auto] of [["Asks"], ["Fails alone", true], ['Fails by hand "auto":true'], ["Rests", true]]) {
      const chat = await newChat(app);
      if (auto) await chat.auto();
      await chat.send(text);
      await chat.becomes(text === "Asks" ? "awaiting_consent" : "idle");
    }
    const { items } = await app.call("list_conversations", { needs_user: true });
    expect(items.map(({ title }) => title).sort()).toEqual(["Asks", "Fails alone"]);
  });

  test("a repeated request with the client's id makes one conversation", async () => {
    const { app } = await startChat();
    await Promise.all([1, 2].map(() => app.call("create_conversation", { id: "conv_mine" })));
    expect(await app.call("get_conversation", { id: "conv_mine" })).toMatchObject({ seq: 1 });
  });
});
