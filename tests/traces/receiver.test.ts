import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { makeProject } from "../support/workspace.ts";
import {
  allTraces,
  exchange,
  exchanges,
  exportOf,
  modelCall,
  post,
  START,
  send,
  span,
  storedIn,
  traceId,
} from "./support.ts";

const bearer = (key: string) => ({ authorization: `Bearer ${key}` });
const PROTOBUF = { "content-type": "application/x-protobuf" };
const jsonOf = (spans: object[]) => JSON.stringify(exportOf(spans));

test("a trace key sends to its own project, can do nothing else, and stops working when revoked", async () => {
  const app = await startApp();
  const [first, second] = [await makeProject(app), await makeProject(app)];
  const { id, key } = await app.call("create_trace_key", { project_id: second.id });
  expect(await send(app, [exchange(0)], bearer(key))).toEqual({});
  expect(await allTraces(app, { project_id: first.id })).toEqual([]);
  expect(await allTraces(app, { project_id: second.id })).toMatchObject([{ input: "Question 0", output: "Answer 0" }]);
  expect((await app.request("/api/traces", { headers: bearer(key) })).status).toBe(401);
  expect((await fetch(`${app.url()}/?token=${key}`, { redirect: "manual" })).status).toBe(401);

  const stored = await app.wired().platform.store.db.selectFrom("trace_keys").selectAll().execute();
  expect(JSON.stringify([stored, await app.call("list_trace_keys", { project_id: second.id })])).not.toContain(key);
  await app.call("delete_trace_key", { id });
  const refused = await post(app, jsonOf([exchange(1)]), bearer(key));
  expect([refused.status, await refused.json()]).toEqual([401, { message: expect.stringMatching(/revoked/) }]);
});

test("a member's token sends traces, and neither a rater's nor a cookie does", async () => {
  const app = await startApp();
  const tokenOf = async (role: string) => (await app.call("add_person", { name: role, role })).token;
  const [cookie] = (await fetch(app.link(), { redirect: "manual" })).headers.get("set-cookie").split(";");
  const senders = [bearer(await tokenOf("member")), bearer(await tokenOf("rater")), { authorization: "", cookie }];
  const statuses = await Promise.all(senders.map(async (headers) => (await post(app, "{}", headers)).status));
  expect(statuses).toEqual([200, 403, 401]);
});

test("exports are taken in each compression, and empty ones succeed", async () => {
  const app = await startApp();
  const ways = Object.entries({ gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync });
  for (const [index, [encoding, compress]] of ways.entries()) {
    expect((await post(app, compress(jsonOf([exchange(index)])), { "content-encoding": encoding })).status).toBe(200);
  }
  expect(await allTraces(app)).toHaveLength(3);
  const empty = await post(app, "", PROTOBUF);
  expect([empty.status, empty.headers.get("content-type"), await empty.text()]).toEqual([
    200,
    "application/x-protobuf",
    "",
  ]);
});

test("a request that can't be read gets a status that is not retried, and a message in its own encoding", async () => {
  const app = await startApp();
  const gzip = { "content-encoding": "gzip" };
  const cases = [
    ["{", {}, 400, /not valid JSON/],
    ['{"resourceSpans": 3}', {}, 400, /resourceSpans has the wrong type/],
    ["[]", {}, 400, /not an OTLP trace export/],
    ["{}", gzip, 400, /not compressed with gzip/],
    ["{}", { "content-encoding": "lz4" }, 415, /gzip, deflate or br/],
    ["{}", { "content-type": "text/plain" }, 415, /Content-Type/],
    [gzipSync(Buffer.alloc(21 * 2 ** 20, " ")), gzip, 413, /20 MiB/],
    [Buffer.alloc(21 * 2 ** 20, " "), {}, 413, /20 MiB/],
    [jsonOf(Array(100_001).fill({})), {}, 413, /100,000 spans/],
  ];
  for (const [body, headers, status, message] of cases) {
    const response = await post(app, body, headers);
    expect([response.status, await response.json()]).toEqual([status, { message: expect.stringMatching(message) }]);
  }
  const response = await post(app, Buffer.from([0x0a, 0x7f, 0x01]), PROTOBUF);
  const status = Buffer.from(await response.arrayBuffer());
  // A google.rpc.Status: field 2, its length, and the message.
  expect([response.status, status[0], status[1]]).toEqual([400, 0x12, status.length - 2]);
  expect(status.toString()).toContain("not an OTLP trace export");
});

