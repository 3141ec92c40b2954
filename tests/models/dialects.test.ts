import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { call, chunks, result, sent, tools, user } from "./protocols.ts";
import { completion, STREAMED, startProvider, startWith } from "./support.ts";

const refusal = (message, status = 400) => ({ status, json: { error: { message, type: "invalid_request_error" } } });
const hi = ({ stream }) => (stream ? chunks(["Hi"]) : completion({ content: "Hi" }));
const adaptationsOf = async (app, name = "lab") =>
  (await app.call("list_providers")).items.find((each) => each.name === name).adaptations;

const MAX_TOKENS =
  "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
const schema = { type: "object", properties: { label: { type: "string", description: "The intent" } } };
const history = (...parts) => [user("Go"), { role: "assistant", parts: [...parts, call("a", '{"x":1}')] }, result("a")];

/** What is learned, the server's words, what it refuses, the request, and how it is called. */
const DIALECTS = [
  ["max_completion_tokens", MAX_TOKENS, (body) => body.max_tokens || body.max_completion_tokens !== 100, {}],
  [
    "json_object",
    "This response_format type is unavailable now",
    (body) => body.response_format.type !== "json_object",
    { schema },
  ],
  [
    "no_stream_options",
    "Unrecognized request argument supplied: stream_options",
    (body) => body.stream_options,
    {},
    STREAMED,
  ],
  ["no_stream", "Streaming is not supported with tools", (body) => body.stream, {}, STREAMED],
  [
    "no_chat_template_kwargs",
    "property 'chat_template_kwargs' is unsupported",
    (body) => body.chat_template_kwargs,
    { parameters: { reasoning_effort: "low" } },
  ],
  [
    "never_replay_reasoning",
    "'messages.1' : for 'role:assistant' the following must be satisfied[('messages.1' : property 'reasoning_content' is unsupported)]",
    ({ messages }) => "reasoning_content" in messages[1],
    { tools, messages: history({ type: "reasoning", text: "Hm" }) },
  ],
  [
    "always_replay_reasoning",
    "The `reasoning_content` in the thinking mode must be passed back to the API.",
    ({ messages }) => !("reasoning_content" in messages[1]),
    { tools, messages: history() },
  ],
  [
    "object_arguments",
    "messages.1.tool_calls.0.function.arguments: Input should be a valid dictionary",
    ({ messages }) => messages[1].tool_calls[0].function.arguments.x !== 1,
    { tools, messages: history() },
  ],
  [
    "no_system_role",
    "System role not supported",
    ({ messages }) => messages[0].content !== "Rules\n\nGo",
    { messages: [{ role: "system", text: "Rules" }, user("Go")] },
  ],
];

test.each(DIALECTS)(
  "a refusal teaches %s, which the next call uses at once",
  async (name, message, refuses, request, mode) => {
    const { app, ask, provider, spent } = await startWith("lab", ({ body }) =>
      refuses(body) ? refusal(message) : hi(body),
    );
    expect((await ask("lab/m", request, mode)).text).toBe("Hi");
    await ask("lab/m", request, mode);
    expect(provider.requests).toHaveLength(3);
    expect(await adaptationsOf(app)).toMatchObject([{ name }]);
    if (!mode) expect(await spent()).toMatchObject({ tokens: 30, unconfirmed_tokens: 0 });
  },
);

test("what is learned outlasts a restart, holds for that server alone, and can be set and cleared by hand", async () => {
  const { app, ask, provider } = await startWith("lab", ({ body }) =>
    body.max_tokens ? refusal(MAX_TOKENS) : hi(body),
  );
  await Promise.all([ask("lab/m"), ask("lab/m")]);
  await app.restart();
  provider.requests.length = 0;
  await ask("lab/other");
  expect(provider.requests).toHaveLength(1);

  const elsewhere = await startProvider(({ body }) => hi(body));
  expect((await app.call("save_provider", { name: "lab", base_url: elsewhere.url })).adaptations).toEqual([]);
  await app.call("save_provider", { name: "lab", adaptations: [{ name: "no_response_format" }] });
  await ask("lab/m", { schema });
  expect(sent(elsewhere)).toEqual({ model: "m", max_tokens: 100, messages: expect.anything() });
  expect(sent(elsewhere).messages[0].content).toContain("The intent");
  await app.call("save_provider", { name: "lab", adaptations: [] });
  await ask("lab/m", { schema });
  expect(sent(elsewhere).response_format.type).toBe("json_schema");
});

test("a setting that one model refuses is dropped for it alone, with a warning", async () => {
  const message =
    "Unsupported value: 'temperature' does not support 0 with this model. Only the default (1) value is supported.";
  const { ask, provider } = await startWith("lab", ({ body }) =>
    body.model === "fixed" && "temperature" in body ? refusal(message) : hi(body),
  );
  expect((await ask("lab/fixed", { temperature: 0 })).warnings).toEqual([
    expect.stringContaining("refuses temperature"),
  ]);
  expect((await ask("lab/free", { temperature: 0 })).warnings).toEqual([]);
  expect(sent(provider).temperature).toBe(0);
});

