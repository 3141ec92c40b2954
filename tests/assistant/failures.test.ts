// @module-tag slow
import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import {
  backoffOf,
  calling,
  lastResult,
  newChat,
  operation,
  resultsOf,
  spawning,
  startChat,
  subagentOf,
} from "../support/chat.ts";
import { fakeClock } from "../support/clock.ts";
import { onPostgres } from "../support/database.ts";
import { makeEval } from "../support/evals.ts";

const repliesOf = async (chat) => (await chat.state()).entries.filter(({ kind }) => kind === "reply");
const failureOf = async (chat) => {
  await chat.becomes({ state: "idle", can_retry: true });
  return (await chat.state()).entries.at(-1);
};

describe("retries", () => {
  test("the waits follow the list, each request names its conversation, and the last error is the provider's", async () => {
    const clock = fakeClock();
    const { model, chat } = await startChat((request) => void request.fail(503, "We are overloaded"), { clock });
    await chat.auto();
    await chat.send("Start");
    for (const [index, seconds] of [1, 2, 5, 10, 20, 30, 60, 60, 60, 60].entries()) {
      const retry = await backoffOf(chat, clock, index + 2);
      expect(retry).toMatchObject({ of: 11, error: expect.stringContaining("We are overloaded") });
      expect(Math.abs(retry.at - clock.now() - seconds * 1000)).toBeLessThanOrEqual(seconds * 150);
      clock.advance(retry.at - clock.now());
    }
    expect((await failureOf(chat)).message).toContain("We are overloaded");
    expect(model.requests.map((request) => request.conversationId)).toEqual(Array(11).fill(chat.id));

    model.script = () => "Back again";
    await chat.retry();
    await chat.becomes({ state: "idle", can_retry: false, auto: true });
    expect(await repliesOf(chat)).toMatchObject([{ text: "Back again" }]);
  });

  test("a wait of hours is not sat out, and the error says how long it is", async () => {
    const { chat, model } = await startChat(
      (request) => void request.fail(429, "Slow down", { "retry-after": "7200" }),
    );
    await chat.send("Start");
    expect((await failureOf(chat)).message).toContain("asks to wait 2 h 0 min: Slow down");
    expect(model.requests).toHaveLength(1);
  });

  test("a longer Retry-After is honoured", async () => {
    const clock = fakeClock();
    const { chat } = await startChat((request) => void request.fail(429, "Slow down", { "retry-after": "45" }), {
      clock,
    });
    await chat.send("Start");
    expect((await backoffOf(chat, clock)).at - clock.now()).toBe(45_000);
  });

  test.each([
    ["breaks", (request) => request.drop()],
    ["ends with no finish reason", (request) => request.cut()],
    [
      "carries an error",
      (request) => [request.sendChunk({ error: { message: "Overloaded", code: 529 } }), request.cut()],
    ],
  ])("a stream that %s after some text repeats that round alone", async (_, spoil) => {
    const clock = fakeClock();
    const { app, model, chat } = await startChat(undefined, { clock });
    await chat.send("Start");
    (await model.nextRequest()).reply(operation("create_project", { name: "Once" }));
    const spoilt = await model.nextRequest();
    await chat.streamed(spoilt, "Half of");
    spoil(spoilt);
    await backoffOf(chat, clock);
    clock.advance(2000);
    const again = await model.nextRequest();
    expect(again.body).toEqual(spoilt.body);
    again.reply("All of it");
    const { spent } = await chat.becomes("idle");
    expect((await repliesOf(chat)).map(({ text }) => text)).toEqual(["", "All of it"]);
    expect((await app.call("list_projects")).items).toHaveLength(1);
    expect(spent.unconfirmed_tokens).toBeGreaterThan(0);
  });

  test("a model that returns nothing gives an error that names the finish reason", async () => {
    const { chat } = await startChat(() => ({ reasoning: "Hmm", finish: "length" }));
    await chat.send("Start");
    expect((await failureOf(chat)).message).toContain("finish reason: length");
    expect(await repliesOf(chat)).toEqual([]);
    expect((await chat.summary()).spent.tokens).toBeGreaterThan(0);
  });

  test("a reply that is cut off at the output limit doesn't pass for the end of unattended work", async () => {
    const { model, chat } = await startChat(() => ({ text: "Next I will", finish: "length" }));
    await chat.send("By hand");
    expect(await chat.becomes("idle")).toMatchObject({ can_retry: false });
    await chat.auto();
    await chat.send("Keep going");
    await chat.becomes({ state: "idle", auto: true, can_retry: true });

    model.script = undefined;
    await chat.retry();
    const retried = await model.nextRequest();
    expect(retried.body.messages.at(-2).content).toBe("Next I will");
    expect(retried.lastText).toContain("cut off at the output limit");
    model.script = (request) => (subagentOf(request) ? { text: "I found", finish: "length" } : "Noted");
    retried.reply(spawning(["A"]));
    await expect
      .poll(() => chat.delivered("report"))
      .toMatchObject([{ subagent: { status: "failed" }, content: expect.stringMatching(/cut off.*I found/s) }]);
  });

  test("with no model, or one with too small a window, the turn fails and says what to do", async () => {
    const chat = await newChat(await startApp());
    await chat.send("Hello");
    expect((await failureOf(chat)).message).toMatch(/no model yet/);

    const small = await startChat(undefined, { window: 4096 });
    await small.chat.send("Hello");
    expect((await failureOf(small.chat)).message).toMatch(/4,096 tokens.*needs 16,000.*OLLAMA_CONTEXT_LENGTH/);
    expect(small.model.requests).toEqual([]);
  });
});

