import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import { ApiError } from "../../src/core/client.ts";
import {
  calling,
  chatOf,
  expectValidHistory,
  lastResult,
  operation,
  resultsOf,
  spawning,
  subagentOf,
} from "../support/chat.ts";
import { answerRightly, makeEval } from "../support/evals.ts";
import { numberedItems } from "../support/workspace.ts";

const ID = "conv_story";
const ITEMS = 4;
const ANGLES = ["short", "strict"];
const [ASK, STEER] = ["Improve the prompt.", "Keep it under ten words."];
const [SUMMARY, DONE] = ["Two rewrites were tried.", "Neither rewrite is better."];
/** Dollars for a million tokens. A reply's worst case, which a crash leaves unconfirmed, is then under a dollar. */
const PRICE = { input: 1, output: 100 };

const callsIn = (request) => request.body.messages.flatMap((message) => message.tool_calls ?? []);

/**
 * One run with an approval, an eval job, consent, two sub-agents with a job each, a steer and a compaction. The
 * assistant then spends until it meets its ceiling, and the user declines to raise it.
 *
 * The model answers from the request alone and the user from what the server shows, so both take up wherever a crash
 * has left things.
 */
export function createStory({ budgetUsd = 4 } = {}) {
  let ids: { task_id: string; eval_id: string; run_config_id: string };
  let steered: () => void;
  const heardSteer = new Promise<void>((resolve) => {
    steered = resolve;
  });
  /** What the provider would charge, whether or not its answer arrives. */
  const billed = { all: 0, underGrant: 0 };
  let granted = false;

  function parent(request) {
    if (request.body.tool_choice === "none") return { text: SUMMARY };
    const said = request.userTexts.join("\n");
    if (said.includes(SUMMARY)) {
      const text = request.body.messages.some((message) => message.content === DONE) ? undefined : DONE;
      return { ...operation("list_tasks", { limit: callsIn(request).length + 1 }), text, lavish: true };
    }
    if (said.includes(STEER)) steered();
    const subagent_ids = resultsOf(request).flatMap((result) => result.subagent_id ?? []);
    if (subagent_ids.length > 0) {
      const reports = said.match(/<subagent_report /g) ?? [];
      if (reports.length < ANGLES.length) return calling("wait_for_subagents", { subagent_ids });
      return request.fail(400, { code: "context_length_exceeded", message: "The request is too long." });
    }
    return [
      () => calling("run_eval", { eval_id: ids.eval_id, run_config_id: ids.run_config_id, concurrency: 2 }),
      () => calling("wait_for_jobs", { ids: [lastResult(request).job_id] }),
      () => calling("enable_auto_mode", { reason: "To try rewrites." }),
      () => spawning(ANGLES),
    ][callsIn(request).length]();
  }

  const child = (request, angle: string) =>
    [
      () => operation("derive_run_config", { id: ids.run_config_id, template: `${angle}: {{text}}` }),
      () => calling("run_eval", { eval_id: ids.eval_id, run_config_id: lastResult(request).id, concurrency: 2 }),
      () => calling("wait_for_jobs", { ids: [lastResult(request).job_id] }),
      () => heardSteer.then(() => ({ text: `The ${angle} rewrite scores no higher.` })),
    ][callsIn(request).length]();

  async function script(request) {
    const underGrant = granted;
    const angle = subagentOf(request);
    const isTask = request.model === "task";
    const reply = isTask ? { text: answerRightly(request) } : angle ? child(request, angle) : parent(request);
    if (!reply) return undefined;
    const usage = { prompt_tokens: 10, completion_tokens: reply.lavish ? 8000 : 10 };
    const usd = (usage.prompt_tokens * PRICE.input + usage.completion_tokens * PRICE.output) / 1e6;
    billed.all += usd;
    if (underGrant) billed.underGrant += usd;
    return { ...(await reply), usage };
  }

  async function setUp(app) {
    for (const model of ["custom/assistant", "custom/task"])
      await app.call("save_model_override", { model, price: PRICE });
    const items = numberedItems(ITEMS, () => ({ split: "val" }));
    ({ ids } = await makeEval(app, { items, config: { parameters: { max_tokens: 10 } } }));
  }

  const acknowledged = new Set<string>();

  /** Does the one thing that the conversation needs of its user, if any. True once it has come to rest. */
  async function attend(app) {
    const chat = chatOf(app, ID);
    async function say(text: string) {
      await chat.send(text, { client_id: `sent-${text.length}` });
      acknowledged.add(text);
    }
    if (!acknowledged.has(ASK)) return app.call("create_conversation", { id: ID }).then(() => say(ASK));

    const { state, live_subagents } = await chat.summary();
    if (state === "awaiting_approval") await chat.approve();
    if (state === "waiting" && live_subagents > 0 && !acknowledged.has(STEER)) await say(STEER);
    if (state === "awaiting_consent") {
      const [{ id: consent_id, kind }] = (await chat.state()).consents;
      granted = true;
      await app.call("answer_consent", { id: ID, consent_id, accept: kind === "auto", budget: { usd: budgetUsd } });
    }
    return state === "idle";
  }

  /** Plays the user to the end, on each of the servers in turn, and tries again whenever one is down. */
  async function play(...servers) {
    for (let turn = 0, giveUpAt = Date.now() + 100_000; Date.now() < giveUpAt; turn++) {
      const over = await attend(servers[turn % servers.length]).catch((error) => {
        if (error instanceof ApiError && error.status < 500) throw error;
      });
      if (over) return;
      await delay(20);
    }
    throw new Error(`The story never ended: ${JSON.stringify((await chatOf(servers[0], ID).events()).slice(-5))}`);
  }

  async function expectTheEnd(app, model) {
    const chat = chatOf(app, ID);
    const children = await chat.children();
    const [transcript, ...ofChildren] = await Promise.all(
      [chat, ...children.map(({ id }) => chatOf(app, id))].map(linesOf),
    );
    const spending = transcript.splice(transcript.indexOf(DONE) + 1);
    // Two reports that arrive together come in either order.
    expect(transcript.map((line) => line.replace(/^report \w+/, "report"))).toEqual([
      ...[ASK, "run_eval ok", "wait_for_jobs ok", "enable_auto_mode ok"],
      ...["spawn_subagent ok", "spawn_subagent ok", "wait_for_subagents ok", STEER, "wait_for_subagents ok"],
      ...["report completed", "report completed", "compaction", DONE],
    ]);
    expect(transcript.filter((line) => line.startsWith("report")).sort()).toEqual(
      ANGLES.map((it) => `report ${it} completed`),
    );
    expect([...new Set(spending)]).toEqual(["list_tasks ok", "stopped"]);
    expect(ofChildren).toEqual(
      ANGLES.map((angle) => [
        ...[`Rewrite the prompt. Your angle: ${angle}.`, "derive_run_config ok", "run_eval ok", "wait_for_jobs ok"],
        ...[`The ${angle} rewrite scores no higher.`, "ended"],
      ]),
    );
    for (const request of model.requests.filter((it) => it.model === "assistant")) expectValidHistory(request);

    const jobs = (await app.call("list_jobs")).items.filter((job) => job.properties.task_id === ids.task_id);
    const done = { status: "succeeded", progress: { total: ITEMS, success: ITEMS, error: 0 } };
    expect(jobs).toMatchObject([done, done, done]);
    expect((await app.call("list_run_configs", { task_id: ids.task_id })).items).toHaveLength(3);

    const { spent, budget, queued_messages } = await chat.summary();
    expect(queued_messages).toBe(0);
    expect(spent.usd + spent.unconfirmed_usd).toBeGreaterThanOrEqual(billed.all - 1e-9);
    expect(spent.usd).toBeLessThanOrEqual(billed.all + 1e-9);
    expect(billed.underGrant).toBeLessThanOrEqual(budgetUsd);
    expect(budget.spent.usd + budget.spent.unconfirmed_usd).toBeLessThanOrEqual(budgetUsd);
  }

  return { script, setUp, play, expectTheEnd };
}

