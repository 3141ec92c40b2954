import { describe, expect, test } from "vitest";
import { MAX_TRIES, ModelFailure, retryWait } from "../../src/models/index.ts";
import { fakeClock } from "../support/clock.ts";
import { startModel } from "../support/model.ts";
import { completion, KEY, STREAMED, startModels, startProvider, startWith } from "./support.ts";

const gemini = (code, message, details) => ({ error: { code, message, details } });
const anthropic = (type, message, extra = {}) => ({ type: "error", error: { type, message, ...extra } });
const error = (message, fields = {}) => ({ error: { message, ...fields } });

const REFUSALS = {
  openai: [
    ["bad_key", 401, error("Incorrect API key provided", { code: "invalid_api_key" })],
    ["quota", 429, error("You exceeded your current quota", { code: "insufficient_quota" })],
    ["rate_limited", 429, error("Rate limit reached", { code: "rate_limit_exceeded" })],
    ["overflow", 400, error("Too long", { code: "context_length_exceeded" })],
    ["unavailable", 404, error("The model does not exist", { code: "model_not_found" })],
    ["bad_request", 400, error("Unsupported parameter")],
    ["transient", 408, error("Timed out")],
    ["transient", 409, error("Conflict")],
  ],
  anthropic: [
    ["transient", 529, anthropic("overloaded_error", "Overloaded")],
    ["overflow", 400, anthropic("invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum")],
    ["quota", 429, anthropic("rate_limit_error", "Limit", { details: { error_code: "enforced_spend_limit_reached" } })],
    ["quota", 400, anthropic("invalid_request_error", "Your credit balance is too low")],
  ],
  google: [
    ["quota", 429, gemini(429, "Quota exceeded", [{ violations: [{ quotaId: "GenerateRequestsPerDayPerProject" }] }])],
    [
      "rate_limited",
      429,
      gemini(429, "Quota exceeded for input token count", [{ violations: [{ quotaId: "PerMinute" }] }]),
    ],
    ["bad_key", 400, gemini(400, "API key not valid", [{ reason: "API_KEY_INVALID" }])],
    ["overflow", 400, gemini(400, "The input token count (2000000) exceeds the maximum")],
  ],
  openrouter: [
    ["quota", 402, error("Insufficient credits")],
    ["rate_limited", 402, error("Too much in flight"), { "retry-after": "0" }],
    ["overflow", 400, error("This endpoint's maximum context length is 8192 tokens")],
    ["bad_request", 403, error("Your input was flagged", { metadata: { reasons: ["violence"] } })],
    ["transient", 200, error("Upstream failed", { code: 502 })],
    ["rate_limited", 200, error("Slow down", { code: 429 })],
  ],
  custom: [
    ["transient", 503, error("Loading model")],
    ["unavailable", 405, error("Method Not Allowed")],
    ["unavailable", 200, error("Unexpected endpoint or method. (POST /chat/completions)")],
    ["overflow", 400, error("The request is too large", { type: "exceed_context_size_error", n_ctx: 4096 })],
    ["overflow", 400, error("The model is loaded with context length of only 4096 tokens")],
    ["overflow", 400, error("Cannot truncate prompt with n_keep (15028) >= n_ctx (7424)")],
    ["overflow", 500, error("Context size has been exceeded")],
  ],
};

test.each(Object.entries(REFUSALS))(
  "%s's failures are classed, in its own words and with no retry",
  async (name, cases) => {
    const { failure, provider } = await startWith(name, undefined);
    for (const [kind, status, json, headers] of cases) {
      provider.answer = () => ({ status, json, headers });
      for (const mode of [{}, STREAMED]) {
        expect(await failure(`${name}/some-model`, {}, mode)).toMatchObject({ kind, message: json.error.message });
      }
    }
    expect(provider.requests).toHaveLength(2 * cases.length);
  },
);

test("the wait is read from either header, from a date, or from Gemini's body", async () => {
  const clock = fakeClock();
  const { failure, provider } = await startWith("google", undefined, { clock });
  const waits = [];
  for (const [headers, details] of [
    [{ "retry-after-ms": "1500", "retry-after": "2" }],
    [{ "retry-after": "120" }],
    [{ "retry-after": new Date(clock.now() + 30_000).toUTCString() }],
    [{}, [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "7.5s" }]],
    [{ "retry-after": "soon" }],
  ]) {
    provider.answer = () => ({ status: 503, headers, json: gemini(503, "Busy", details) });
    waits.push((await failure("google/gemini")).details.retryAfterMs);
  }
  expect(waits).toEqual([1500, 120_000, 30_000, 7500, undefined]);
});