describe("Stop", () => {
  test("aborts the request in flight, and keeps what was said as a partial message", async () => {
    const { model, chat } = await startChat();
    await chat.send("Start");
    const request = await model.nextRequest();
    await chat.streamed(request, "So far so");
    expect(await chat.stop()).toMatchObject({ state: "idle" });
    expect(await request.abandoned).toBe(true);
    expect(await repliesOf(chat)).toMatchObject([{ text: "So far so", finish: "cut" }]);
    await expect.poll(async () => (await chat.summary()).spent.unconfirmed_usd).toBeGreaterThan(0);
  });

  test("during a backoff ends it, and turns auto mode off", async () => {
    const clock = fakeClock();
    const { model, chat } = await startChat((request) => void request.fail(500), { clock });
    await chat.auto();
    await chat.send("Start");
    await backoffOf(chat, clock);
    expect(await chat.stop()).toMatchObject({ state: "idle", auto: false });
    clock.advance(60_000);
    model.script = undefined;
    await chat.send("Now by hand");
    expect((await model.nextRequest()).number).toBe(2);
  });

  test("after one of two tools leaves one real result and one cancelled", async () => {
    const { app, model, chat } = await startChat();
    const { config } = await makeEval(app);
    await chat.auto();
    await chat.send("Start");
    const trial = operation("try_run_config", { id: config.id, input: { text: "Hi" } });
    (await model.nextRequest()).reply({ calls: [{ name: "get_overview" }, ...trial.calls] });
    const held = await model.nextRequest();
    await chat.stop();
    expect(await held.abandoned).toBe(true);
    await chat.send("Go on");
    expect(resultsOf(await model.nextRequest())).toMatchObject([{ task_count: 1 }, { status: "cancelled" }]);
  });

  test.each([
    [false, "succeeded"],
    [true, "paused"],
  ])("with pause_jobs %s leaves the job %s, and its news wakes nobody", async (pause_jobs, status) => {
    const { app, model, chat } = await startChat();
    const suite = await makeEval(app, { items: [{ input: { text: "Q" }, expected: "A", split: "val" }] });
    await chat.auto();
    await chat.send("Start");
    model.script = (request) =>
      request.model === "task"
        ? undefined
        : request.toolResults.length === 0
          ? calling("run_eval", suite.ids)
          : calling("wait_for_jobs", { ids: [lastResult(request).job_id] });
    const held = await model.nextRequest();
    await chat.becomes("waiting");
    await chat.stop({ pause_jobs });
    if (!pause_jobs) held.reply("A");
    await chat.becomes({ state: "idle", queued_messages: 1 });
    expect((await app.call("list_jobs")).items).toMatchObject([{ status }]);
    expect(model.requests).toHaveLength(3);
  });

  test.runIf(onPostgres)("pauses a job that starts while it waits for its conversation", async () => {
    const { app, chat } = await startChat();
    const { ids } = await makeEval(app);
    const { budget } = await chat.auto();
    const { jobs } = app.wired();
    const { pauseOfConversations } = jobs;
    jobs.pauseOfConversations = async (...args) => {
      jobs.pauseOfConversations = pauseOfConversations;
      await pauseOfConversations(...args);
      await app.asAgent("run_eval", ids, { conversation_id: chat.id, grant_id: budget.id });
    };
    await chat.stop({ pause_jobs: true });
    expect((await app.call("list_jobs")).items).toMatchObject([{ status: "paused" }]);
  });
});

describe("guards", () => {
  test.each([1, 4])("a model that repeats %i calls five times is told once, and then the run rests", async (count) => {
    const calls = ["list_tasks", "list_jobs", "list_projects", "list_uploads"].flatMap((name) => operation(name).calls);
    const { model, chat } = await startChat(() => ({ calls: calls.slice(0, count) }));
    await chat.auto();
    await chat.send("Start");
    expect(await failureOf(chat)).toMatchObject({ failure: "loop" });
    expect(model.requests).toHaveLength(6);
    expect(model.requests.map(({ lastText }) => lastText.includes("same call")).indexOf(true)).toBe(5);
    expect((await chat.summary()).auto).toBe(true);
  });

  test("a model that heeds that warning may make the call again later", async () => {
    const { chat } = await startChat(({ number }) => {
      if (number <= 5 || number === 16) return calling("describe_operation");
      return number < 16 ? operation("create_project", { name: `P${number}` }) : "Done";
    });
    await chat.send("Start");
    expect(await chat.becomes("idle")).toMatchObject({ can_retry: false });
  });

  test("the round limit rests the run, and Retry gives it as many again", async () => {
    const { app, model, chat } = await startChat(({ number }) => operation("create_project", { name: `P${number}` }));
    await app.call("update_settings", { max_rounds: 3 });
    await chat.send("Start");
    expect(await failureOf(chat)).toMatchObject({ failure: "round_limit" });
    await chat.retry();
    await failureOf(chat);
    expect(model.requests).toHaveLength(6);
  });

  test("a step that crashes every start is given up", async () => {
    const { app, model, chat } = await startChat();
    await chat.send("Start");
    for (let crashes = 0; crashes < 4; crashes++) {
      await model.nextRequest();
      await app.killAndRestart();
    }
    expect((await failureOf(chat)).message).toMatch(/stopped 4 times/);
    expect(model.requests).toHaveLength(4);
  });
});
