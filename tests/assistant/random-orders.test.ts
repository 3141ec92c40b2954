// @module-tag slow
import fc from "fast-check";
import { expect, test } from "vitest";
import { calling, expectValidHistory, operation, spawning, startChat, subagentOf, usedOf } from "../support/chat.ts";
import { fakeClock } from "../support/clock.ts";
import { answerRightly, makeEval } from "../support/evals.ts";

const BUDGET = { usd: 0.06 };
const MOVES = [
  "send",
  "stop",
  "approve",
  "decline",
  "consent",
  "auto",
  "interrupt",
  "retry",
  "restart",
  "fail",
  "refuse",
  "overflow",
];
const ANSWERS = ["say", "read", "run", "try", "spawn"];

const moves = fc.array(fc.oneof(fc.constantFrom(...MOVES), fc.constantFrom(...ANSWERS)), {
  minLength: 25,
  maxLength: 40,
});
const RUNS = Number(process.env.WHETSTONE_TEST_RUNS ?? 8);

test.each(fc.sample(moves, { seed: 7, numRuns: RUNS }).map((order, index) => [index, order]))(
  "random order %i: every request is a valid history, no message or report is lost or doubled, and spend stays under the ceiling",
  async (_, order) => {
    const clock = fakeClock();
    const open = [];
    const script = (request) => {
      if (request.model === "task") return answerRightly(request);
      open.push(request);
      request.abandoned.then(() => open.includes(request) && open.splice(open.indexOf(request), 1));
    };
    const { app, model, chat } = await startChat(script, { clock });
    const { ids, config } = await makeEval(app);
    const sent = [];
    const send = async () => sent.push(await chat.send(`Message ${sent.length}`));
    let granted = 0;
    let ceiling = 0;
    const unlessConflict = (promise) => promise.catch((error) => expect(error.status).toBe(409));

    /** Lets the engine come to a request, a backoff or a rest, so that a move has something to act on. */
    const settled = () =>
      expect
        .poll(async () => open.length > 0 || (await chat.summary()).state !== "running" || clock.waits().length > 0)
        .toBe(true);
    async function decide(approved: boolean) {
      const { batch_id, calls } = await app.call("get_approvals", { id: chat.id });
      const decisions = Object.fromEntries(calls.map(({ call_id }) => [call_id, approved]));
      if (batch_id) await app.call("decide_approvals", { id: chat.id, batch_id, decisions });
    }
    // Each reply uses all the output that it is allowed.
    const answer = (reply) => {
      const request = open.shift();
      request?.reply({ ...reply, usage: { prompt_tokens: 4000, completion_tokens: request.body.max_tokens } });
    };
    const grant = () => {
      granted += BUDGET.usd;
    };
    const play = {
      send,
      stop: () => chat.stop(),
      approve: () => decide(true),
      decline: () => decide(false),
      consent: () =>
        unlessConflict(app.call("answer_consent", { id: chat.id, accept: true, budget: BUDGET }).then(grant)),
      auto: async () => ((await chat.summary()).auto ? chat.auto(false) : chat.auto(true, BUDGET).then(grant)),
      interrupt: () => send().then(() => unlessConflict(chat.interrupt())),
      retry: () => unlessConflict(chat.retry()),
      restart: () => app.killAndRestart(),
      fail: () => open.shift()?.drop(),
      refuse: () => open.shift()?.fail(400, "Refused"),
      overflow: () => open.shift()?.fail(400, { message: "Too long", code: "context_length_exceeded" }),
      say: () => answer({ text: "So far so good" }),
      read: () => answer({ calls: [{ name: "get_overview" }, ...operation("list_tasks").calls] }),
      run: () => answer({ calls: [{ name: "get_overview" }, ...calling("run_eval", { ...ids, fresh: true }).calls] }),
      try: () => answer(operation("try_run_config", { id: config.id, input: { text: "Question 0" } })),
      spawn: () => answer(spawning(["A", "B"])),
    };

    /** An answer needs a request, so the user first does whatever brings one on. */
    async function prompt() {
      const { state, can_retry } = await chat.summary();
      const way = { awaiting_approval: "approve", awaiting_consent: "consent", idle: can_retry ? "retry" : "send" }[
        state
      ];
      if (way && open.length === 0) await play[way]().then(settled);
    }

    await send();
    for (const move of order) {
      await settled();
      if (ANSWERS.includes(move)) await prompt();
      await play[move]();
      clock.advance(3000);
      const { budget } = await chat.summary();
      // A new budget can lower the ceiling, and can't call back what was sent under the old one.
      ceiling = Math.max(ceiling, budget?.usd ?? 0);
      if (budget) expect(usedOf(budget)).toBeLessThanOrEqual(Math.min(ceiling, granted) + 1e-9);
    }

    await chat.stop({ pause_jobs: true });
    await unlessConflict(app.call("answer_consent", { id: chat.id, accept: false }));
    model.script = () => "The end";
    await send();
    await chat.becomes({ state: "idle", queued_messages: 0 });
    expect((await chat.delivered()).map(({ id }) => id)).toEqual(sent);
    const stopped = (await chat.events()).flatMap((event) => event.subagent_ids ?? []);
    const reported = (await chat.delivered("report")).map(({ subagent }) => subagent.id);
    expect([...stopped, ...reported].sort()).toEqual((await chat.children()).map(({ id }) => id).sort());
    const requests = model.requests.filter((request) => request.model === "assistant");
    for (const request of requests) expectValidHistory(request);
    const last = JSON.stringify(requests.findLast((request) => !subagentOf(request)).body);
    expect(last.match(/Message \d+/g)).toEqual(sent.map((_, index) => `Message ${index}`));
  },
);
