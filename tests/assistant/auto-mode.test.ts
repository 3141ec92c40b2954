// @module-tag slow
import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import {
  backoffOf,
  calling,
  lastResult,
  operation,
  resultsOf,
  spawning,
  startChat,
  subagentOf,
  usedOf,
} from "../support/chat.ts";
import { fakeClock } from "../support/clock.ts";
import { answerRightly, makeEval } from "../support/evals.ts";

const taskOnly = (request) => (request.model === "task" ? answerRightly(request) : undefined);

describe("auto mode", () => {
  test("turning it on in an empty conversation calls no model, and it outlasts rests and restarts", {
    tags: "smoke",
  }, async () => {
    const { app, model, chat } = await startChat();
    expect(await chat.auto(true, { usd: 2 })).toMatchObject({ state: "idle", auto: true, budget: { usd: 2 } });
    await app.killAndRestart();
    await chat.send("Start");
    const request = await model.nextRequest();
    expect(request).toMatchObject({ number: 1, lastText: expect.stringMatching(/Auto mode is now on.*\$2\.00 left/) });
    request.reply("Done");
    await chat.becomes({ state: "idle", auto: true });
  });

  test("the model asks for it, and declining goes on by hand", async () => {
    const { model, chat } = await startChat();
    await chat.send("Keep going");
    (await model.nextRequest()).reply(calling("enable_auto_mode", { reason: "Many jobs" }));
    await chat.becomes("awaiting_consent");
    await chat.send("Hm");
    expect(await chat.consent(false)).toMatchObject({ kind: "auto", reason: "Many jobs", budget: { usd: 5 } });
    const declined = await model.nextRequest();
    expect([declined.number, lastResult(declined).status, declined.lastText]).toEqual([2, "declined", "Hm"]);

    declined.reply(calling("enable_auto_mode"));
    await chat.consent(true, { usd: 3 });
    expect(lastResult(await model.nextRequest())).toMatchObject({
      auto_mode: true,
      budget: expect.stringContaining("$3.00"),
    });
    expect(await chat.summary()).toMatchObject({ auto: true, budget: { usd: 3, tokens: null } });
  });

  test("a model with no known price needs a ceiling in tokens", async () => {
    const { app } = await startChat();
    const { id } = await app.call("create_conversation", { model: "custom/unpriced" });
    const refusal = await app.refusal("set_auto_mode", { id, enabled: true, budget: { usd: 1 } });
    expect(refusal.message).toMatch(/price of custom\/unpriced is unknown/);
    expect(await app.call("get_conversation", { id })).toMatchObject({ auto: false, budget: null });
  });

  test("it can't be turned on without a model", async () => {
    const app = await startApp();
    const { id } = await app.call("create_conversation");
    expect((await app.refusal("set_auto_mode", { id, enabled: true })).message).toMatch(/no model yet/);
  });

  test("turning it on allows the calls that wait for approval, except those that are declined with it", async () => {
    const { app, model, chat } = await startChat(taskOnly);
    const { ids } = await makeEval(app, { items: 50 });
    await chat.send("Run both");
    const calls = ["train", "val"].map((split) => ({ name: "run_eval", id: split, arguments: { ...ids, split } }));
    (await model.nextRequest()).reply({ calls });
    await chat.becomes("awaiting_approval");
    const { batch_id } = await app.call("get_approvals", { id: chat.id });
    const declining = (call_ids) => ({ id: chat.id, enabled: true, decline: { batch_id, call_ids } });
    expect((await app.refusal("set_auto_mode", declining(["vla"]))).message).toContain("train, val");
    await app.call("set_auto_mode", declining(["val"]));
    expect(resultsOf(await model.nextRequest())).toMatchObject([
      { job_id: expect.any(String) },
      { status: "declined" },
    ]);
    expect((await app.call("list_jobs")).items).toHaveLength(1);
  });

  test("once it is turned off, a reply that was already on its way is not approved automatically", async () => {
    const { app, model, chat } = await startChat();
    const { ids } = await makeEval(app);
    await chat.auto();
    await chat.send("Run it");
    const request = await model.nextRequest();
    await chat.auto(false);
    request.reply(calling("run_eval", ids));
    await chat.becomes("awaiting_approval");
    expect((await app.call("list_jobs")).items).toEqual([]);
  });

  test("disable_auto_mode turns it off, and children and jobs go on", async () => {
    const { app, model, chat } = await startChat((request) =>
      request.model === "task" || subagentOf(request) ? new Promise(() => {}) : undefined,
    );
    const { ids } = await makeEval(app);
    await chat.auto();
    await chat.send("Work");
    const calls = [calling("run_eval", ids), spawning(["A"]), calling("disable_auto_mode")].flatMap((it) => it.calls);
    (await model.nextRequest()).reply({ calls });
    (await model.nextRequest()).reply("It is off");
    await chat.becomes({ state: "idle", auto: false, live_subagents: 1 });
    await expect.poll(() => app.call("list_jobs")).toMatchObject({ items: [{ status: "running" }] });
  });

  test("it still asks before changing the judge of the user's eval, and then goes on by itself", async () => {
    const { app, model, chat } = await startChat(taskOnly);
    const suite = await makeEval(app, { items: [{ input: { text: "Question 0" }, expected: "Yes", split: "val" }] });
    const lenient = await suite.addJudge({ type: "regex", pattern: "." }, { name: "Anything" });
    await chat.auto();
    await chat.send("Raise the score");
    const change = operation("update_eval", { id: suite.evaluation.id, default_eval_config_id: lenient.id });
    (await model.nextRequest()).reply({ calls: [...change.calls, ...calling("run_eval", suite.ids).calls] });
    await chat.becomes({ state: "awaiting_approval", auto: true });
    expect((await chat.state()).approval.calls).toMatchObject([
      { proposal: { summary: 'Score the eval "Accuracy" with the judge "Anything" (regex) from now on.' } },
    ]);
    const judgeId = async () => (await app.call("get_eval", { id: suite.evaluation.id })).default_eval_config_id;
    expect(await judgeId()).toBe(suite.ids.eval_config_id);
    await chat.approve();
    expect(lastResult(await model.nextRequest())).toHaveProperty("job_id");
    expect(await judgeId()).toBe(lenient.id);
  });

  test("the same script gives the same tools, calls and results as with every approval given", async () => {
    async function play(auto: boolean) {
      const { app, model, chat } = await startChat(taskOnly);
      const items = Array.from({ length: 6 }, (_, n) => ({
        input: { text: `Question ${n}` },
        expected: `Answer ${n}`,
        split: "val",
      }));
      const { ids, task } = await makeEval(app, { items });
      if (auto) await chat.auto();
      await chat.send("Run it");
      let request = await model.nextRequest();
      for (const next of [
        () => calling("run_eval", ids),
        () => calling("wait_for_jobs", { ids: [lastResult(request).job_id] }),
        () => operation("set_default_run_config", { id: task.id, run_config_id: ids.run_config_id }),
      ]) {
        const reply = next();
        request.reply(reply);
        if (!auto && reply.calls[0].name !== "wait_for_jobs") await chat.approve();
        request = await model.nextRequest();
      }
      const anonymous = JSON.stringify(resultsOf(request)).replace(/_[a-z\d]{12}\b|\d{13}|(?<="usd":)[\d.e-]+/g, "");
      return [request.system, request.body.tools, anonymous];
    }
    expect(await play(true)).toEqual(await play(false));
  });
});

