import { describe, expect, test } from "vitest";
import {
  calling,
  chatOf,
  lastResult,
  newChat,
  operation,
  resultsOf,
  spawning,
  startChat,
  subagentOf,
} from "../support/chat.ts";
import { fakeClock } from "../support/clock.ts";
import { makeEval } from "../support/evals.ts";
import { reportsIn, startFamily } from "./family.ts";

const MINUTE = 60_000;

describe("consent", () => {
  test("the first spawn by hand asks once for the batch, leaves auto mode off, and later ones don't ask", async () => {
    const { model, chat } = await startChat((request) => (subagentOf(request) ? new Promise(() => {}) : undefined));
    await chat.send("Try two");
    (await model.nextRequest()).reply(spawning(["A", "B"]));
    expect(await chat.consent(false)).toMatchObject({
      kind: "subagents",
      children: [{ name: "A", prompt: "Rewrite the prompt. Your angle: A." }, { name: "B" }],
    });
    const declined = await model.nextRequest();
    expect(resultsOf(declined)).toMatchObject([{ status: "declined" }, { status: "declined" }]);
    expect(await chat.children()).toEqual([]);

    declined.reply(spawning(["A", "B"]));
    await chat.consent(true, { usd: 1 });
    (await model.nextRequest()).reply(spawning(["C"]));
    await model.nextRequest();
    expect(await chat.summary()).toMatchObject({
      auto: false,
      live_subagents: 3,
      budget: { usd: 1, spent: { tokens: 0 } },
    });
  });

  test("a report waits while an approval is open", async () => {
    const { app, chat, next, parent, parentRequests } = await startFamily(["A"]);
    const { ids } = await makeEval(app);
    await chat.auto(false);
    parent.reply(calling("run_eval", ids));
    await chat.becomes("awaiting_approval");
    (await next("A")).reply("Done");
    await chat.becomes({ state: "awaiting_approval", queued_messages: 1 });
    await chat.approve(false);
    expect(reportsIn(await next())).toHaveLength(1);
    expect(parentRequests()).toHaveLength(3);
  });
});

describe("limits", () => {
  test("a child can't spawn or step outside its tool set, and no parent can touch another's child", async () => {
    const reply = calling("spawn_subagent", { name: "A", agent_type: "analyst", prompt: "Your angle: A." });
    const { app, next, ids } = await startFamily([], { reply });
    const child = await next("A");
    expect(child.body.tools.map((tool) => tool.function.name).join()).not.toMatch(/subagent|auto_mode|run_eval/);
    const tries = [spawning(["B"]), calling("enable_auto_mode"), operation("create_project", { name: "P" })];
    child.reply({ calls: tries.flatMap(({ calls }) => calls) });
    expect(resultsOf(await next("A")).map(({ message }) => message)).toEqual([
      expect.stringContaining("can't use spawn_subagent"),
      expect.stringContaining("can't use enable_auto_mode"),
      expect.stringContaining("analyst can't use create_project"),
    ]);

    await (await newChat(app)).send("Meddle");
    const [subagent_id] = ids;
    (await next()).reply({
      calls: [
        ...["stop_subagent", "get_subagent_status", "read_subagent_transcript"].map((name) => ({
          name,
          arguments: { subagent_id },
        })),
        { name: "message_subagent", arguments: { subagent_id, content: "Hi" } },
        { name: "wait_for_subagents", arguments: { subagent_ids: ids } },
      ],
    });
    expect(resultsOf(await next()).map(({ message }) => message)).toEqual(
      Array(5).fill(expect.stringContaining("You have no sub-agent")),
    );
  });

  test("one child too many gets a clear result, and too many rounds end in a timeout", async () => {
    const { chat, next, parent } = await startFamily(["A", "B"], {
      settings: { max_subagents: 1, subagent_max_rounds: 2 },
    });
    expect(lastResult(parent).message).toMatch(/the limit/);
    for (const text of ["First", "Second"]) (await next("A")).reply(calling("get_overview", {}, { text }));
    await (await chat.child("A")).becomes("timeout");
    expect((await chat.state()).inbox).toMatchObject([
      { content: expect.stringMatching(/limit of 2 rounds[\s\S]*Second/) },
    ]);
  });

  test("time parked on a job doesn't count", async () => {
    const clock = fakeClock();
    const { app, chat, next } = await startFamily(["A"], { clock });
    const { ids } = await makeEval(app, { items: [{ input: { text: "Q" }, expected: "A", split: "val" }] });
    (await next("A")).reply(calling("run_eval", ids));
    const started = await next("A");
    started.reply(calling("wait_for_jobs", { ids: [lastResult(started).job_id] }));
    const child = await chat.child("A");
    await child.becomes("waiting");
    const held = await next("task");
    clock.advance(120 * MINUTE);
    held.reply("A");
    (await next("A")).reply("Done");
    await child.becomes("completed");
  });

  test("time for which Whetstone was shut down in the middle of a call doesn't count", async () => {
    const clock = fakeClock();
    const { app, chat, next } = await startFamily(["A"], { clock });
    const { config, items } = await makeEval(app, { items: [{ input: { text: "Q" }, split: "train" }] });
    (await next("A")).reply(operation("try_run_config", { id: config.id, item_id: items[0].id }));
    await next("task");
    await app.stop();
    clock.advance(120 * MINUTE);
    await app.start();
    (await next("A")).reply("Done");
    await (await chat.child("A")).becomes("completed");
  });

  test("with a depth of two, a grandchild reports to its own parent, and Stop reaches it", async () => {
    const reply = calling("spawn_subagent", { name: "A", prompt: "Your angle: A." });
    const { app, chat, next } = await startFamily([], { reply, settings: { subagent_depth: 2 } });
    (await next("A")).reply(spawning(["B", "C"]));
    const child = await next("A");
    const [b, c] = resultsOf(child).map(({ subagent_id }) => chatOf(app, subagent_id));
    child.reply(calling("wait_for_subagents", { subagent_ids: [b.id] }));
    (await next("B")).reply("From B");
    expect(reportsIn(await next("A"))).toEqual([expect.stringContaining("From B")]);
    const spends = [await (await chat.child("A")).summary(), await b.summary()].map(({ spent }) => spent.own.tokens);
    expect((await chat.summary()).spent.subagents.tokens).toBe(spends[0] + spends[1]);
    await chat.stop();
    expect((await c.summary()).state).toBe("stopped");
  });
});