test("bad spans are counted in a partial success, and the others are stored", async () => {
  const app = await startApp();
  const { partialSuccess } = await send(app, [
    { ...exchange(0), traceId: traceId(10).toUpperCase(), fieldOfTomorrow: 1, status: null },
    { ...exchange(1), traceId: "0".repeat(32) },
    { ...exchange(2), spanId: "nonsense" },
    { ...exchange(3), startTimeUnixNano: "yesterday" },
    exchange(4, { image: "x".repeat(5 * 2 ** 20) }),
  ]);
  expect(partialSuccess.rejectedSpans).toBe("4");
  expect(partialSuccess.errorMessage).toMatch(/traceId.*spanId.*startTimeUnixNano.*4 MiB/);
  expect(await allTraces(app)).toMatchObject([{ id: traceId(10) }]);
});

test("a trace takes 5,000 spans, and then only its root", async () => {
  const app = await startApp();
  const steps = Array.from({ length: 5002 }, (_, number) => span(0, number + 1, {}, { from: 1, to: 2 }));
  expect((await send(app, [...steps, exchange(0)])).partialSuccess.rejectedSpans).toBe("2");
  expect(await allTraces(app)).toMatchObject([{ span_count: 5001, input: "Question 0" }]);
});

test("a sender is told to try again while too many exports wait", async () => {
  const app = await startApp();
  await send(app, []);
  const { store } = app.wired().platform;
  const write = store.write;
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  store.write = (work) => released.then(() => write(work));
  const responses = exchanges(65).map((one) => post(app, jsonOf([one])));
  const refused = await Promise.race(responses);
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "2"]);
  release();
  await Promise.all(responses);
  expect(await allTraces(app)).toHaveLength(64);
});

test("spans that come late, out of order or twice make the same trace", async () => {
  const app = await startApp();
  const spansOf = (trace: number) => [
    span(trace, 0, { "session.id": "chat" }),
    span(trace, 1, { "gen_ai.operation.name": "invoke_agent", "gen_ai.usage.input_tokens": 2000 }),
    span(trace, 2, modelCall("First question", "Thinking"), { parent: 1, to: 100 }),
    span(
      trace,
      3,
      { "openinference.span.kind": "TOOL", "output.value": "42" },
      { status: { code: 2, message: "Slow" } },
    ),
    span(trace, 4, modelCall("Second question", "Done"), { parent: 1, from: 200, to: 900 }),
  ];
  const order = fc.shuffledSubarray([0, 0, 1, 2, 2, 3, 4], { minLength: 7 });
  const runs = fc.sample(fc.tuple(order, fc.integer({ min: 1, max: 6 })), { numRuns: 12, seed: 1 });
  for (const [trace, [numbers, cut]] of runs.entries()) {
    const spans = numbers.map((number) => spansOf(trace)[number]);
    await Promise.all([send(app, spans.slice(0, cut)), send(app, spans.slice(cut))]);
    expect(await app.call("get_trace", { id: traceId(trace) })).toMatchObject({
      name: "answer",
      session_id: "chat",
      input: "First question",
      output: "Done",
      error: "Slow",
      span_count: 5,
      started_at: START + trace * 1000,
      duration_ms: 1000,
      input_tokens: 2000,
      cost_usd: expect.closeTo(0.00042, 10),
    });
  }
  expect(await storedIn(app)).toMatchObject({ trace_count: 12, span_count: 60 });
});

test("of two steps that start in the same millisecond, the one that ended first is listed first", async () => {
  const app = await startApp();
  await send(app, [
    span(0, 0),
    span(0, 1, {}, { name: "generate", from: 0, to: 900 }),
    span(0, 2, {}, { name: "call the model", parent: 1, from: 0, to: 800 }),
    span(0, 3, {}, { name: "search", from: 0, to: 1 }),
  ]);
  const { spans } = await app.call("get_trace", { id: traceId(0) });
  expect(spans.map(({ name }) => name)).toEqual(["answer", "search", "generate", "call the model"]);
});

test("every span that was acknowledged survives a crash, and the rest can be sent again", async () => {
  const app = await startApp();
  const batches = Array.from({ length: 6 }, (_, batch) => exchanges(900).slice(batch * 150, batch * 150 + 150));
  const acknowledged = [];
  const sending = batches.map((batch) => send(app, batch).then(() => acknowledged.push(...batch)));
  await Promise.any(sending);
  await app.killAndRestart();
  await Promise.allSettled(sending);
  const ids = new Set((await allTraces(app)).map(({ id }) => id));
  expect(acknowledged.filter(({ traceId }) => !ids.has(traceId))).toEqual([]);
  for (const batch of batches) await send(app, batch);
  expect(await storedIn(app)).toMatchObject({ trace_count: 900, span_count: 900 });
});

const CHAT = [
  { role: "system", content: "Be brief." },
  { role: "user", content: "Hello" },
  { role: "assistant", content: "Hi" },
  { role: "user", content: "Price?" },
];
const numbered = (prefix: string, messages: object[]) =>
  Object.fromEntries(
    messages.flatMap((message, index) =>
      Object.entries(message).map(([field, it]) => [`${prefix}.${index}.${field}`, it]),
    ),
  );