const openaiText = [
  { type: "response.created", response: { id: "r", created_at: 1, model: "m" } },
  { type: "response.output_item.added", output_index: 0, item: { type: "message", id: "m1" } },
  { type: "response.output_text.delta", item_id: "m1", delta: "Hel" },
];
const anthropicText = [
  { type: "message_start", message: { id: "m", model: "m", usage: { input_tokens: 5 } } },
  { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
  { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "Hel" } },
];
const geminiText = [{ candidates: [{ content: { role: "model", parts: [{ text: "Hel" }] } }] }];
const chatText = [{ choices: [{ delta: { content: "Hel" } }] }];

describe.each([
  [
    "openai",
    openaiText,
    { type: "error", sequence_number: 3, error: { type: "server_error", code: "server_error", message: "It broke" } },
  ],
  ["anthropic", anthropicText, anthropic("overloaded_error", "It broke")],
  ["google", geminiText, gemini(503, "It broke")],
  ["openrouter", chatText, { ...error("It broke", { code: 502 }), choices: [{ delta: {}, finish_reason: "error" }] }],
  ["custom", chatText, { error: "It broke" }],
])("a stream from %s", (name, start, last) => {
  test("fails if it is cut cleanly, or carries an error after some text", async () => {
    const { failure, provider, spent } = await startWith(name, () => ({ events: start }));
    const deltas = [];
    const cut = await failure(`${name}/some-model`, {}, { onDelta: (delta) => deltas.push(delta) });
    expect(deltas).toEqual([{ type: "text", text: "Hel" }]);
    expect(cut).toMatchObject({ kind: "transient", message: expect.stringContaining("finish reason") });
    expect((await spent()).unconfirmed_tokens).toBeGreaterThan(100);

    provider.answer = () => ({ events: [...start, last] });
    expect(await failure(`${name}/some-model`, {}, STREAMED)).toMatchObject({ kind: "transient", message: "It broke" });
  });
});

test("a broken connection is transient, and a server that is down is unreachable and costs nothing", async () => {
  const model = await startModel();
  const { failure, spent } = await startModels({ model });
  const plain = failure("custom/task");
  (await model.nextRequest()).drop();
  expect(await plain).toMatchObject({ kind: "transient", retryable: true });

  const streamed = failure("custom/task", {}, { onDelta: () => request.drop() });
  const request = await model.nextRequest();
  request.stream("Hel");
  expect(await streamed).toMatchObject({ kind: "transient", message: expect.stringContaining("other side closed") });

  const before = await spent();
  model.close();
  expect(await failure("custom/task")).toMatchObject({
    kind: "unreachable",
    message: expect.stringContaining("ECONNREFUSED"),
  });
  expect(await spent()).toEqual(before);
});

test("an answer that is not a completion, or a long error page, gives a short and clear failure", async () => {
  const { failure, provider } = await startWith("custom", () => ({ json: { hello: "world" } }));
  expect(await failure("custom/task")).toMatchObject({
    kind: "transient",
    message: expect.stringContaining('{"hello":"world"}'),
  });
  provider.answer = () => ({ status: 502, json: "x".repeat(100_000) });
  expect((await failure("custom/task")).message.length).toBeLessThanOrEqual(2000);
  provider.answer = () => ({ status: 500, json: undefined });
  expect((await failure("custom/task")).message).toBe("The provider answered with status 500.");
});

test("a refusal in no known shape is shown whole, and the input that it quotes doesn't class it", async () => {
  const json = { detail: [{ loc: ["body", "max_tokens"], msg: "Too large", input: "The prompt is too long" }] };
  const { failure } = await startWith("custom", () => ({ status: 422, json }));
  expect(await failure("custom/task")).toMatchObject({
    kind: "bad_request",
    message: `The provider answered with status 422: ${JSON.stringify(json)}`,
  });
});

test("a key that such a refusal echoes in escapes is taken out too", async () => {
  const page = `{"errors": ["${KEY.replaceAll("-", "\\u002d")}"]}`;
  const { failure } = await startWith("custom", () => ({ status: 401, page }));
  expect((await failure("custom/task")).message).toBe('The provider answered with status 401: {"errors":["[key]"]}');
});

