import { expect, test } from "vitest";
import { createModels } from "../../src/models/index.ts";
import { startModel } from "../support/model.ts";
import { completion, HELLO, KEY, startModels, startProvider, startWith } from "./support.ts";

const listing = (...ids) => ({ json: { data: ids.map((id) => ({ id })) } });
const chatOrList = ({ body }) => (body ? completion({ content: "Hi" }) : listing("small", "large"));
const providerNamed = async (app, name) => (await app.call("list_providers")).items.find((each) => each.name === name);

test("settings have defaults, change one at a time and survive a restart", async () => {
  const { app } = await startWith("lab", chatOrList);
  expect(await app.call("get_settings")).toMatchObject({
    assistant_model: null,
    max_subagents: 8,
    subagent_max_rounds: 50,
    subagent_max_minutes: 30,
  });
  await app.call("update_settings", { assistant_model: "lab/large", default_budget: { tokens: 1000 } });
  await app.call("update_settings", { max_subagents: 3 });
  await app.restart();
  const { assistant_model, default_budget, max_subagents } = await app.call("get_settings");
  expect([assistant_model, default_budget, max_subagents]).toEqual(["lab/large", { tokens: 1000 }, 3]);
});

test("a mistake is refused with its cause, and nothing is saved", async () => {
  const { app } = await startModels();
  for (const [name, input, words] of [
    [
      "update_settings",
      { assistant_model: "opnai/gpt-5", max_rounds: 3 },
      'no provider named "opnai". The providers are: openai,',
    ],
    ["update_settings", { assistant_model: "gpt-5" }, "PROVIDER/NAME"],
    ["update_settings", { subagent_model: "anthropic/claude" }, "Set ANTHROPIC_API_KEY"],
    ["update_settings", { assistant_model: "custom/local" }, "--base-url"],
    ["save_provider", { name: "lab" }, "give its base_url"],
    ["save_provider", { name: "lab", base_url: "localhost:8080" }, "http or https"],
    ["save_provider", { name: "lab", base_url: "http://me:secret@localhost/v1" }, "no password"],
    ["save_provider", { name: "custom", api_key: KEY }, "Give the base_url"],
    ["save_provider", { name: "openai", api_key: "two words" }, "no spaces"],
    ["save_model_override", { model: "nobody/model", price: { input: 1, output: 1 } }, "no provider named"],
  ]) {
    expect(await app.refusal(name, input)).toMatchObject({ status: 400, message: expect.stringContaining(words) });
  }
  expect((await app.call("get_settings")).max_rounds).not.toBe(3);
  expect((await app.call("list_providers")).items.filter(({ saved }) => saved)).toEqual([]);
});

test("the command line's model and address win over the saved ones, and get no saved key", async () => {
  const model = await startModel(() => "Hi");
  const { app, ask, provider } = await startWith("custom", chatOrList, { model });
  expect(await app.call("get_settings")).toMatchObject({
    assistant_model: "custom/assistant",
    assistant_model_pinned: true,
  });
  expect((await app.refusal("update_settings", { assistant_model: "custom/other" })).message).toContain("--model");
  await ask("custom/task");
  expect(model.requests[0].headers.authorization).toBeUndefined();
  expect(provider.requests).toEqual([]);
});

test("a bad --model or --base-url is named at the start", async () => {
  const { app } = await startModels();
  for (const [options, words] of [
    [{ model: "gpt-5" }, "PROVIDER/NAME"],
    [{ model: "opnai/gpt-5" }, "no provider named"],
    [{ model: "openai/gpt-5" }, "Set OPENAI_API_KEY"],
    [{ model: "custom/local", baseUrl: "localhost" }, "--base-url is not valid"],
  ]) {
    await expect(createModels(app.wired().platform, options).checkOptions()).rejects.toThrow(words);
  }
});

test("a saved key is sent to its provider, is never returned, and doesn't follow a change of address", async () => {
  const { app, ask, provider, store } = await startWith("lab", chatOrList);
  const limited = await app.call("save_provider", {
    name: "lab",
    max_concurrency: 2,
    base_url: `${provider.url}/v1/chat/completions`,
  });
  await ask("lab/small");
  expect(provider.requests).toMatchObject([
    { path: "/v1/chat/completions", headers: { authorization: `Bearer ${KEY}` } },
  ]);
  expect(limited).toMatchObject({ key_source: "settings", connected: true, built_in: false });
  expect(JSON.stringify([limited, await app.call("list_providers"), app.logs])).not.toContain(KEY);

  const elsewhere = await startProvider(chatOrList);
  await app.call("save_provider", { name: "lab", base_url: elsewhere.url });
  await ask("lab/small");
  expect(elsewhere.requests[0].headers.authorization).toBeUndefined();
  expect(await store().db.selectFrom("secrets").selectAll().execute()).toEqual([]);
});