const REPLY = { role: "assistant", content: "Ten." };

test("each way that the GenAI conventions have written a chat gives the same input and output", async () => {
  const app = await startApp();
  const old = { "gen_ai.system": "openai", "gen_ai.request.model": "gpt-4o-mini", "gen_ai.usage.prompt_tokens": 1000 };
  const inParts = (messages) => messages.map(({ role, content }) => ({ role, parts: [{ type: "text", content }] }));
  const ways = [
    [{ ...numbered("gen_ai.prompt", CHAT), ...numbered("gen_ai.completion", [REPLY]) }],
    [{ "gen_ai.prompt": JSON.stringify(CHAT), "gen_ai.completion": "Ten." }],
    [
      {},
      [
        ["gen_ai.content.prompt", { "gen_ai.prompt": JSON.stringify(CHAT) }],
        ["gen_ai.content.completion", { "gen_ai.completion": JSON.stringify([REPLY]) }],
      ],
    ],
    [
      {},
      [
        ...CHAT.map(({ role, content }) => [`gen_ai.${role}.message`, { content }]),
        ["gen_ai.choice", { message: JSON.stringify(REPLY), finish_reason: "stop" }],
      ],
    ],
    [
      {
        "gen_ai.system_instructions": [{ type: "text", content: "Be brief." }],
        "gen_ai.input.messages": inParts(CHAT.slice(1)),
        "gen_ai.output.messages": inParts([REPLY]),
      },
    ],
    [
      {},
      [
        [
          "gen_ai.client.inference.operation.details",
          { "gen_ai.input.messages": inParts(CHAT), "gen_ai.output.messages": inParts([REPLY]) },
        ],
      ],
    ],
  ];
  await send(
    app,
    ways.map(([attributes, events], trace) => span(trace, 0, { ...old, ...attributes }, { events })),
  );
  for (const trace of ways.keys()) {
    const { input, output, cost_usd, spans } = await app.call("get_trace", { id: traceId(trace) });
    expect([trace, input, output, cost_usd]).toEqual([trace, CHAT.slice(1), "Ten.", expect.closeTo(0.00015, 10)]);
    expect((await app.call("get_span", { id: traceId(trace), span_id: spans[0].id })).input_messages).toMatchObject(
      CHAT,
    );
  }
});

test("a trace's cost is unknown where one call has no price, and a reported cost wins", async () => {
  const app = await startApp();
  await send(app, [
    span(0, 1, modelCall("A", "B")),
    span(0, 2, { ...modelCall("A", "B"), "gen_ai.request.model": "our-own-model" }),
    span(1, 0, { ...modelCall("A", "B"), "llm.cost.total": 0.25 }),
  ]);
  expect(await allTraces(app)).toMatchObject([{ cost_usd: 0.25 }, { cost_usd: null, input_tokens: 2000 }]);
});

test("traces are found by text, and by each filter, a page at a time", async () => {
  const app = await startApp();
  await send(app, [
    ...exchanges(120, (number) => ({ "session.id": `chat-${number % 40}` })).slice(3),
    exchange(0, { "input.value": 'Say "Grüße"\nplease\u0000' }, { name: "greet", to: 9000 }),
    exchange(1, {}, { status: { code: 2 }, events: [["exception", { "exception.message": "Timed out" }]] }),
    exchange(2),
    span(2, 1, modelCall("Inner\nwörds", "More")),
  ]);
  const found = async (filter) => (await allTraces(app, filter)).map(({ id }) => Number.parseInt(id, 16) - 1);
  expect(await found({ search: '"GRÜßE"\nplease' })).toEqual([0]);
  expect(await found({ search: traceId(7) })).toEqual([7]);
  expect(await found({ search: "rank" })).toEqual([]);
  expect(await found({ search: "inner\nwörds" })).toEqual([]);
  expect(await found({ search: "inner\nwörds", in_spans: true })).toEqual([2]);
  expect(await found({ name: "greet", service: "bot", min_duration_ms: 5000 })).toEqual([0]);
  expect(await found({ failed: true, search: "timed out" })).toEqual([1]);
  expect(await found({ model: "gpt-4o-mini" })).toEqual([2]);
  expect(await found({ session_id: "chat-5" })).toEqual([85, 45, 5]);
  expect(await found({ since: START + 10_000, until: START + 12_000 })).toEqual([11, 10]);
  expect(await app.call("count_traces", { failed: false })).toEqual({ count: 119 });

  const first = await app.call("list_traces", { limit: 100 });
  const second = await app.call("list_traces", { limit: 100, cursor: first.next_cursor });
  expect([first.items.at(-1).input, second.items[0].input, second.items.length]).toEqual([
    "Question 20",
    "Question 19",
    20,
  ]);
  expect(await app.call("get_trace_overview")).toMatchObject({ names: ["answer", "greet"], models: ["gpt-4o-mini"] });
});
