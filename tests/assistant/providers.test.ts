import { LLMock } from "@copilotkit/aimock";
import { expect, onTestFinished, test } from "vitest";
import { startApp } from "../support/app.ts";
import { newChat } from "../support/chat.ts";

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
