import { LLMock } from "@copilotkit/aimock";
import { expect, onTestFinished, test } from "vitest";
import { startWith } from "../models/support.ts";
import { startApp } from "../support/app.ts";
import { expectValidHistory, newChat } from "../support/chat.ts";
import { startModel } from "../support/model.ts";

test.each([
  ["openai", "gpt-5-mini", "/v1"],
  ["anthropic", "claude-sonnet-4-5", "/v1"],
  ["google", "gemini-2.5-flash", "/v1beta"],
])("a round with a tool call works against a mock of %s", async (name, model, path) => {
  const mock = new LLMock({ port: 0, host: "127.0.0.1" });
  const hasResult = ({ messages }) =>
    messages.some(({ role, content }) => role === "tool" && content.includes("Support"));
  mock.on({ predicate: hasResult }, { content: "You have one project." });
  mock.onMessage("What is there?", { toolCalls: [{ name: "call_operation", arguments: { name: "list_projects" } }] });
  await mock.start();
  onTestFinished(() => mock.stop());

  const app = await startApp();
  await app.call("create_project", { name: "Support" });
  await app.call("save_provider", { name, base_url: mock.url + path, api_key: "sk-test-0123456789" });
  await app.call("update_settings", { assistant_model: `${name}/${model}` });
  const chat = await newChat(app);
  await chat.send("What is there?");
  const { spent } = await chat.becomes("idle");

  expect((await chat.state()).entries).toMatchObject([
    { kind: "message" },
    { kind: "reply", calls: [{ name: "list_projects", result: { status: "ok" } }] },
    { kind: "reply", text: "You have one project." },
  ]);
  expect(spent.priced_usd + spent.unconfirmed_usd).toBeGreaterThan(0);
  const rounds = mock.getRequests().filter(({ method }) => method === "POST");
  expect(rounds.map(({ headers }) => headers["x-whetstone-conversation-id"])).toEqual([chat.id, chat.id]);
});

test("Anthropic is asked to cache, and each request extends the last, with its thinking replayed exactly", async () => {
  const block = (index, content_block, ...deltas) => [
    { type: "content_block_start", index, content_block },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
  const { app, provider } = await startWith("anthropic", ({ body }) => {
    if (!body) return { json: { data: [] } };
    const round = body.messages.length;
    const said =
      round < 5
        ? block(1, { type: "tool_use", id: `toolu_${round}`, name: "get_overview", input: {} })
        : block(1, { type: "text", text: "" }, { type: "text_delta", text: "Done" });
    const thought = [
      { type: "thinking_delta", thinking: "Let me look" },
      { type: "signature_delta", signature: `signed-${round}` },
    ];
    return {
      events: [
        { type: "message_start", message: { id: "m", model: body.model, usage: { input_tokens: 10 } } },
        ...block(0, { type: "thinking", thinking: "" }, ...thought),
        ...said,
        {
          type: "message_delta",
          delta: { stop_reason: round < 5 ? "tool_use" : "end_turn" },
          usage: { output_tokens: 5 },
        },
        { type: "message_stop" },
      ],
    };
  });
  const chat = await newChat(app, { model: "anthropic/claude-sonnet-4-5" });
  await chat.send("Look twice");
  await chat.becomes({ state: "idle", can_retry: false });
  await chat.auto();
  await chat.send("Thanks");
  await chat.becomes({ state: "idle", can_retry: false });

  const bodies = provider.requests.flatMap(({ body }) => body ?? []);
  expect(bodies).toHaveLength(4);
  for (const [index, { messages, ...rest }] of bodies.slice(1).entries()) {
    const { messages: earlier, ...before } = bodies[index];
    expect([rest, messages.slice(0, earlier.length)]).toEqual([before, earlier]);
    expect(rest.cache_control).toEqual({ type: "ephemeral" });
  }
  expect(bodies[3].messages[1].content[0]).toEqual({
    type: "thinking",
    thinking: "Let me look",
    signature: "signed-1",
  });
});

test("Gemini is given no object without properties, which it refuses or leaves empty", async () => {
  const { app, provider } = await startWith("google", () => ({ status: 400, json: {} }));
  const chat = await newChat(app, { model: "google/gemini-2.5-flash" });
  await chat.send("Hello");
  await chat.becomes("idle");
  const [{ functionDeclarations }] = provider.requests.find(({ body }) => body).body.tools;
  const fields = functionDeclarations.flatMap(({ parameters }) => Object.values(parameters.properties));
  expect(fields.filter((field) => field.type === "object" && !field.properties)).toEqual([]);
});

test("a made-up tool name, or the ids of another model's calls, never get later requests refused", async () => {
  const call = { name: "functions.get overview", id: "functions.get:0" };
  const model = await startModel(({ number }) => (number < 3 ? { calls: [call] } : "Done"));
  const app = await startApp();
  await app.call("save_provider", { name: "custom", base_url: model.url });
  const chat = await newChat(app);
  for (const assistant_model of ["custom/one", "custom/two"]) {
    await app.call("update_settings", { assistant_model });
    await chat.send("Hello");
    await chat.becomes("idle");
  }
  const [own, other] = model.requests.slice(2).map(({ body }) => body.messages.flatMap((it) => it.tool_calls ?? []));
  expect(own[0]).toMatchObject({ id: call.id, function: { name: "functions_get_overview" } });
  expect(new Set(other.map(({ id }) => id).filter((id) => /^[a-z0-9]{9}$/.test(id))).size).toBe(2);
  expectValidHistory(model.requests[3]);
});
