import { expect, test } from "vitest";
import { withoutReasoning } from "../../src/core/models/messages.ts";
import { call, claude, outputText, replaying, responses, result, sent, tools, user } from "./protocols.ts";
import { completion, KEY, STREAMED, startWith } from "./support.ts";

test("Anthropic is asked to cache only where requests grow, and cached tokens get the catalogue's rates", async () => {
  const usage = { input_tokens: 100, cache_read_input_tokens: 900, cache_creation_input_tokens: 200 };
  const { ask, provider } = await startWith("anthropic", () => claude(usage));
  const messages = [{ role: "system", text: "Be brief." }, user("Hello")];
  const reply = await ask("anthropic/claude-sonnet-4-5", { messages, cache: true }, { conversationId: "conv_1" });
  const mark = { type: "ephemeral" };
  expect(sent(provider)).toMatchObject({ max_tokens: 100, cache_control: mark, system: [{ cache_control: mark }] });
  expect(provider.requests[0].headers).toMatchObject({ "x-api-key": KEY, "x-whetstone-conversation-id": "conv_1" });
  expect(reply.usage).toEqual({
    input_tokens: 1200,
    output_tokens: 5,
    cache_read_tokens: 900,
    cache_write_tokens: 200,
  });
  expect(reply.costUsd).toBeCloseTo((100 * 3 + 900 * 0.3 + 200 * 3.75 + 5 * 15) / 1e6, 12);

  await ask("anthropic/claude-sonnet-4-5", { messages });
  expect(JSON.stringify(sent(provider))).not.toContain("cache_control");
});

test("a long input is charged at the model's higher tier", async () => {
  const { ask } = await startWith("anthropic", () => claude({ input_tokens: 300_000, output_tokens: 1000 }));
  expect((await ask("anthropic/claude-sonnet-4-5")).costUsd).toBeCloseTo(0.3 * 6 + 0.001 * 22.5, 12);
});

test("the provider's own finish reason is kept beside ours", async () => {
  const { ask, provider } = await startWith("anthropic", undefined);
  for (const [rawFinish, finish] of [
    ["model_context_window_exceeded", "length"],
    ["refusal", "refusal"],
  ]) {
    provider.answer = () => claude({}, rawFinish);
    expect(await ask("anthropic/claude-sonnet-4-5")).toMatchObject({ finish, rawFinish });
  }
});

test("Claude's streamed thinking is replayed with its signature, until it is dropped", async () => {
  const block = (index, content_block, ...deltas) => [
    { type: "content_block_start", index, content_block },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
  const events = [
    { type: "message_start", message: { id: "m", model: "m", usage: { input_tokens: 5 } } },
    ...block(
      0,
      { type: "thinking", thinking: "" },
      { type: "thinking_delta", thinking: "Hmm" },
      { type: "signature_delta", signature: "sig" },
    ),
    ...block(1, { type: "redacted_thinking", data: "hidden" }),
    ...block(
      2,
      { type: "tool_use", id: "t1", name: "look", input: {} },
      { type: "input_json_delta", partial_json: '{"a":1}' },
    ),
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 9 } },
    { type: "message_stop" },
  ];
  const { ask, provider } = await startWith("anthropic", () => ({ events }));
  const reply = await ask("anthropic/claude-sonnet-4-5", { tools }, STREAMED);
  await ask("anthropic/claude-sonnet-4-5", replaying(reply), STREAMED);
  const toolUse = { type: "tool_use", id: "t1", name: "look", input: { a: 1 } };
  expect(sent(provider).messages[1].content).toEqual([
    { type: "thinking", thinking: "Hmm", signature: "sig" },
    { type: "redacted_thinking", data: "hidden" },
    toolUse,
  ]);
  await ask("anthropic/claude-sonnet-4-5", replaying({ ...reply, parts: withoutReasoning(reply.parts) }), STREAMED);
  expect(sent(provider).messages[1].content).toEqual([toolUse]);
});

