import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { startApp } from "../support/app.ts";

export const HELLO = { messages: [{ role: "user", text: "Hello" }], maxOutputTokens: 100 };

/** The app, and `models.call` as a job or a conversation uses it. */
export async function startModels(options = {}) {
  const app = await startApp(options);
  const models = () => app.wired().models;
  const store = () => app.wired().platform.store;
  const open = (account = {}) => models().spending.open({ holderId: "holder", grantId: null, ...account });
  const callOn = (account, model, request = {}, callOptions = {}) =>
    models().call(
      { model },
      { ...HELLO, ...request },
      { account, signal: new AbortController().signal, priority: "job", ...callOptions },
    );

  /** One call, on an account of its own. */
  async function ask(model, request = {}, { grantId = null, ...callOptions } = {}) {
    const account = open({ grantId, jobId: "job" });
    try {
      return await callOn(account, model, request, callOptions);
    } finally {
      await account.close();
    }
  }

  return {
    app,
    models,
    store,
    open,
    callOn,
    ask,
    failure: (...args) =>
      ask(...args).then(
        () => Promise.reject(new Error("The call did not fail")),
        (error) => error,
      ),
    grant: (budget, parentId?) => store().write((tx) => models().grants.create(tx, budget, parentId)),
    spentUnder: async (grantId) => (await models().grants.get(store().db, grantId)).spent,
    /** What all calls of `ask` have cost. */
    spent: async () => (await models().spending.byJob(store().db, ["job"])).get("job"),
  };
}

export const STREAMED = { onDelta() {} };

/** A loopback server that speaks whatever `answer` returns: `{ status, headers }` with `json`, `events` or `page`. */
export async function startProvider(answer) {
  const provider = { answer, requests: [], url: "" };
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming);
    const request = {
      path: incoming.url,
      headers: incoming.headers,
      text: body,
      body: body.startsWith("{") ? JSON.parse(body) : undefined,
    };
    provider.requests.push(request);
    const { status = 200, headers, json, events, page } = provider.answer(request);
    response.writeHead(status, { "content-type": events ? "text/event-stream" : "application/json", ...headers });
    response.end(events?.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("") ?? page ?? JSON.stringify(json));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  provider.url = `http://127.0.0.1:${server.address().port}`;
  return provider;
}

export const KEY = "sk-test-0123456789";

/** The app with one provider pointed at a loopback server. */
export async function startWith(name, answer, options = {}) {
  const provider = await startProvider(answer);
  const started = await startModels(options);
  await started.app.call("save_provider", { name, base_url: `${provider.url}/v1`, api_key: KEY });
  return { ...started, provider };
}

export const completion = (message, extra = {}) => ({
  json: {
    choices: [{ message: { role: "assistant", ...message }, finish_reason: "stop" }],
    usage: { prompt_tokens: 10, completion_tokens: 5 },
    ...extra,
  },
});