test("HTTPS_PROXY may lack its scheme, and one that is no address is named and costs nothing", async () => {
  const answer = () => completion({ content: "Hi" });
  const bare = await startWith("custom", answer, { env: { HTTPS_PROXY: "127.0.0.1:3128" } });
  expect((await bare.ask("custom/task")).text).toBe("Hi");
  const { failure, spent } = await startWith("custom", answer, { env: { HTTPS_PROXY: "http://me:se/cret@" } });
  expect(await failure("custom/task")).toMatchObject({
    kind: "unavailable",
    message: expect.stringMatching(/^HTTPS_PROXY is not(?!.*cret)/),
  });
  expect(await spent()).toBeUndefined();
});

test("a key in the environment that no header can carry is refused by its variable's name", async () => {
  const provider = await startProvider(() => completion({ content: "Hi" }));
  const { failure } = await startModels({ env: { OPENROUTER_BASE_URL: provider.url, OPENROUTER_API_KEY: `“${KEY}”` } });
  expect(await failure("openrouter/some-model")).toMatchObject({
    kind: "unavailable",
    message: expect.stringMatching(/^OPENROUTER_API_KEY holds a space or another character/),
  });
});

test("an address that answers with a web page is named as the cause, is not retried, and costs nothing", async () => {
  const { failure, provider, spent } = await startWith("custom", () => ({
    page: "\n<!DOCTYPE html><title>Chat</title>",
  }));
  for (const mode of [{}, STREAMED]) {
    expect(await failure("custom/task", {}, mode)).toMatchObject({
      retryable: false,
      message: expect.stringContaining(`${provider.url}/v1/chat/completions answered with a web page`),
    });
  }
  expect(await spent()).toMatchObject({ calls: 2, usd: 0, tokens: 0, unconfirmed_tokens: 0 });
});

test("a key that the provider echoes is taken out of the failure and of the connection test", async () => {
  const { app, failure } = await startWith("openai", () => ({ status: 401, json: error(`Incorrect API key: ${KEY}`) }));
  const refused = await failure("openai/gpt-5");
  expect([refused.message, refused.cause]).toEqual(["Incorrect API key: [key]", undefined]);
  expect(await app.call("test_provider", { name: "openai" })).toEqual({
    ok: false,
    message: "Incorrect API key: [key]",
  });
});

test("a redirect is not followed", async () => {
  const elsewhere = await startProvider(() => completion({ content: "Hi" }));
  const { failure } = await startWith("custom", () => ({ status: 307, headers: { location: elsewhere.url } }));
  expect(await failure("custom/task")).toMatchObject({
    kind: "unavailable",
    message: expect.stringContaining(elsewhere.url),
  });
  expect(elsewhere.requests).toEqual([]);
});

test("retries wait 1, 2, 5, 10, 20, 30 and four times 60 seconds, within 15%, or as long as the provider asks", () => {
  const busy = new ModelFailure("transient", "Busy");
  [1, 2, 5, 10, 20, 30, 60, 60, 60, 60].forEach((seconds, index) => {
    const waits = Array.from({ length: 50 }, () => retryWait(busy, index + 1));
    expect(Math.min(...waits)).toBeGreaterThanOrEqual(seconds * 850);
    expect(Math.max(...waits)).toBeLessThanOrEqual(seconds * 1150);
    expect(new Set(waits).size).toBeGreaterThan(1);
  });
  expect([MAX_TRIES, retryWait(busy, MAX_TRIES), retryWait(busy, 3, 3)]).toEqual([11, null, null]);
  expect(retryWait(new ModelFailure("rate_limited", "Wait", { retryAfterMs: 300_000 }), 1)).toBe(300_000);
  expect(retryWait(new ModelFailure("quota", "Spent"), 1)).toBeNull();
});

test("a history that an adapter can't express is a bad request, and costs nothing", async () => {
  const { failure, provider, spent } = await startWith("google", undefined);
  const messages = [
    { role: "user", text: "Hello" },
    { role: "system", text: "Be brief." },
  ];
  expect(await failure("google/gemini", { messages })).toMatchObject({
    kind: "bad_request",
    message: expect.stringContaining("system messages"),
  });
  expect([provider.requests, await spent()]).toEqual([[], undefined]);
});

test("a stream that carries an error is hung up on, whatever is still coming", async () => {
  const model = await startModel();
  const { failure } = await startModels({ model });
  const failed = failure("custom/task", {}, STREAMED);
  const request = await model.nextRequest();
  request.sendChunk(error("It broke"));
  for (let piece = 0; piece < 2000; piece++) request.stream("More text");
  expect((await failed).message).toBe("It broke");
  expect(await request.abandoned).toBe(true);
});
