import { expect, test } from "vitest";
import { CallParameters } from "../../src/core/models/parameters.ts";
import { claude, gemini, outputText, responses, sent, user } from "./protocols.ts";
import { completion, KEY, startModels, startWith } from "./support.ts";

const chat = () => completion({ content: "Hi" });
const ANSWERS = {
  openai: () => responses([outputText("Hi")]),
  anthropic: () => claude(),
  google: () => gemini(),
  openrouter: chat,
  custom: chat,
  ollama: ({ path }) =>
    path === "/api/ps" ? { json: { models: [{ name: "qwen3", context_length: 65_536 }] } } : chat(),
};
const thinkingConfig = (config) => ({ generationConfig: { maxOutputTokens: 20_000, thinkingConfig: config } });

/** The model, the effort asked for, what the request must hold, and the effort that a warning must name. */
const EFFORTS = {
  openai: [
    ["gpt-5-mini", "low", { reasoning: { effort: "low" } }],
    ["gpt-5-mini", "none", { reasoning: { effort: "minimal" } }, '"minimal" was sent'],
    ["gpt-5.1", "none", { reasoning: { effort: "none" } }],
    ["gpt-5.1", "minimal", { reasoning: { effort: "low" } }, '"low" was sent'],
    ["o3", "xhigh", { reasoning: { effort: "high" } }, '"high" was sent'],
    ["gpt-4.1", "high", {}, "takes no reasoning_effort"],
  ],
  anthropic: [
    ["claude-sonnet-4-5", "medium", { max_tokens: 20_000, thinking: { type: "enabled", budget_tokens: 8192 } }],
    ["claude-haiku-4-5", "xhigh", { max_tokens: 20_000, thinking: { type: "enabled", budget_tokens: 16_000 } }],
    [
      "claude-sonnet-5",
      "low",
      { max_tokens: 20_000, thinking: { type: "adaptive" }, output_config: { effort: "low" } },
    ],
    ["claude-sonnet-5", "none", { thinking: { type: "disabled" } }],
    ["claude-opus-5-5", "none", { output_config: { effort: "low" } }, '"low" was sent'],
  ],
  google: [
    ["gemini-2.5-flash", "none", thinkingConfig({ thinkingBudget: 0 })],
    ["gemini-2.5-pro", "none", thinkingConfig({ thinkingBudget: 1024 }), '"minimal" was sent'],
    ["gemini-3-flash-preview", "medium", thinkingConfig({ thinkingLevel: "medium" })],
  ],
  openrouter: [["qwen/qwen3-32b", "none", { reasoning: { effort: "none" } }]],
  ollama: [
    ["qwen3", "none", { reasoning_effort: "none" }],
    ["qwen3", "xhigh", { reasoning_effort: "high" }, '"high" was sent'],
  ],
  custom: [
    ["any.gguf", "none", { reasoning_effort: "none", chat_template_kwargs: { enable_thinking: false } }],
    ["gpt-oss-20b", "low", { reasoning_effort: "low", chat_template_kwargs: { reasoning_effort: "low" } }],
  ],
};

test.each(Object.entries(EFFORTS))("an effort becomes %s's own control, or the nearest one", async (name, cases) => {
  const { ask, provider } = await startWith(name, ANSWERS[name]);
  for (const [model, reasoning_effort, body, warning] of cases) {
    const reply = await ask(`${name}/${model}`, { maxOutputTokens: 20_000, parameters: { reasoning_effort } });
    expect(sent(provider), model).toMatchObject(body);
    expect(reply.warnings, model).toEqual(warning ? [expect.stringContaining(warning)] : []);
  }
});

test("Claude's thinking budget never adds to a small limit", async () => {
  const { ask, provider } = await startWith("anthropic", ANSWERS.anthropic);
  const reply = await ask("anthropic/claude-sonnet-4-5", { parameters: { reasoning_effort: "high" } });
  expect([sent(provider).max_tokens, sent(provider).thinking]).toEqual([100, undefined]);
  expect(reply.warnings).toEqual([expect.stringContaining("did not reason")]);
});