test("nothing is learned from a wrong value, or from a change that didn't help", async () => {
  const { app, failure, provider } = await startWith("lab", undefined);
  const request = { schema, temperature: 3, parameters: { reasoning_effort: "low" } };
  for (const [message, tries] of [
    ["temperature must be at most 2", 1],
    ["Invalid schema for response_format 'response': 'required' is missing", 1],
    ["Unsupported value: 'reasoning_effort' does not support 'low' with this model.", 1],
    ["This response_format type is unavailable now", 3],
  ]) {
    provider.requests.length = 0;
    provider.answer = () => refusal(message);
    expect(await failure("lab/m", request)).toMatchObject({ kind: "bad_request", message });
    expect(provider.requests, message).toHaveLength(tries);
  }
  expect(await adaptationsOf(app)).toEqual([]);
});

test("a reply is read whether or not it streams as asked, and with its tool arguments as an object", async () => {
  const tool_calls = [
    { index: 0, id: "c", type: "function", function: { name: "look", arguments: { city: "Zürich", arguments: {} } } },
  ];
  const usage = { prompt_tokens: 10, completion_tokens: 5 };
  const events = [
    { choices: [{ delta: { content: "Hi" } }] },
    { choices: [{ delta: { tool_calls }, finish_reason: "tool_calls" }] },
    { choices: [], usage },
  ];
  const { ask, provider } = await startWith("lab", undefined);
  for (const answer of [
    completion({ content: "Hi", tool_calls }),
    { events },
    { events, headers: { "content-type": "text/plain" } },
  ]) {
    provider.answer = () => answer;
    const deltas = [];
    for (const mode of [{}, { onDelta: ({ text }) => deltas.push(text) }]) {
      expect(await ask("lab/m", { tools }, mode)).toMatchObject({
        text: "Hi",
        toolCalls: [{ name: "look", arguments: '{"city":"Zürich","arguments":{}}' }],
        usage: { input_tokens: 10, output_tokens: 5 },
      });
    }
    expect(deltas).toEqual(["Hi"]);
  }
});

test("a compressed reply, stream or refusal is read, and one that inflates past the limit fails", async () => {
  const { ask, failure, provider } = await startWith("lab", undefined);
  const event = `data: ${JSON.stringify({ choices: [{ delta: { content: "Hi" }, finish_reason: "stop" }] })}\n\n`;
  for (const [encoding, compress] of Object.entries({ gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync })) {
    const headers = { "content-encoding": encoding };
    provider.answer = () => ({ headers, page: compress(JSON.stringify(hi({}).json)) });
    expect((await ask("lab/m")).text).toBe("Hi");
    provider.answer = () => ({ headers: { ...headers, "content-type": "text/event-stream" }, page: compress(event) });
    expect((await ask("lab/m", {}, STREAMED)).text).toBe("Hi");
    provider.answer = () => ({ status: 401, headers, page: compress(JSON.stringify(refusal("Wrong key").json)) });
    expect((await failure("lab/m")).message).toBe("Wrong key");
  }
  provider.answer = () => ({
    headers: { "content-encoding": "gzip" },
    page: gzipSync(Buffer.alloc(65 * 2 ** 20), { level: 1 }),
  });
  expect((await failure("lab/m")).message).toContain("larger than 64 MB");
});

test.each([
  "`max_tokens` must be less than or equal to `8192`, the maximum value for `max_tokens` is less than the `context_window`",
  "max_tokens is too large: 29000. This model supports at most 8192 completion tokens, whereas you provided 29000.",
  "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
  "The maximum tokens you requested exceeds the model limit of 8192.",
])("a default limit is lowered to the maximum that a refusal names (%#)", async (message) => {
  const { ask, failure, provider } = await startWith("lab", ({ body = {} }) =>
    body.max_tokens > 8192 ? refusal(message) : hi(body),
  );
  const request = { maxOutputTokens: 29_000, minOutputTokens: 1000 };
  await ask("lab/m", request);
  expect((await ask("lab/m", request)).outputLimit).toBe(8192);
  expect(provider.requests.flatMap(({ body }) => body?.max_tokens ?? [])).toEqual([29_000, 8192, 8192]);
  expect((await failure("lab/m", { maxOutputTokens: 29_000 })).kind).toBe("bad_request");
});

test("a default limit is lowered to a window that only a refusal names, unless the input is what fills it", async () => {
  const message = "This model's maximum context length is 8192 tokens. However, you requested more.";
  const { ask, failure, provider } = await startWith("lab", ({ body = {}, text }) =>
    body.max_tokens + text.length / 4 > 8192 ? refusal(message) : hi(body),
  );
  const request = { maxOutputTokens: 29_000, minOutputTokens: 1000 };
  expect((await failure("lab/m", { ...request, messages: [user("word ".repeat(8000))] })).kind).toBe("overflow");
  await ask("lab/m", { ...request, messages: [user("word ".repeat(100))] });
  expect((await ask("lab/m", { ...request, messages: [user("word ".repeat(100))] })).outputLimit).toBeGreaterThan(7900);
  expect(provider.requests.filter(({ body }) => body)).toHaveLength(4);
});
