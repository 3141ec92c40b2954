import { expect, test } from "vitest";
import { calling, lastResult, newChat, operation, startChat } from "../support/chat.ts";
import { makeEval } from "../support/evals.ts";

/** A conversation in auto mode that has started a job and rests. The job's model answers as `task` says. */
async function startJob({ task = () => new Promise(() => {}), budget = { usd: 1 } } = {}) {
  const { app, model, chat } = await startChat((request) => (request.model === "task" ? task() : undefined));
  const { ids } = await makeEval(app, { items: 200 });
  await chat.auto(true, budget);
  await chat.send("Run it");
  (await model.nextRequest()).reply(calling("run_eval", { ...ids, concurrency: 1 }));
  const started = await model.nextRequest();
  started.reply("Started");
  await chat.becomes("idle");
  return { app, model, chat, id: lastResult(started).job_id };
}

test.each(["pause_job", "cancel_job"])("after the user's %s, the model is told to leave the job be", async (name) => {
  const { app, model, id } = await startJob();
  await app.call(name, { id });
  const woken = await model.nextRequest();
  woken.reply(calling("wait_for_jobs", { ids: [id] }));
  for (const told of [woken.lastText, lastResult(await model.nextRequest()).jobs[0].message]) {
    expect(told).toMatch(/until the user asks/);
    expect(told).not.toMatch(/Resume it/);
  }
});

test("a job answers to the conversation that resumed it: its Stop pauses it, and the first is not woken", async () => {
  const { app, model, chat: first, id } = await startJob();
  model.script = (request) => (request.model === "task" ? new Promise(() => {}) : "Noted");
  await app.call("pause_job", { id });
  const { seq } = await first.becomes("idle");

  const second = await newChat(app);
  model.script = (request) => {
    if (request.model === "task") return new Promise(() => {});
    return request.toolResults.length > 0 ? "Resumed" : operation("resume_job", { id });
  };
  await second.send("Go on with that job");
  await second.approve();
  await second.becomes("idle");
  expect(await second.stop({ pause_jobs: true })).toMatchObject({ queued_messages: 1 });
  expect(await app.call("get_job", { id })).toMatchObject({ status: "paused" });
  expect((await first.summary()).seq).toBe(seq);
});

test.each(["before", "after"])("auto mode that is turned on after Stop, %s the job ends, goes on", async (when) => {
  const { app, model, chat, id } = await startJob();
  await chat.stop();
  if (when === "before") expect(await chat.auto()).toMatchObject({ state: "idle" });
  await app.call("cancel_job", { id });
  if (when === "after") {
    await chat.becomes({ state: "idle", queued_messages: 1 });
    await chat.auto();
  }
  expect((await model.nextRequest()).userTexts.join()).toContain("<job_notice");
});

test.each([
  [true, "paused"],
  [false, "running"],
])("deleting a conversation with pause_jobs %s leaves its job %s", async (pause_jobs, status) => {
  const { app, chat, id } = await startJob();
  await app.call("delete_conversation", { id: chat.id, pause_jobs });
  await expect.poll(() => app.call("get_job", { id })).toMatchObject({ status });
});

/** The same, with a job that goes on to the ceiling at `release()`. */
async function startCostlyJob() {
  let release: () => void;
  const resting = new Promise<void>((resolve) => {
    release = resolve;
  });
  const task = () => resting.then(() => ({ text: "A", usage: { prompt_tokens: 10, completion_tokens: 4000 } }));
  return { ...(await startJob({ task, budget: { usd: 0.08 } })), release };
}

test.each(["cancel_job", "resume_job", "delete_job"])("the request for more budget closes at %s", async (name) => {
  const { app, model, chat, id, release } = await startCostlyJob();
  release();
  await chat.becomes("awaiting_consent");
  model.script = (request) => (request.model === "task" ? new Promise(() => {}) : "Noted");
  await chat.auto(false);
  await chat.send("I'll see to it");
  await app.call(name, { id });
  await chat.becomes({ state: "idle", queued_messages: 0 });
});

test("the request for more budget closes when another consent gives the job room", async () => {
  const { app, model, chat, id, release } = await startCostlyJob();
  await chat.auto(false);
  await chat.send("Keep going");
  (await model.nextRequest()).reply(calling("enable_auto_mode"));
  await chat.becomes("awaiting_consent");
  release();
  await expect.poll(async () => (await chat.state()).consents).toMatchObject([{ kind: "auto" }, { kind: "budget" }]);
  await chat.consent(true, { usd: 5 });
  expect((await chat.state()).consents).toEqual([]);
  expect((await app.call("get_job", { id })).status).not.toBe("paused");
});

test("under a budget that the user has lowered, the call in flight finishes and no other is sent", async () => {
  const { app, model, chat, id, release } = await startCostlyJob();
  const calls = () => model.requests.filter((request) => request.model === "task").length;
  await expect.poll(calls).toBe(1);
  await chat.auto(true, { usd: 0.001 });
  release();
  await chat.becomes("awaiting_consent");
  expect(await app.call("get_job", { id })).toMatchObject({ pause_reason: "budget", progress: { success: 1 } });
  expect(calls()).toBe(1);
});

test("a job for which the user declined more budget stays paused when they grant one for other work", async () => {
  const { app, chat, id, release } = await startCostlyJob();
  release();
  await chat.consent(false);
  await chat.auto(true, { usd: 1 });
  expect(await app.call("get_job", { id })).toMatchObject({ status: "paused", pause_reason: "budget" });
});