test.each([
  ["custom", { seed: 7, stop: ["END"] }, []],
  ["google", { generationConfig: { seed: 7, stopSequences: ["END"] } }, []],
  ["anthropic", { stop_sequences: ["END"] }, ["seed"]],
  ["openai", {}, ["seed", "stop"]],
])("%s gets a seed and stop texts, or the reply says which were dropped", async (name, body, dropped) => {
  const { ask, provider } = await startWith(name, ANSWERS[name]);
  const { warnings } = await ask(`${name}/some-model`, { parameters: { seed: 7, stop: ["END"] } });
  expect(sent(provider)).toMatchObject(body);
  expect(warnings).toEqual(dropped.map((field) => `This model does not support ${field}.`));
});

test.each([
  [{ extra_body: { max_tokens: 1e6 } }, "extra_body can't set max_tokens: budgets rely on the output limit"],
  [{ extra_body: { MAX_COMPLETION_TOKENS: 1 } }, "output limit"],
  [{ extra_body: { n_predict: -1 } }, "output limit"],
  [{ extra_body: { options: { num_predict: -1 } } }, "options.num_predict"],
  [{ extra_body: { generation_config: { max_output_tokens: 1 } } }, "output limit"],
  [{ extra_body: { generationConfig: { candidateCount: 8 } } }, "one output"],
  [{ extra_body: { n: 2 } }, "one output"],
  [{ extra_body: { best_of: 2 } }, "one output"],
  [{ extra_body: { extra_body: { model: "dearer" } } }, "the model"],
  [{ extra_body: { messages: [] } }, "the messages"],
  [{ extra_body: { stream: true } }, "delivered"],
  [{ extra_body: { grammar: "x".repeat(64_000) } }, "longer than 64,000"],
  [{ extra_body: JSON.parse(`${'{"a":'.repeat(30)}1${"}".repeat(30)}`) }, "nested more than 20"],
  [{ extra_headers: { Authorization: "Bearer other" } }, "key in Settings"],
  [{ extra_headers: { "Content-Length": "1" } }, "sets it itself"],
  [{ extra_headers: { "X-Team": "a\r\nHost: b" } }, "one line"],
  [{ extra_headers: { "X Team": "a" } }, "not a header's name"],
])("a passthrough is refused, with the reason (%#)", (parameters, message) => {
  expect(CallParameters.safeParse(parameters).error.issues).toMatchObject([
    { message: expect.stringContaining(message) },
  ]);
});

test("a passthrough is merged into the request, and only into its own", async () => {
  const { ask, provider } = await startWith("custom", chat);
  const extra_body = { top_k: 20, chat_template_kwargs: { tone: "dry" }, guided_json: { properties: { n: {} } } };
  const parameters = CallParameters.parse({ reasoning_effort: "none", extra_body, extra_headers: { "X-Team": "a" } });
  await ask("custom/task", { parameters });
  expect(sent(provider)).toMatchObject({
    ...extra_body,
    chat_template_kwargs: { tone: "dry", enable_thinking: false },
  });
  await ask("custom/task");
  expect(provider.requests.map(({ headers, body }) => [headers["x-team"], body.top_k])).toEqual([
    ["a", 20],
    [undefined, undefined],
  ]);
});

test("the limit and the key win on the wire, even over a passthrough that was never validated", async () => {
  const { ask, provider } = await startWith("google", ANSWERS.google);
  for (const extra_body of [
    { generationConfig: null },
    { generation_config: { max_output_tokens: 1e6, candidate_count: 8 } },
    { generationConfig: { maxOutputTokens: 1e6 }, contents: [] },
  ]) {
    await ask("google/gemini", { parameters: { extra_body, extra_headers: { "X-Goog-Api-Key": "other" } } });
    expect(sent(provider)).toEqual({ generationConfig: { maxOutputTokens: 100 }, contents: [expect.anything()] });
    expect(provider.requests.at(-1).headers["x-goog-api-key"]).toBe(KEY);
  }
});

