// @module-tag slow
import { describe, expect, test } from "vitest";
import {
  calling,
  expectValidHistory,
  lastResult,
  newChat,
  operation,
  resultsOf,
  setPrices,
  spawning,
  startChat,
  subagentOf,
} from "../support/chat.ts";
import { onPostgres } from "../support/database.ts";
import { answerRightly, makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { startServer } from "../support/process.ts";

// On Postgres a dead process's work waits out its lock, and tests/cluster covers that.
describe.skipIf(onPostgres)("kill -9 of the real server", () => {
  async function start() {
    const model = await startModel();
    const app = await startServer({ model });
    await setPrices(app);
    return { app, model, chat: await newChat(app) };
  }

  test("mid-stream and in a backoff, the work goes on by itself with no text or message doubled", async () => {
    const { app, model, chat } = await start();
    await chat.auto();
    await chat.send("Evaluate the baseline");
    await chat.streamed(await model.nextRequest(), "Half an ans");
    await chat.send("Use the val split");
    await app.killAndRestart();

    const resumed = await model.nextRequest();
    expect(resumed.body.messages.map(({ role }) => role)).not.toContain("assistant");
    resumed.fail(429, "Slow down", { "retry-after": "2" });
    await expect.poll(async () => (await chat.state()).retry?.try).toBe(2);
    await app.killAndRestart();

    const retried = await model.nextRequest();
    expect(retried.body).toEqual(resumed.body);
    retried.reply("A whole answer");
    // It has only answered an aside, so it is asked to go on with its work.
    (await model.nextRequest()).reply("Nothing is left");
    const { spent } = await chat.becomes({ state: "idle", auto: true });
    const said = (await chat.state()).entries.flatMap(
      (entry) => entry.message?.content ?? (entry.kind === "reply" ? entry.text : []),
    );
    expect(said).toEqual(["Evaluate the baseline", "Use the val split", "A whole answer", "Nothing is left"]);
    expect(spent.unconfirmed_usd).toBeGreaterThan(0);
  });

  test("with an approval open and mid-tool, no job starts twice and a cut-off external call is not repeated", async () => {
    const { app, model, chat } = await start();
    const { ids, config } = await makeEval(app);
    await chat.send("Run it");
    const trial = operation("try_run_config", { id: config.id, input: { text: "A trial" } });
    (await model.nextRequest()).reply({ calls: [...calling("run_eval", ids).calls, ...trial.calls] });
    await chat.becomes("awaiting_approval");
    await app.killAndRestart();

    model.script = (it) => (it.model === "task" ? new Promise(() => {}) : undefined);
    await chat.approve();
    const trials = () => model.requests.filter(({ lastText }) => lastText === "A trial");
    await expect.poll(trials).toHaveLength(1);
    await app.kill();
    model.script = (it) => (it.model === "task" ? answerRightly(it) : undefined);
    await app.start();

    const request = await model.nextRequest();
    const [{ job_id }, cutOff] = resultsOf(request);
    expect(cutOff.status).toBe("unknown");
    request.reply(calling("wait_for_jobs", { ids: [job_id] }));
    const last = await model.nextRequest();
    expectValidHistory(last);
    expect(lastResult(last).jobs).toMatchObject([{ id: job_id, status: "succeeded" }]);
    expect((await app.call("list_jobs")).items).toHaveLength(1);
    expect(trials()).toHaveLength(1);
  });

  test("with three children running, each report is delivered exactly once", async () => {
    const { app, model, chat } = await start();
    await chat.auto();
    await chat.send("Try three");
    (await model.nextRequest()).reply(spawning(["A", "B", "C"]));
    const requests = await Promise.all([1, 2, 3, 4].map(model.nextRequest));
    requests.find((request) => subagentOf(request) === "A").reply("From A");
    await chat.becomes({ queued_messages: 1 });
    await (await chat.child("B")).send("A steer");
    await app.kill();
    model.script = (request) => (subagentOf(request) ? `From ${subagentOf(request)}` : "Noted");
    await app.start();

    await chat.becomes({ state: "idle", live_subagents: 0 });
    const reports = (await chat.delivered("report")).map(({ content }) => content);
    expect(reports.sort()).toEqual(["From A", "From B", "From C"]);
    expect(await (await chat.child("B")).delivered()).toMatchObject([{ content: "A steer" }]);
    expect(await chat.children()).toHaveLength(3);
  });
});

test("after a crash between two tools, only the second runs again", { tags: "smoke" }, async () => {
  const ran = [];
  const { app, model, chat } = await startChat(undefined, {
    extend({ dispatcher }) {
      const { call } = dispatcher;
      dispatcher.call = async (name, input, options) => {
        if (options.caller.actor.kind === "agent" && ran.push(input.name) === 2) {
          await new Promise((_, reject) => options.signal.addEventListener("abort", reject));
        }
        return call(name, input, options);
      };
    },
  });
  await chat.send("Make two");
  (await model.nextRequest()).reply({
    calls: ["A", "B"].flatMap((name) => operation("create_project", { name }).calls),
  });
  await expect.poll(() => ran).toEqual(["A", "B"]);
  await app.killAndRestart();
  expect(resultsOf(await model.nextRequest())).toMatchObject([{ name: "A" }, { name: "B" }]);
  expect(ran).toEqual(["A", "B", "B"]);
  expect((await app.call("list_projects")).items).toHaveLength(2);
});

test("a clean shutdown hands the round back, and is no crash", async () => {
  const { app, model, chat } = await startChat();
  await chat.send("Start");
  for (let restarts = 0; restarts < 5; restarts++) {
    await model.nextRequest();
    await app.restart();
  }
  (await model.nextRequest()).reply("Done");
  await chat.becomes({ state: "idle", can_retry: false });
});
