// @module-tag slow
import { describe, expect, test } from "vitest";
import { activityOf } from "../../src/core/conversation/activity.ts";
import { estimateTokens } from "../../src/models/index.ts";
import { startApp } from "../support/app.ts";
import {
  calling,
  expectValidHistory,
  newChat,
  operation,
  resultsOf,
  spawning,
  startChat,
  subagentOf,
} from "../support/chat.ts";
import { answerRightly, makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { makeItems, makeTask } from "../support/workspace.ts";

const isSummarising = (request) => request.body.tool_choice === "none";
const overflow = (request) => void request.fail(400, { message: "Too long", code: "context_length_exceeded" });
const padding = (words: number) => "padding ".repeat(words);

/** Makes the provider refuse the next request as too large, and returns the one that follows the summary. */
async function compactAt(model, request, summary: string | object) {
  overflow(request);
  const summarising = await model.nextRequest();
  expect(isSummarising(summarising)).toBe(true);
  summarising.reply(summary);
  return model.nextRequest();
}

describe("the context window", () => {
  test("the gauge errs high, and is right after a restart", async () => {
    const { app, model, chat } = await startChat(
      () => ({ text: "Hi", usage: { prompt_tokens: 5000, completion_tokens: 1 } }),
      { window: 50_000 },
    );
    expect((await chat.summary()).context_usage).toEqual({
      context_tokens: 0,
      context_limit: null,
      context_percent: 0,
      compacted: false,
    });
    await chat.send("Hello");
    const { context_usage } = await chat.becomes("idle");
    expect(context_usage).toMatchObject({ context_limit: 50_000, context_percent: 10 });
    expect(context_usage.context_tokens).toBeGreaterThanOrEqual(5001);
    await app.restart();
    expect((await chat.summary()).context_usage).toEqual(context_usage);
    expect(model.requests).toHaveLength(1);
  });

  test("older rounds are summarised before it fills, recent ones stay whole, and the transcript keeps all", {
    tags: "smoke",
  }, async () => {
    let rounds = 0;
    const { model, chat } = await startChat(
      (request) => {
        if (isSummarising(request)) return "A summary of the rounds so far";
        if (request.userTexts[0].includes("<recap>")) return undefined;
        return calling("read_playbook", { name: `round-${++rounds}` }, { text: padding(400), reasoning: "Thinking" });
      },
      { window: 20_000 },
    );
    await chat.send("Never use the model gpt-2");
    const after = await model.nextRequest();
    const [before, summarising] = model.requests.slice(-3);

    expect(after.userTexts[0]).toMatch(/Never use the model gpt-2[\s\S]*A summary of the rounds so far/);
    expect(after.body.messages.at(-2).tool_calls[0].function.arguments).toContain(`round-${rounds}`);
    expect(after.toolResults.length).toBeGreaterThan(1);
    expect(after.toolResults.length).toBeLessThan(rounds / 2);
    expect(JSON.stringify(before.body)).toContain("Thinking");
    expect(JSON.stringify(after.body)).not.toContain("Thinking");
    expect(before.body.messages.slice(0, 4)).toEqual(summarising.body.messages.slice(0, 4));
    for (const request of model.requests) {
      expectValidHistory(request);
      expect(request.conversationId).toBe(chat.id);
      expect(JSON.stringify(request.body).length / 4).toBeLessThan(20_000);
    }

    const state = await chat.state();
    expect(activityOf(state)).toEqual({ kind: "summarising" });
    expect(state.entries.filter(({ kind }) => kind === "reply")).toHaveLength(rounds);
    after.reply("Done");
    expect((await chat.becomes("idle")).context_usage.compacted).toBe(true);
  });

  test("a useless summary loses neither the instructions, nor any job or child with its status", async () => {
    const { app, model, chat } = await startChat((request) => {
      if (request.model === "task") return answerRightly(request);
      return subagentOf(request) === "Slow" ? new Promise(() => {}) : subagentOf(request) && "Reported";
    });
    const { ids } = await makeEval(app, { items: 20 });
    await chat.auto(true, { usd: 2 });
    await chat.send("Keep the prompt under 50 words");
    const runs = ["train", "val"].map((split) => ({ name: "run_eval", arguments: { ...ids, split } }));
    (await model.nextRequest()).reply({ calls: [...runs, ...spawning(["Quick", "Slow"]).calls] });
    const started = await model.nextRequest();
    const [train, val, quick, slow] = resultsOf(started);
    await app.call("wait_for_jobs", { ids: [train.job_id, val.job_id] });
    await (await chat.child("Quick")).becomes("completed");

    const [recap] = (await compactAt(model, started, "Some things happened.")).userTexts;
    expect(recap).toContain("Keep the prompt under 50 words");
    for (const { job_id } of [train, val]) expect(recap).toMatch(new RegExp(`${job_id}.*succeeded`));
    expect(recap).toMatch(new RegExp(`${quick.subagent_id}.*completed\\s+- ${slow.subagent_id}.*running`));
    expect(recap).toMatch(/Budget: \$1\.\d\d left/);
  });

  test("an aside that was dealt with never returns as new input", async () => {
    const { model, chat } = await startChat();
    await chat.auto();
    await chat.send("Work");
    let request = await model.nextRequest();
    await chat.send("What time is it?");
    for (const summary of ["First summary", "Second summary"]) {
      for (const name of ["one", "two"]) {
        request.reply(calling("read_playbook", { name: summary + name }, { text: "Noon." }));
        request = await model.nextRequest();
      }
      request = await compactAt(model, request, summary);
    }
    const [recap, ...rest] = request.userTexts;
    expect(recap).toMatch(/answered these already[\s\S]*<user_message>\sWhat time is it\?\s<\/user_message>/);
    expect(recap.split("What time is it?")).toHaveLength(2);
    expect(rest).toEqual([]);
  });

  test("where the model writes no summary, the one before is kept and the model is told", async () => {
    const { model, chat } = await startChat();
    await chat.send("Work");
    let request = await model.nextRequest();
    for (const summary of ["Val is at 81%", calling("get_overview"), { reasoning: "Hmm", finish: "length" }]) {
      request.reply(calling("get_overview"));
      request = await compactAt(model, await model.nextRequest(), summary);
    }
    expect(request.userTexts[0]).toMatch(/Your own summary\s+Val is at 81%\s+You wrote no summary[^\n]*\s+# When/);
  });

  test("a refusal corrects a window that nobody lists, so the gauge errs high and the next summary is in time", async () => {
    let rounds = 0;
    const isRefused = ({ body }) => JSON.stringify(body).length / 4 > 20_000;
    const { model, chat } = await startChat(
      (request) => {
        if (isRefused(request)) return overflow(request);
        if (isSummarising(request)) return "A summary";
        return ++rounds > 16 ? "Done" : calling("read_playbook", { name: `round-${rounds}` }, { text: padding(800) });
      },
      { window: null },
    );
    await chat.send("Work");
    const { context_usage } = await chat.becomes({ state: "idle", can_retry: false });
    expect(context_usage.context_limit).toBeLessThan(24_000);
    expect(model.requests.filter(isSummarising).length).toBeGreaterThan(1);
    expect(model.requests.filter(isRefused)).toHaveLength(1);
  });

  test("a first request that is refused as too long fails with the provider's words", async () => {
    const { chat } = await startChat((request) => void request.fail(400, "The maximum context length is 8192 tokens"));
    await chat.send("Hello");
    await chat.becomes({ state: "idle", can_retry: true });
    expect((await chat.state()).entries.at(-1).message).toMatch(/don't fit.*maximum context length is 8192/);
  });

  async function withHistory() {
    const { model, chat } = await startChat(() => padding(200));
    for (const text of ["One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight"]) {
      await chat.send(text);
      await chat.becomes("idle");
    }
    const failure = async () => {
      await chat.becomes({ state: "idle", can_retry: true });
      return (await chat.state()).entries.at(-1).message;
    };
    return { model, chat, failure };
  }

  test("two compactions that free nothing give a clear error, and no loop", async () => {
    const { model, chat, failure } = await withHistory();
    model.script = (request) => (isSummarising(request) ? "A summary" : overflow(request));
    await chat.send("Nine");
    expect(await failure()).toMatch(
      /doesn't fit the model's context window, even after summarising it twice.*Too long/,
    );
    expect(model.requests.slice(8).map(isSummarising)).toEqual([false, true, false, true, false]);
  });

  test("a summarising request that overflows is tried with less, and if that fails the history stays", async () => {
    const { model, chat, failure } = await withHistory();
    model.script = overflow;
    await chat.send("Nine");
    expect(await failure()).toMatch(/could not be summarised.*Too long/);
    const sizes = model.requests.filter(isSummarising).map(({ body }) => JSON.stringify(body).length);
    expect(sizes).toHaveLength(3);
    expect(sizes).toEqual([...new Set(sizes)].sort((a, b) => b - a));

    model.script = undefined;
    await chat.retry();
    expect((await model.nextRequest()).userTexts).toHaveLength(9);
  });

  test("a message that alone is larger than the window is refused with no request, and the next goes on", async () => {
    const { model, chat } = await startChat((request) => (isSummarising(request) ? "A summary" : "Hi"), {
      window: 16_000,
    });
    await chat.send("Hello");
    await chat.becomes("idle");
    await chat.send(`A short note. ${padding(12_000)}`);
    await chat.becomes({ state: "idle", can_retry: true });
    expect((await chat.state()).entries.at(-1).message).toMatch(/don't fit.*attach long text as a file/);
    expect(model.requests).toHaveLength(1);

    await chat.send("Never mind");
    await chat.becomes({ state: "idle", can_retry: false });
    const recap = /<user_message>\sHello.*<user_message answered="no">\sA short note.*… \(\d+ more characters\)/s;
    expect(model.requests.at(-1).userTexts).toEqual([expect.stringMatching(recap), "Never mind"]);
  });

  test("the results of one reply share their room, so the model reads the first whole and hears of all", async () => {
    const { app, model, chat } = await startChat(undefined, { window: 32_000 });
    const [item] = await makeItems(app, await makeTask(app), [{ input: padding(1300), split: "train" }]);
    await chat.send("Read");
    (await model.nextRequest()).reply({ calls: Array(10).fill(operation("get_item", { id: item.id }).calls[0]) });
    const results = resultsOf(await model.nextRequest());
    expect(results.map(({ clipped }) => clipped !== undefined)).toEqual([false, ...Array(9).fill(true)]);
    expect(results.at(-1).clipped).toContain("fewer calls in one reply");
  });

  test.each(["请问我的订单什么时候发货", "0123456789", "🙂"])("a result is clipped by its tokens: %s", async (text) => {
    const { app, model, chat } = await startChat(undefined, { window: 16_000 });
    const [item] = await makeItems(app, await makeTask(app), [{ input: text.repeat(3000), split: "train" }]);
    await chat.send("Read");
    (await model.nextRequest()).reply(operation("get_item", { id: item.id }));
    const [result] = (await model.nextRequest()).toolResults;
    expect(estimateTokens(result)).toBeGreaterThan(16_000 / 16);
    expect(estimateTokens(result)).toBeLessThan(16_000 / 8);
    expect(result).not.toMatch(/\ufffd|\\ud83d/);
  });

  test("a round that is too large to summarise whole is abridged for the summary, and not left out", async () => {
    const { model, chat } = await startChat(undefined, { window: 16_000 });
    await chat.send("Work");
    (await model.nextRequest()).reply(operation("create_project", { name: "Made once" }, { text: padding(8000) }));
    const summarising = await model.nextRequest();
    expect(isSummarising(summarising)).toBe(true);
    expect(summarising.userTexts.join()).toMatch(/too large to show whole.*create_project.*Made once.*project_/s);
  });

  test("when one round overfills it, that round stays whole and all before it is summarised", async () => {
    const { model, chat } = await startChat(undefined, { window: 20_000 });
    await chat.send("Work");
    for (const [name, words] of Object.entries({ First: 1500, Second: 1000, Third: 2400 })) {
      (await model.nextRequest()).reply(
        calling("get_overview", {}, { text: `${name} ${padding(words)}`, usage: null }),
      );
    }
    const summarising = await model.nextRequest();
    expect(JSON.stringify(summarising.body.messages)).toMatch(/First padding.*Second padding/);
    summarising.reply("A summary");
    expect((await model.nextRequest()).body.messages[2].content).toMatch(/^Third/);
  });

  test("a history several times the window, as after a change of model, takes one summary", async () => {
    const { app, model, chat } = await startChat((request) => (isSummarising(request) ? "A summary" : padding(2500)));
    for (let turns = 0; turns < 8; turns++) await chat.send("More").then(() => chat.becomes("idle"));
    await app.call("save_model_override", { model: "custom/assistant", context_window: 20_000 });
    await chat.send("More");
    expect(await chat.becomes("idle")).toMatchObject({ can_retry: false });
    expect(model.requests.filter(isSummarising)).toHaveLength(1);
  });

  test("a window that the provider said was too small is tried again once the user has raised it", async () => {
    const { model, chat } = await startChat((request) =>
      request.fail(400, { message: "Too long", type: "exceed_context_size_error", n_ctx: 4096 }),
    );
    await chat.send("Hello");
    await chat.becomes({ state: "idle", can_retry: true });
    expect((await chat.state()).entries.at(-1).message).toMatch(/window of 4,096 tokens/);
    model.script = () => "Hi";
    await chat.retry();
    await chat.becomes({ state: "idle", can_retry: false });
  });

  test("reasoning is replayed to its own model, and to no other", async () => {
    const model = await startModel(() => ({ text: "Hi", reasoning: "A private thought" }));
    const app = await startApp();
    await app.call("save_provider", { name: "custom", base_url: model.url });
    const chat = await newChat(app);
    for (const assistant_model of ["custom/one", "custom/one", "custom/two"]) {
      await app.call("update_settings", { assistant_model });
      await chat.send("Hello");
      await chat.becomes("idle");
    }
    expect(model.requests.map(({ body }) => JSON.stringify(body).includes("A private thought"))).toEqual([
      false,
      true,
      false,
    ]);
  });
});