test("OpenAI stores nothing, gets its encrypted reasoning back, and warns of a dropped temperature", async () => {
  const output = [
    { type: "reasoning", id: "rs_1", encrypted_content: "secret", summary: [] },
    { type: "function_call", id: "fc_1", call_id: "c1", name: "look", arguments: "{}" },
  ];
  const { ask, provider } = await startWith("openai", () => responses(output));
  const reply = await ask("openai/gpt-5", { tools, temperature: 0.2 });
  expect(reply.warnings).toEqual([expect.stringContaining("temperature")]);
  await ask("openai/gpt-5", replaying(reply));
  expect(sent(provider)).toMatchObject({
    store: false,
    include: ["reasoning.encrypted_content"],
    tools: [{ strict: false }],
  });
  expect(sent(provider).input[1]).toMatchObject({ type: "reasoning", encrypted_content: "secret" });
});

test("Gemini gets its thought signature back", async () => {
  const parts = [{ functionCall: { name: "look", args: {} }, thoughtSignature: "sig" }];
  const events = [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] }];
  const { ask, provider } = await startWith("google", () => ({ events }));
  const reply = await ask("google/gemini-3-pro-preview", { tools }, STREAMED);
  expect(reply.finish).toBe("tool_calls");
  await ask("google/gemini-3-pro-preview", replaying(reply), STREAMED);
  expect(sent(provider).contents[1].parts).toMatchObject(parts);
});

test("OpenRouter gets its reasoning details back whole, streamed or not", async () => {
  const piece = { type: "reasoning.text", index: 0, format: "anthropic-claude-v1" };
  const encrypted = { type: "reasoning.encrypted", index: 1, data: "hidden" };
  const reasoning_details = [{ ...piece, text: "Let me see", signature: "sig" }, encrypted];
  const tool_calls = [{ index: 0, id: "c1", type: "function", function: { name: "look", arguments: "{}" } }];
  const events = [
    {
      choices: [{ delta: { reasoning: "Let me", reasoning_details: [{ ...piece, text: "Let me", signature: null }] } }],
    },
    { choices: [{ delta: { reasoning: " see", reasoning_details: [{ ...piece, text: " see" }] } }] },
    { choices: [{ delta: { reasoning_details: [{ ...piece, signature: "sig" }, encrypted] } }] },
    { choices: [{ delta: { tool_calls }, finish_reason: "tool_calls" }] },
  ];
  const { ask, provider } = await startWith("openrouter", ({ body }) =>
    body.stream ? { events } : completion({ reasoning: "Let me see", reasoning_details, tool_calls }),
  );
  for (const mode of [{}, STREAMED]) {
    const reply = await ask("openrouter/anthropic/claude-sonnet-4.5", { tools }, mode);
    expect(reply.parts[0]).toMatchObject({ type: "reasoning", text: "Let me see" });
    await ask("openrouter/anthropic/claude-sonnet-4.5", replaying(reply), mode);
    expect(sent(provider).model).toBe("anthropic/claude-sonnet-4.5");
    expect(sent(provider).messages[1].reasoning_details).toEqual(reasoning_details);
  }
});

test("a compatible server in front of Gemini gets the thought signature back", async () => {
  const extra_content = { google: { thought_signature: "sig" } };
  const tool_calls = [{ id: "c1", type: "function", function: { name: "look", arguments: "{}" }, extra_content }];
  const { ask, provider } = await startWith("custom", () => completion({ tool_calls }));
  await ask("custom/gemini", replaying(await ask("custom/gemini", { tools })));
  expect(sent(provider).messages[1].tool_calls).toEqual(tool_calls);
});

