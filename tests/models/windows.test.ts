import { expect, test } from "vitest";
import { fakeClock } from "../support/clock.ts";
import { completion, startWith } from "./support.ts";

const user = (text) => ({ role: "user", text });

test.each([
  ["anthropic", { data: [{ id: "other" }, { id: "big", max_input_tokens: 123_000 }] }],
  ["google", { models: [{ name: "models/other" }, { name: "models/big", inputTokenLimit: 123_000 }] }],
  ["openrouter", { data: [{ id: "other" }, { id: "big", context_length: 123_000 }] }],
  ["vllm", { data: [{ id: "other" }, { id: "big", max_model_len: 123_000 }] }],
  ["llama", { data: [{ id: "any-name.gguf", meta: { n_ctx: 123_000 } }] }],
])("%s's window is read from its list of models, unless the user has set one", async (name, json) => {
  const { app, models } = await startWith(name, () => ({ json }));
  const model = `${name}/big`;
  expect(await models().window({ model })).toBe(123_000);
  await app.call("save_model_override", { model, context_window: 50_000 });
  expect(await models().window({ model })).toBe(50_000);
});

test("OpenAI's window comes from the catalogue", async () => {
  const { models } = await startWith("openai", () => ({ json: { data: [{ id: "gpt-5-mini" }] } }));
  expect(await models().window({ model: "openai/gpt-5-mini" })).toBe(400_000);
  expect(await models().window({ model: "openai/unheard-of" })).toBeNull();
});

test("Ollama is never sent more than fits the window that it has loaded", async () => {
  let loaded = [];
  const clock = fakeClock();
  const { ask, failure, provider } = await startWith(
    "ollama",
    ({ path }) => {
      if (path === "/api/generate") loaded = [{ name: "qwen3:latest", context_length: 4096 }];
      return path.startsWith("/api/") ? { json: { models: loaded } } : completion({ content: "Hi" });
    },
    { clock },
  );
  const long = { messages: [user("word ".repeat(4000))] };
  expect(await failure("ollama/qwen3", long)).toMatchObject({
    kind: "overflow",
    details: { window: 4096 },
    message: expect.stringContaining("OLLAMA_CONTEXT_LENGTH"),
  });
  await ask("ollama/qwen3");
  expect(provider.requests.map(({ path }) => path)).toEqual([
    "/api/ps",
    "/api/generate",
    "/api/ps",
    "/api/show",
    "/v1/chat/completions",
  ]);

  loaded = [{ name: "qwen3:latest", context_length: 32_768 }];
  clock.advance(61_000);
  expect((await ask("ollama/qwen3", long)).text).toBe("Hi");
});
