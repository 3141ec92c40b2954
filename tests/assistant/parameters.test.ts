import { describe, expect, test } from "vitest";
import { newChat, startChat } from "../support/chat.ts";
import { startFamily } from "./family.ts";

const PARAMETERS = {
  reasoning_effort: "low",
  seed: 7,
  stop: ["END"],
  extra_body: { top_k: 20 },
  extra_headers: { "X-Team": "support" },
};
const SENT = { body: { reasoning_effort: "low", seed: 7, stop: ["END"], top_k: 20 }, headers: { "x-team": "support" } };

async function startWith(assistant_parameters, options = {}) {
  const started = await startChat(undefined, options);
  await started.app.call("update_settings", { assistant_parameters });
  return started;
}

describe("the assistant's parameters", () => {
  test("those in the settings are sent, and a conversation's own go before them", async () => {
    const { app, model, chat } = await startWith({ ...PARAMETERS, max_tokens: 3000 });
    await app.call("set_conversation_parameters", { id: chat.id, parameters: { seed: 8 } });
    await app.restart();
    await chat.send("Hi");
    expect(await model.nextRequest()).toMatchObject({ ...SENT, body: { ...SENT.body, seed: 8, max_tokens: 3000 } });
  });

  test("a conversation with a model of its own takes none from the settings", async () => {
    const { app, model } = await startWith({ ...PARAMETERS, max_tokens: 3000 });
    await (await newChat(app, { model: "custom/other" })).send("Hi");
    const { body, headers } = await model.nextRequest();
    expect([body.max_tokens, body.seed, headers["x-team"]]).toEqual([8192, undefined, undefined]);
  });

  test.each([
    ["on the same model take the assistant's", {}, 3000],
    ["on another model take none", { subagent_model: "custom/cheap" }, 8192],
    ["take their own", { subagent_parameters: { max_tokens: 500 } }, 500],
  ])("sub-agents %s", async (_, settings, limit) => {
    const { next } = await startFamily(["A"], {
      settings: { assistant_parameters: { max_tokens: 3000 }, ...settings },
    });
    expect((await next("A")).body.max_tokens).toBe(limit);
  });

  test("no agent can read or set them", async () => {
    const { app, chat } = await startWith(PARAMETERS);
    for (const name of ["get_settings", "update_settings", "set_conversation_parameters"]) {
      await expect(app.asAgent(name, { id: chat.id, parameters: {} })).rejects.toMatchObject({ status: 403 });
    }
  });
});

describe("the output limit", () => {
  const REASONING = { reasoning_effort: "high" };

  test("a model that reasons gets room for it, in a reply and in a summary", async () => {
    const { model, chat } = await startWith({ ...PARAMETERS, ...REASONING });
    await chat.send("Hi");
    const first = await model.nextRequest();
    first.reply("Hello");
    await chat.send("More");
    (await model.nextRequest()).fail(400, { code: "context_length_exceeded", message: "Too long" });
    const summary = await model.nextRequest();
    expect(summary).toMatchObject({ body: { tool_choice: "none", ...REASONING }, headers: SENT.headers });
    expect([first.body.max_tokens, summary.body.max_tokens]).toEqual([25_000 + 8192, 25_000 + 4000]);
  });

  test.each([REASONING, { max_tokens: 100_000 }])("with %o, a request still fits the smallest window", async (set) => {
    const { model, chat } = await startWith(set, { window: 16_000 });
    await chat.send("Hi");
    const { body } = await model.nextRequest();
    const { context_tokens } = (await chat.summary()).context_usage;
    expect(body.max_tokens).toBeGreaterThan(16_000 / 6);
    expect(body.max_tokens + context_tokens).toBeLessThanOrEqual(16_000);
  });

  test("under a tight budget the default is lowered, and one that the user chose is not", async () => {
    const { app, model, chat } = await startWith(REASONING);
    await chat.auto(true, { tokens: 40_000 });
    await chat.send("Hi");
    const request = await model.nextRequest();
    expect(request.body.max_tokens).toBeGreaterThanOrEqual(8192);
    expect(request.body.max_tokens).toBeLessThan(33_192);
    request.reply("Hello");
    await app.call("update_settings", { assistant_parameters: { max_tokens: 33_192 } });
    await chat.send("More");
    await chat.becomes("awaiting_consent");
  });

  test("a reply that is all reasoning says what to raise", async () => {
    const { model, chat } = await startChat();
    await chat.send("Hi");
    (await model.nextRequest()).reply({ text: "<think>Let me see", finish: "length" });
    await chat.becomes({ can_retry: true });
    expect((await chat.state()).entries.at(-1).message).toMatch(/output limit.*--max-tokens/);
  });
});