/** A transcript as a person would read it, a line for each thing in it. */
async function linesOf(chat): Promise<string[]> {
  const events = await chat.events();
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
  const answered = events.flatMap((event) => (event.type === "call_finished" ? event.call_id : []));
  expect(answered).toEqual([...new Set(answered)]);

  // A quick job's notice is delivered before the wait for it. Otherwise the wait's result takes its place.
  const notices = events.flatMap(({ type, message }) =>
    type === "message_queued" && message.kind === "job" ? message : [],
  );
  expect(notices).toMatchObject([{ job: { status: "succeeded" } }]);
  const withdrawn = events.filter(
    ({ type, message_id }) => type === "message_withdrawn" && message_id === notices[0].id,
  );
  expect([...(await chat.delivered("job")), ...withdrawn]).toHaveLength(1);

  return (await chat.state()).entries.flatMap(({ kind, message, text, calls }) => {
    if (kind === "reminder" || kind === "auto") return [];
    if (kind === "reply")
      return [...(text ? [text] : []), ...calls.map(({ name, result }) => `${name} ${result?.status}`)];
    if (kind !== "message") return kind;
    if (message.kind === "report") return `report ${message.subagent.name} ${message.subagent.status}`;
    return message.kind === "job" ? [] : message.content;
  });
}
