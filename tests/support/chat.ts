import { expect } from "vitest";
import { applyEvent, initialState } from "../../src/core/conversation/state.ts";
import { startApp } from "./app.ts";
import { startModel } from "./model.ts";

/** A model's reply that calls one tool. */
export const calling = (name: string, args = {}, reply = {}) => ({ ...reply, calls: [{ name, arguments: args }] });
export const operation = (name: string, input = {}, reply = {}) => calling("call_operation", { name, input }, reply);

/** A reply that starts a sub-agent for each name. `subagentOf` tells their requests apart. */
export const spawning = (names: string[], reply = {}) => ({
  ...reply,
  calls: names.map((name) => ({
    name: "spawn_subagent",
    arguments: { name, agent_type: "prompt_writer", prompt: `Rewrite the prompt. Your angle: ${name}.` },
  })),
});

/** The name of the sub-agent that a request was made for; undefined for its parent's. */
export const subagentOf = (request) => request.userTexts[0].match(/Your angle: ([\w ]+)\./)?.[1];

export const resultsOf = (request) => request.toolResults.map((text) => JSON.parse(text));
export const lastResult = (request) => resultsOf(request).at(-1);

/** $1 for a million tokens, in or out. */
export async function setPrices(app) {
  for (const model of ["custom/assistant", "custom/task"]) {
    await app.call("save_model_override", { model, price: { input: 1, output: 1 } });
  }
}

/** A workbench with an empty conversation, whose model is a server that the test answers for. */
export async function startChat(script?, { window = 200_000, ...options } = {}) {
  const model = await startModel(script, { window });
  const app = await startApp({ model, ...options });
  await setPrices(app);
  return { app, model, chat: await newChat(app) };
}

export const newChat = async (app, fields = {}) => chatOf(app, (await app.call("create_conversation", fields)).id);

/** One conversation, over HTTP. `app` is from `startApp` or `startServer`. */
export function chatOf(app, id: string) {
  const summary = () => app.call("get_conversation", { id });

  /** Waits for a state, or for a summary that has these fields, and returns the summary. */
  async function becomes(wanted: string | object) {
    let seen: unknown;
    const look = async () => {
      seen = await summary();
      return seen;
    };
    await expect.poll(look).toMatchObject(typeof wanted === "string" ? { state: wanted } : wanted);
    return seen;
  }

  async function events() {
    const left = new AbortController();
    const log = [];
    for await (const { event, data } of await app.events("watch_conversation", { id }, { signal: left.signal })) {
      if (event === "caught_up") break;
      if (event === "event") log.push(data);
    }
    left.abort();
    return log;
  }

  async function state() {
    const folded = initialState();
    for (const event of await events()) applyEvent(folded, event);
    return folded;
  }

  /** Streams some text of a request's answer, and waits until the server has passed it on. */
  async function streamed(request, text: string) {
    const left = new AbortController();
    const messages = await app.events("watch_conversation", { id }, { signal: left.signal });
    request.stream(text);
    for await (const { event, data } of messages) if (event === "delta" && data.text.endsWith(text)) break;
    left.abort();
  }

  const children = async () => (await app.call("list_conversations", { parent: id })).items;

  return {
    id,
    summary,
    becomes,
    events,
    /** The log, folded as a browser folds it. */
    state,
    streamed,
    children,
    child: async (name: string) => chatOf(app, (await children()).find(({ title }) => title === name).id),
    /** The messages that have been delivered, of one kind. */
    delivered: async (kind = "user") =>
      (await state()).entries.flatMap((entry) => (entry.message?.kind === kind ? entry.message : [])),
    send: async (content: string, more = {}) => (await app.call("send_message", { id, content, ...more })).message_id,
    stop: (more = {}) => app.call("stop_conversation", { id, ...more }),
    interrupt: () => app.call("interrupt_conversation", { id }),
    retry: () => app.call("retry_conversation", { id }),
    auto: (enabled = true, budget?) => app.call("set_auto_mode", { id, enabled, budget }),

    /** Waits for an approval to open, answers all its calls alike, and returns it. */
    async approve(approved = true) {
      await becomes("awaiting_approval");
      const batch = await app.call("get_approvals", { id });
      const decisions = Object.fromEntries(batch.calls.map(({ call_id }) => [call_id, approved]));
      await app.call("decide_approvals", { id, batch_id: batch.batch_id, decisions });
      return batch;
    },

    /** Waits for a request for consent, answers it, and returns it. */
    async consent(accept = true, budget?) {
      await becomes("awaiting_consent");
      const [consent] = (await state()).consents;
      await app.call("answer_consent", { id, accept, budget });
      return consent;
    },
  };
}

/** Throws unless every call in a request has exactly one result, straight after it, and no message is empty. */
export function expectValidHistory({ body: { messages } }) {
  let open: string[] = [];
  for (const message of messages) {
    if (message.role === "tool") {
      expect(open).toContain(message.tool_call_id);
      expect(message.content).not.toBe("This call has no result.");
      open = open.filter((id) => id !== message.tool_call_id);
      continue;
    }
    expect(open).toEqual([]);
    open = message.tool_calls?.map(({ id }) => id) ?? [];
    expect(open.length > 0 || message.content.length > 0).toBe(true);
  }
  expect(open).toEqual([]);
  expect(messages.at(-1).role).not.toBe("assistant");
}

/** Waits until the conversation sleeps on a fake clock before this try, and returns the retry. */
export async function backoffOf(chat, clock, number = 2) {
  await expect.poll(async () => (await chat.state()).retry?.try).toBe(number);
  const { retry } = await chat.state();
  await expect.poll(() => clock.waits()).toContain(retry.at - clock.now());
  return retry;
}

/** The dollars that count against a grant. */
export const usedOf = ({ spent }) => spent.priced_usd + spent.unconfirmed_usd;