test("what a model can do is known from its name and its effort", async () => {
  const { models } = await startModels({ baseUrl: "http://127.0.0.1:9/v1" });
  for (const [model, effort, reasons, temperature, logprobs, limit] of [
    ["openai/gpt-4.1-mini", undefined, false, true, true, 8192],
    ["openai/gpt-4-turbo", "high", false, true, true, 4096],
    ["openai/gpt-5-mini", undefined, true, false, false, 33_192],
    ["openai/gpt-5-mini", "none", true, false, false, 33_192],
    ["openai/gpt-5-2025-08-07", "high", true, false, false, 58_192],
    ["openai/gpt-5.1", undefined, false, true, true, 8192],
    ["openai/gpt-5.1", "low", true, false, false, 33_192],
    ["anthropic/claude-sonnet-4-5", undefined, false, true, false, 8192],
    ["anthropic/claude-opus-4-1", "high", true, false, false, 32_000],
    ["anthropic/claude-sonnet-5", undefined, true, false, false, 33_192],
    ["anthropic/claude-sonnet-5", "none", false, false, false, 8192],
    ["google/gemini-2.5-flash", undefined, true, true, false, 33_192],
    ["google/gemini-3-pro-preview", undefined, true, false, false, 33_192],
    ["openrouter/anthropic/claude-sonnet-4.5", undefined, false, true, false, 8192],
    ["ollama/qwen3:8b", undefined, true, false, true, 33_192],
    ["ollama/qwen3:8b", "none", false, true, true, 8192],
    ["ollama/deepseek-r1:7b", "none", true, false, true, 33_192],
    ["ollama/Qwen3-4B-Instruct-2507", undefined, false, true, true, 8192],
    ["ollama/llama3.2", undefined, false, true, true, 8192],
    ["ollama/unheard-of", "high", true, false, true, 33_192],
  ]) {
    const abilities = (await models().describe({ model }, { keyless: true })).abilities(effort);
    const found = [abilities.reasons, abilities.temperature, abilities.logprobs, abilities.defaultOutputLimit(8192)];
    expect(found, `${model} ${effort}`).toEqual([reasons, temperature, logprobs, limit]);
  }
});

test("a refusal of log-probabilities needs the user, since every item would meet it", async () => {
  const { failure, provider } = await startWith("openrouter", undefined);
  for (const [status, message] of [
    [400, "logprobs are not supported with reasoning models."],
    [403, "You are not allowed to request logprobs from this model"],
    [404, "No endpoints found that can handle the requested parameters."],
  ]) {
    provider.answer = () => ({ status, json: { error: { message } } });
    expect(await failure("openrouter/some/model", { topLogprobs: 5 })).toMatchObject({
      needsUser: true,
      message: expect.stringContaining("gives no log-probabilities"),
    });
  }
  expect(sent(provider).provider).toEqual({ require_parameters: true });
});

test("a shared prefix is marked for Claude's cache, and an estimate can price it", async () => {
  const { ask, models, provider } = await startWith("anthropic", ANSWERS.anthropic);
  const model = "anthropic/claude-sonnet-4-5";
  await ask(model, { messages: [{ role: "system", text: "Rules" }, user("Item")], cache: "prefix" });
  expect(sent(provider).system).toEqual([{ type: "text", text: "Rules", cache_control: { type: "ephemeral" } }]);
  expect(JSON.stringify({ ...sent(provider), system: null })).not.toContain("cache_control");
  const info = await models().describe({ model });
  expect(info.minCacheTokens).toBe(1024);
  expect(info.estimateUsd(3000, 10, { read: 2000 })).toBeCloseTo((1000 * 3 + 2000 * 0.3 + 10 * 15) / 1e6, 12);
  expect(info.estimateUsd(3000, 10, { write: 2000 })).toBeCloseTo((1000 * 3 + 2000 * 3.75 + 10 * 15) / 1e6, 12);
});