test("a run config's own address gets no key", async () => {
  const { models, open } = await startWith("custom", chatOrList);
  const elsewhere = await startProvider(chatOrList);
  const options = { account: open(), signal: new AbortController().signal, priority: "job" };
  await models().call({ model: "custom/small", base_url: elsewhere.url }, HELLO, options);
  expect(elsewhere.requests[0].headers.authorization).toBeUndefined();
});

test("the environment's key goes only to the environment's address", async () => {
  const [usual, elsewhere] = [await startProvider(() => listing("gpt-5")), await startProvider(() => listing("gpt-5"))];
  const { app } = await startModels({ env: { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: usual.url } });
  expect(await providerNamed(app, "openai")).toMatchObject({
    key_source: "environment",
    key_variable: "OPENAI_API_KEY",
  });
  expect(await app.call("test_provider", { name: "openai" })).toEqual({
    ok: true,
    message: "Connected. It lists 1 model.",
  });
  expect(usual.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);

  await app.call("save_provider", { name: "openai", base_url: elsewhere.url });
  expect((await app.refusal("test_provider", { name: "openai" })).message).toContain("Add a key for it in Settings");
  expect(elsewhere.requests).toEqual([]);
});

test("addresses in the environment are read as the providers' own tools write them", async () => {
  const env = {
    OLLAMA_HOST: "0.0.0.0",
    ANTHROPIC_BASE_URL: "http://localhost:1/",
    GOOGLE_GEMINI_BASE_URL: "http://localhost:1/v1beta",
  };
  const { app } = await startModels({ env });
  const addresses = Object.fromEntries(
    (await app.call("list_providers")).items.map((each) => [each.name, each.base_url]),
  );
  expect(addresses).toMatchObject({
    ollama: "http://127.0.0.1:11434/v1",
    anthropic: "http://localhost:1/v1",
    google: "http://localhost:1/v1beta",
  });
});

test("no provider is contacted until the user picks it, and an agent sees models and prices meanwhile", async () => {
  const openai = await startProvider(() => listing("gpt-5-mini", "text-embedding-3-small", "gpt-new"));
  const { app } = await startModels({ env: { OPENAI_API_KEY: KEY, OPENAI_BASE_URL: openai.url } });
  const mini = {
    model: "openai/gpt-5-mini",
    price: { input: 0.25, output: 2, cache_read: 0.025 },
    context_window: 400_000,
  };
  expect((await app.asAgent("list_models", { provider: "openai", search: "GPT-5-mini" })).items).toEqual([mini]);
  expect((await app.call("list_models")).providers).toMatchObject([{ name: "openai" }]);
  expect(openai.requests).toEqual([]);

  await app.call("update_settings", { assistant_model: "openai/gpt-5-mini" });
  expect((await app.asAgent("list_models")).items).toEqual([
    mini,
    { model: "openai/gpt-new", price: null, context_window: null },
  ]);
  await expect(app.asAgent("list_providers")).rejects.toThrow("Only a person");
  await expect(app.asAgent("update_settings", { max_rounds: 9 })).rejects.toThrow("Only a person");
});

test("a provider that fails doesn't hide the models of the others", async () => {
  const { app } = await startWith("lab", chatOrList);
  const wrong = await startProvider(() => ({ json: "<html>" }));
  await app.call("save_provider", { name: "wrong", base_url: wrong.url });
  const { items, providers } = await app.call("list_models", { search: "lab/" });
  expect(items.map(({ model }) => model)).toEqual(["lab/large", "lab/small"]);
  expect(providers).toContainEqual({ name: "wrong", models: 0, error: expect.stringContaining("most end in /v1") });
});

test("models are listed a page at a time, like everything else", async () => {
  const { app } = await startWith("lab", chatOrList);
  const first = await app.call("list_models", { provider: "lab", limit: 1 });
  expect(first).toMatchObject({ items: [{ model: "lab/large" }], total: 2 });
  expect(await app.call("list_models", { provider: "lab", cursor: first.next_cursor })).toMatchObject({
    items: [{ model: "lab/small" }],
    next_cursor: null,
  });
});

test("a price applies from the next call, and a removed provider fails calls with the way out", async () => {
  const { app, ask, failure } = await startWith("lab", chatOrList);
  expect((await ask("lab/small")).costUsd).toBeNull();
  await app.call("save_model_override", { model: "lab/small", price: { input: 0, output: 0 } });
  expect((await ask("lab/small")).costUsd).toBe(0);

  await app.call("delete_provider", { name: "lab" });
  expect(await failure("lab/small")).toMatchObject({ kind: "unavailable", needsUser: true });
  await app.call("save_model_override", { model: "lab/small" });
  expect((await app.call("list_model_overrides")).items).toEqual([]);
});