test("a history is mended: no empty text, no result without its call, no call without a result", async () => {
  const { ask, provider } = await startWith("custom", () => completion({ content: "Hi" }));
  const messages = [
    result("compacted"),
    user("Go"),
    { role: "assistant", parts: [{ type: "text", text: " " }] },
    user(""),
    { role: "assistant", parts: [call("a", '{"broken'), call("b")] },
    result("a"),
    user("And?"),
  ];
  await ask("custom/task", { messages, tools });
  expect(sent(provider).messages).toMatchObject([
    { role: "user", content: "Go" },
    { role: "assistant", tool_calls: [{ id: "a", function: { arguments: "{}" } }, { id: "b" }] },
    { role: "tool", tool_call_id: "a", content: "Found" },
    { role: "tool", tool_call_id: "b" },
    { role: "user", content: "And?" },
  ]);
});

test("a template that insists on turns gets them, known by the model's name or by its complaint", async () => {
  const roles = ({ messages }) => messages.map(({ role }) => role).join(" ");
  const { ask, provider } = await startWith("custom", ({ body }) =>
    /(user|tool) user/.test(roles(body))
      ? {
          status: 500,
          json: { error: { message: "Conversation roles must alternate user/assistant/user/assistant/..." } },
        }
      : completion({ content: "Hi" }),
  );
  const messages = [user("One"), user("Two"), { role: "assistant", parts: [call("a")] }, result("a"), user("Three")];
  await ask("custom/Mistral-Small", { messages, tools });
  expect(roles(sent(provider))).toBe("user assistant tool assistant user");
  expect(sent(provider).messages[0].content).toBe("One\n\nTwo");
  expect(provider.requests).toHaveLength(1);

  await ask("custom/local", { messages, tools });
  await ask("custom/local", { messages, tools });
  expect(provider.requests).toHaveLength(4);
});

test("a schema is strict only where OpenAI can enforce it, and is put into words where it takes none", async () => {
  const { ask, provider } = await startWith("openai", () => responses([outputText("{}")]));
  const properties = { labels: { type: "array", items: { type: "string" } } };
  const closed = { type: "object", properties, required: ["labels"], additionalProperties: false };
  const nested = { ...closed, properties: { labels: { type: "object", properties } } };
  for (const [schema, strict] of [
    [closed, true],
    [{ ...closed, required: [] }, false],
    [nested, false],
  ]) {
    await ask("openai/gpt-4.1", { schema });
    expect(sent(provider).text.format).toMatchObject({ type: "json_schema", strict, schema });
  }
  await ask("openai/gpt-4.1", { schema: properties.labels });
  expect(sent(provider).text).toBeUndefined();
  expect(sent(provider).input[0].content).toContain(JSON.stringify(properties.labels));
});

const logprobs = [
  {
    token: "4",
    logprob: -0.1,
    top_logprobs: [
      { token: "4", logprob: -0.1 },
      { token: "5", logprob: -2.4 },
    ],
  },
];

test("OpenAI's log-probabilities are read", async () => {
  const { ask, provider } = await startWith("openai", () => responses([outputText("4", logprobs)]));
  expect((await ask("openai/gpt-4.1", { topLogprobs: 5 })).logprobs).toEqual(logprobs);
  expect(sent(provider).top_logprobs).toBe(5);
});

test("a compatible server is asked for usage, a schema and log-probabilities, and may have none", async () => {
  const choices = [{ message: { content: "4" }, finish_reason: "stop", logprobs: { content: logprobs } }];
  const { ask, provider } = await startWith("custom", () => completion({}, { choices }));
  const schema = { type: "integer" };
  expect((await ask("custom/judge", { topLogprobs: 5, schema })).logprobs).toEqual(logprobs);
  expect(sent(provider)).toMatchObject({
    logprobs: true,
    top_logprobs: 5,
    response_format: { json_schema: { schema } },
  });

  provider.answer = () => completion({ content: "4" });
  expect((await ask("custom/judge", { topLogprobs: 5 })).logprobs).toBeNull();
  provider.answer = () => ({ events: [{ choices: [{ delta: { content: "4" }, finish_reason: "stop" }] }] });
  await ask("custom/judge", {}, STREAMED);
  expect(sent(provider).stream_options).toEqual({ include_usage: true });
});