describe("the ceiling", () => {
  const costly = { usage: { prompt_tokens: 4000, completion_tokens: 8000 } };

  test("the run pauses at it and asks for more, and goes on where it was", async () => {
    const { model, chat } = await startChat(({ number }) =>
      operation("create_project", { name: `P${number}` }, costly),
    );
    await chat.auto(true, { usd: 0.05 });
    await chat.send("Work");
    const { budget } = await chat.becomes("awaiting_consent");
    expect(usedOf(budget)).toBeGreaterThan(0.02);
    expect(usedOf(budget)).toBeLessThanOrEqual(0.05);

    const rounds = model.requests.length;
    model.script = undefined;
    expect(await chat.consent(true, { usd: 1 })).toMatchObject({
      kind: "budget",
      reason: expect.stringContaining("$0.05"),
    });
    expect((await model.nextRequest()).toolResults).toHaveLength(rounds);
    expect((await chat.summary()).budget.usd).toBeCloseTo(1.05);
  });

  test.each(["the model", "the user"])("it holds after %s ends auto mode, until the user speaks", async (who) => {
    const { model, chat } = await startChat();
    await chat.auto(true, { usd: 0.05 });
    await chat.send("Work");
    const first = await model.nextRequest();
    model.script = ({ number }) => operation("create_project", { name: `P${number}` }, costly);
    if (who === "the user") await chat.auto(false);
    first.reply(calling(who === "the model" ? "disable_auto_mode" : "get_overview"));
    const { auto, spent, budget } = await chat.becomes("awaiting_consent");
    expect(auto).toBe(false);
    expect(spent.usd).toBeLessThanOrEqual(0.05);

    model.script = () => "Hi";
    await chat.send("Just say hi");
    await chat.consent(true, { usd: 0.0001 });
    expect((await chat.becomes("idle")).budget.spent).toEqual(budget.spent);
  });

  test.each(["the assistant", "a sub-agent"])(
    "a trial by %s pauses at it, and runs once there is more",
    async (who) => {
      const { app, model, chat } = await startChat();
      const { config } = await makeEval(app, { config: { parameters: { max_tokens: 100_000 } } });
      model.script = (request) => {
        if (request.model === "task") return "A costly answer";
        const [result] = resultsOf(request);
        if (who === "a sub-agent" && !subagentOf(request)) return result ? "Resting" : spawning(["A"]);
        return result?.output?.text ?? operation("try_run_config", { id: config.id, input: { text: "Hi" } });
      };
      const trials = () => model.requests.filter((request) => request.model === "task");
      await chat.auto(true, { usd: 0.09 });
      await chat.send("Try it");
      await chat.becomes("awaiting_consent");
      await app.killAndRestart();
      expect(trials()).toEqual([]);

      expect(await chat.consent(true, { usd: 1 })).toMatchObject({
        reason: expect.stringContaining("could cost $0.10"),
      });
      await chat.becomes({ state: "idle", live_subagents: 0 });
      const { entries } = await (who === "a sub-agent" ? await chat.child("A") : chat).state();
      expect(entries.filter(({ kind }) => kind === "reply")).toMatchObject([
        { calls: [{ result: { status: "ok" } }] },
        { text: "A costly answer" },
      ]);
      expect(trials()).toHaveLength(1);
    },
  );

  test("where broken streams have used it up, the request for more says so", async () => {
    const clock = fakeClock();
    const { chat } = await startChat((request) => void request.drop(), { clock });
    await chat.auto(true, { usd: 0.04 });
    await chat.send("Work");
    const { error } = await backoffOf(chat, clock);
    clock.advance(2000);
    const { reason } = await chat.consent(false);
    expect(reason).toMatch(/^The budget of \$0\.04 has .* The provider was failing/);
    expect(reason).toContain(error);
  });

  test.each([{ tokens: 100 }, { usd: 0.0001 }])("what is proposed after %o covers the next call", async (budget) => {
    const { chat } = await startChat(() => "Done");
    await chat.auto(true, budget);
    await chat.send("Work");
    expect(Object.keys((await chat.consent(true)).budget)).toEqual(Object.keys(budget));
    expect((await chat.becomes("idle")).spent.tokens).toBeGreaterThan(0);
  });

  test("declining more is a Stop", async () => {
    const { model, chat } = await startChat();
    await chat.auto(true, { tokens: 100 });
    await chat.send("Work");
    await chat.consent(false);
    expect(await chat.summary()).toMatchObject({ state: "idle", auto: false });
    expect(model.requests).toEqual([]);
  });

  test("the request for more closes when the sub-agent that was short is stopped", async () => {
    const { chat } = await startChat((request) => (resultsOf(request).length > 0 ? "Resting" : spawning(["A"])));
    await chat.send("Work");
    await chat.consent(true, { tokens: 100 });
    await expect.poll(async () => (await chat.state()).consents).toMatchObject([{ kind: "budget" }]);
    await (await chat.child("A")).stop();
    await chat.becomes("idle");
    expect(await chat.delivered("report")).toHaveLength(1);
  });

  test("a sub-agent and its job pause under it, the user is asked once, and both go on", async () => {
    const { app, model, chat } = await startChat();
    const { ids } = await makeEval(app, { items: 200 });
    model.script = (request) => {
      if (request.model === "task")
        return { text: answerRightly(request), usage: { prompt_tokens: 10, completion_tokens: 4000 } };
      const [first, second] = resultsOf(request);
      if (!subagentOf(request)) return first ? "Resting" : spawning(["A"]);
      if (second) return `The job has ${second.jobs[0].status}`;
      return first ? calling("wait_for_jobs", { ids: [first.job_id] }) : calling("run_eval", ids);
    };
    await chat.auto(true, { usd: 0.15 });
    await chat.send("Work");
    await expect.poll(() => app.call("list_jobs")).toMatchObject({ items: [{ pause_reason: "budget" }] });
    await (await chat.child("A")).becomes("waiting");
    const { budget } = await chat.becomes("awaiting_consent");
    expect(usedOf(budget)).toBeLessThanOrEqual(0.15);
    expect((await chat.state()).consents).toHaveLength(1);

    await chat.consent(true, { usd: 1 });
    await expect.poll(() => chat.delivered("report")).toMatchObject([{ content: "The job has succeeded" }]);
  });
});
