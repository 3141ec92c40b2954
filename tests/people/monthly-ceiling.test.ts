import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { addPerson } from "../support/api.ts";
import { newChat, spawning, startChat, subagentOf } from "../support/chat.ts";
import { answerRightly, makeEval, waitForJob } from "../support/evals.ts";
import { numberedItems } from "../support/workspace.ts";

const answer = (request) => (request.model === "assistant" ? "Hello." : answerRightly(request));

test("a member's jobs, trials and conversations share one ceiling, which starts again with the month", async () => {
  let ahead = 0;
  const clock = { now: () => Date.now() + ahead, sleep: (ms, signal) => setTimeout(ms, undefined, { signal }) };
  const { app, model } = await startChat(answer, { clock });
  const suite = await makeEval(app, { items: 40 });
  const other = await suite.addRunConfig({ system: "Be brief." });
  const ada = await addPerson(app, "Ada", "member", { monthly_ceiling: { calls: 25 } });
  const start = async (fields) => (await ada.call("run_eval", { ...suite.ids, concurrency: 8, ...fields })).job_id;
  const ids = await Promise.all([start({}), start({ run_config_id: other.id, budget: { calls: 1000 } })]);

  for (const id of ids) {
    const job = await waitForJob(app, id);
    expect(job).toMatchObject({ status: "paused", pause_reason: "budget" });
    expect(job.cause).toMatch(/Ada's monthly ceiling of 25 calls/);
  }
  expect(model.requests).toHaveLength(25);
  await expect.poll(async () => (await ada.call("get_me")).spent_this_month.calls).toBe(25);
  const trial = await ada.refusal("try_run_config", { id: other.id, item_id: suite.items[0].id });
  expect(trial.message).toMatch(/monthly ceiling/);
  const chat = await newChat(ada);
  await ada.call("send_message", { id: chat.id, content: "Hello?" });
  await chat.becomes({ state: "idle", can_retry: true });
  expect(model.requests).toHaveLength(25);

  await app.call("resume_job", { id: ids[0] });
  expect((await waitForJob(app, ids[0])).status).toBe("succeeded");
  expect((await ada.call("get_me")).spent_this_month.calls).toBe(25);

  ahead = 32 * 24 * 3600_000;
  expect((await ada.call("get_me")).spent_this_month.calls).toBe(0);
  await ada.call("retry_conversation", { id: chat.id });
  await chat.becomes({ state: "idle", can_retry: false });
  expect((await ada.call("get_me")).spent_this_month.calls).toBe(1);
});

test("a ceiling in dollars holds, and a model with no price can't slip past it", async () => {
  const { app } = await startChat(answer);
  const suite = await makeEval(app, { items: 60, config: { parameters: { max_tokens: 10 } } });
  const ada = await addPerson(app, "Ada", "member", { monthly_ceiling: { usd: 0.0003 } });
  const run = async (fields) => waitForJob(app, (await ada.call("run_eval", { ...suite.ids, ...fields })).job_id);
  const job = await run({});
  expect([job.status, job.progress.success > 0]).toEqual(["paused", true]);
  expect((await ada.call("get_me")).spent_this_month.usd).toBeLessThanOrEqual(0.0003);

  const unpriced = await suite.addRunConfig({ model: "custom/judge" });
  expect((await run({ run_config_id: unpriced.id })).cause).toMatch(/price of custom\/judge is unknown/);
});

test("revoking a member pauses their running job", async () => {
  const { app, model } = await startChat();
  const suite = await makeEval(app, { items: 40 });
  const ada = await addPerson(app, "Ada", "member");
  const { job_id } = await ada.call("run_eval", { ...suite.ids, concurrency: 1 });
  const first = await model.nextRequest();
  await app.call("revoke_person", { id: ada.person.id });
  model.script = answerRightly;
  first.reply(answerRightly(first));
  expect((await waitForJob(app, job_id)).cause).toMatch(/Ada is no longer a member/);
  expect(model.requests).toHaveLength(1);
});

test("a member's sub-agents and MCP clients spend from that member's month", async () => {
  const { app } = await startChat((request) =>
    request.model === "task"
      ? answerRightly(request)
      : subagentOf(request) || request.toolResults.length > 0
        ? "Done."
        : spawning(["One"]),
  );
  const suite = await makeEval(app, { items: numberedItems(4, () => ({ split: "val" })) });
  const ada = await addPerson(app, "Ada", "member", { monthly_ceiling: { calls: 100 } });
  const spentCalls = async () => (await ada.call("get_me")).spent_this_month.calls;
  const { id } = await ada.call("open_agent_session", { budget: { usd: 1 } });
  const { output } = await ada.call("call_agent_tool", { id, tool: "run_eval", input: { ...suite.ids, split: "val" } });
  expect((await waitForJob(app, output.job_id)).started_by).toMatchObject({ kind: "agent", person: { name: "Ada" } });
  expect(await spentCalls()).toBe(4);

  const chat = await newChat(ada);
  await chat.auto(true, { usd: 1 });
  await chat.send("Delegate.");
  await expect.poll(async () => (await chat.delivered("report")).length).toBe(1);
  const { spent } = await chat.becomes("idle");
  expect([spent.subagents.calls, await spentCalls()]).toEqual([1, 4 + spent.calls]);
});
