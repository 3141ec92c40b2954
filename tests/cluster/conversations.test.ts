import { describe, expect, onTestFinished, test } from "vitest";
import { addDelta, emptyDraft } from "../../src/core/conversation/draft.ts";
import { calling, chatOf, lastResult, newChat, setPrices, spawning, subagentOf } from "../support/chat.ts";
import { answerRightly, makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { numberedItems } from "../support/workspace.ts";
import { deploy, expectNoErrors, initdb, ownPostgres } from "./support.ts";

/** What a reader on this server has been streamed of the latest reply, and whether its stream has ended. */
async function reader(server, id: string) {
  const left = new AbortController();
  onTestFinished(() => left.abort());
  const seen = { draft: emptyDraft(0), ended: false };
  const events = await server.events("watch_conversation", { id }, { signal: left.signal });
  async function read() {
    for await (const { event, data } of events) {
      if (event === "delta")
        seen.draft = addDelta(seen.draft.attempt === data.attempt ? seen.draft : emptyDraft(data.attempt), data);
    }
    seen.ended = true;
  }
  read().catch(() => {});
  return { shows: (text: string) => expect.poll(() => seen.draft.text).toBe(text), ended: () => seen.ended };
}

describe.runIf(initdb)("a conversation on a worker", () => {
  const postgres = ownPostgres();

  test("is streamed, steered, approved and stopped through any server", async () => {
    const model = await startModel((request) => (request.model === "task" ? answerRightly(request) : undefined));
    const site = await deploy(postgres, model);
    const [first, worker] = await Promise.all([site.server(), site.worker()]);
    await setPrices(first);
    const { ids } = await makeEval(first, { items: numberedItems(4, () => ({ split: "val" })) });
    const here = await newChat(first);
    const early = await reader(first, here.id);
    await here.send("Evaluate the baseline.");
    let request = await model.nextRequest();
    request.stream("I will ");
    await early.shows("I will ");

    // This server was not running when the reply began.
    const second = await site.server();
    const there = chatOf(second, here.id);
    const late = await reader(second, here.id);
    await late.shows("I will ");
    request.stream("run it.");
    await Promise.all([early.shows("I will run it."), late.shows("I will run it.")]);

    await there.send("Then try a rewrite.");
    request.reply(calling("run_eval", ids));
    await there.approve();
    request = await model.nextRequest();
    expect(lastResult(request).job_id).toBeDefined();
    expect(request.userTexts.filter((text) => text.includes("Then try a rewrite."))).toHaveLength(1);

    request.reply(spawning(["short"]));
    await here.consent();
    const open = [await model.nextRequest(), await model.nextRequest()];
    const child = await there.child("short");
    const ofChild = await reader(first, child.id);
    open.find(subagentOf).stream("Half a thought");
    await Promise.all([ofChild.shows("Half a thought"), (await reader(second, child.id)).shows("Half a thought")]);

    await there.stop();
    expect(await Promise.all(open.map(({ abandoned }) => abandoned))).toEqual([true, true]);
    await here.becomes({ state: "idle", live_subagents: 0 });
    expect((await child.state()).entries.slice(-2)).toMatchObject([
      { finish: "cut", text: "Half a thought" },
      { status: "stopped" },
    ]);
    expectNoErrors(first.process(), second.process(), worker);
  });

  test("moves to another at SIGTERM and at kill -9, and only the second makes readers start again", async () => {
    const model = await startModel();
    const site = await deploy(postgres, model);
    const [server, stopped] = await Promise.all([site.server(), site.worker()]);
    const chat = await newChat(server);
    const stream = await reader(server, chat.id);
    await chat.send("Hello");
    (await model.nextRequest()).stream("First try");
    await stream.shows("First try");

    expect((await stopped.kill("SIGTERM")).code).toBe(0);
    const killed = await site.worker();
    (await model.nextRequest()).stream("Second");
    await stream.shows("Second");
    const last = await site.worker();
    expect(stream.ended()).toBe(false);

    // It may have died between a commit and the news of it.
    await killed.kill();
    await expect.poll(stream.ended).toBe(true);
    (await model.nextRequest()).reply("Third");
    await chat.becomes("idle");
    expect((await chat.state()).entries).toMatchObject([{ message: { content: "Hello" } }, { text: "Third" }]);
    const recoveries = (await chat.events()).filter(({ type }) => type === "run_recovered");
    expect(recoveries).toMatchObject([{ crashed: false }, { crashed: true }]);
    expectNoErrors(server.process(), stopped, last);
  });
});
