import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { answerRightly, indexOf, makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { startEval, verdict } from "./support.ts";

const LLM = { type: "llm", model: "custom/judge", rubric: "The answer is right." };
const PASSTHROUGH = { extra_body: { top_k: 20 }, extra_headers: { "X-Team": "secret-7" } };
const script = (request) => (request.body.response_format ? verdict({ correct: "pass" }) : answerRightly(request));

test("a run config and a judge each send their own reasoning effort, seed, stop, fields and headers", async () => {
  const { model, suite } = await startEval(script, {
    items: 1,
    config: { parameters: { reasoning_effort: "high", seed: 7, stop: ["END"], ...PASSTHROUGH } },
    judge: { ...LLM, reasoning_effort: "low", seed: 8, extra_body: { top_k: 1 } },
  });
  expect((await suite.run()).summary).toMatchObject({ scored: 1, mean: 1 });
  const [task, judge] = model.requests;
  expect(task.body).toMatchObject({ reasoning_effort: "high", seed: 7, stop: ["END"], top_k: 20 });
  expect(judge.body).toMatchObject({ reasoning_effort: "low", seed: 8, top_k: 1 });
  expect([task.headers["x-team"], judge.headers["x-team"]]).toEqual(["secret-7", undefined]);

  const reseeded = await suite.addJudge({ ...LLM, reasoning_effort: "low", seed: 9, extra_body: { top_k: 1 } });
  await suite.run({ eval_config_id: reseeded.id });
  expect(model.requests.map(({ body }) => body.seed)).toEqual([7, 8, 9]);
});

test("a model that reasons gets room to, unless a limit is given, and a judge that takes no temperature gets none", async () => {
  const { model, suite } = await startEval(script, { items: 1, judge: LLM });
  const reasoning = await suite.addRunConfig({ model: "custom/gpt-5-mini" });
  const limited = await suite.addRunConfig({ model: "custom/gpt-5-mini", parameters: { max_tokens: 50 } });
  const judge = await suite.addJudge({ ...LLM, model: "custom/gemini-3-pro-preview" });
  await suite.run();
  await suite.run({ run_config_id: reasoning.id, eval_config_id: judge.id });
  await suite.run({ run_config_id: limited.id });
  const [plain, plainJudge, roomy, roomyJudge, given] = model.requests.map(({ body }) => body);
  expect([plain.max_tokens, plainJudge.max_tokens, plainJudge.temperature, given.max_tokens]).toEqual([
    4096, 2048, 0, 50,
  ]);
  expect(Math.min(roomy.max_tokens, roomyJudge.max_tokens)).toBeGreaterThanOrEqual(25_000);
  expect(reasoning.output_limit).toBe(roomy.max_tokens);
  expect(roomyJudge).not.toHaveProperty("temperature");
});

test("a run config that was stored before limits suited the model keeps its limit", async () => {
  const { app, model, suite } = await startEval(answerRightly, { items: 1, config: { model: "custom/gpt-5-mini" } });
  await app
    .wired()
    .platform.store.write((tx) => tx.updateTable("run_configs").set({ default_max_tokens: null }).execute());
  expect(await suite.addRunConfig({ model: "custom/gpt-5-mini" })).toMatchObject({
    id: suite.config.id,
    output_limit: 4096,
  });
  await suite.run();
  expect(model.requests[0].body.max_tokens).toBe(4096);
});

test("a budget below a reasoning model's default limit still runs the job", async () => {
  const { model, suite } = await startEval(answerRightly, { items: 10, config: { model: "custom/gpt-5-mini" } });
  expect((await suite.run({ budget: { tokens: 20_000 } })).job).toMatchObject({
    status: "succeeded",
    progress: { success: 10 },
  });
  expect(Math.max(...model.requests.map(({ body }) => body.max_tokens))).toBeLessThan(20_000);
});

test("an agent inherits extra fields and headers within one provider, can't set them, and never reads a header", async () => {
  const { app, model, suite, eval_id } = await startEval(script, {
    items: 1,
    config: { parameters: PASSTHROUGH },
    judge: { ...LLM, ...PASSTHROUGH },
  });
  const { id } = suite.config;
  const parent_id = suite.ids.eval_config_id;
  for (const set of [{ extra_body: { top_k: 1 } }, { extra_headers: { "X-Team": "mine" } }]) {
    await expect(app.asAgent("derive_run_config", { id, parameters: set })).rejects.toThrow("Only a person");
    await expect(app.asAgent("create_eval_config", { eval_id, parent_id, judge: { ...LLM, ...set } })).rejects.toThrow(
      "Only a person",
    );
  }
  const config = await app.asAgent("derive_run_config", { id, system: "New", parameters: { reasoning_effort: "low" } });
  const judge = await app.asAgent("create_eval_config", { eval_id, parent_id, judge: { ...LLM, rubric: "Kind" } });
  await suite.run({ run_config_id: config.id, eval_config_id: judge.id });
  expect(model.requests.map(({ headers, body }) => [headers["x-team"], body.top_k])).toEqual(
    Array(2).fill(["secret-7", 20]),
  );

  const read = [
    config,
    judge,
    await app.asAgent("get_run_config", { id }),
    await app.asAgent("list_run_configs", { task_id: suite.task.id }),
    await app.asAgent("get_eval_config", { id: parent_id }),
    await app.asAgent("list_eval_configs", { eval_id }),
    await app.asAgent("get_overview"),
  ];
  expect(JSON.stringify(read)).not.toContain("secret-7");
  expect((await app.call("get_run_config", { id })).parameters).toEqual(PASSTHROUGH);
  const elsewhere = await app.asAgent("derive_run_config", { id, model: "openai/gpt-4.1" });
  expect((await app.call("get_run_config", { id: elsewhere.id })).parameters).toEqual({});
});

test("a leading think block is reasoning, and is not judged", async () => {
  const { app, suite, eval_id } = await startEval(
    (request) => `<think>Answer 9?</think>\n\nAnswer ${indexOf(request)}`,
    { items: 1 },
  );
  expect((await suite.run()).summary.mean).toBe(1);
  const detail = await app.call("get_item_result", {
    eval_id,
    run_config_id: suite.config.id,
    item_id: suite.items[0].id,
  });
  expect(detail.output).toMatchObject({ text: "Answer 0", reasoning: "Answer 9?" });
});

test("items that share a long system text use the provider's prompt cache, and the estimate allows for it", async () => {
  const model = await startModel(() => "Yes");
  const app = await startApp({ env: { OPENROUTER_API_KEY: "key", OPENROUTER_BASE_URL: model.url } });
  const policy = "Refunds take five working days. ".repeat(600);
  const config = { model: "openrouter/anthropic/claude-sonnet-4.5", system: policy };
  const suite = await makeEval(app, { items: 40, config });
  const varying = await suite.addRunConfig({ ...config, system: `{{text}} ${policy}` });
  const estimateOf = async ({ id }) => (await app.call("estimate_eval", { ...suite.ids, run_config_id: id })).usd;
  expect(await estimateOf(suite.config)).toBeLessThan(0.7 * (await estimateOf(varying)));

  await suite.run();
  await suite.run({ run_config_id: varying.id });
  const isMarked = ({ body }) => JSON.stringify(body).includes("cache_control");
  expect(model.requests.map(isMarked)).toEqual([...Array(40).fill(true), ...Array(40).fill(false)]);
});

test.for([
  ["a daily limit", "Rate limit exceeded: free-models-per-day", {}, /quota for custom\/task is spent/],
  ["an hour's wait", "Slow down", { "retry-after": "3600" }, /Resume after \d/],
])("%s pauses a job at once", async ([, error, headers, message]) => {
  const { model, suite } = await startEval((request) => request.fail(429, error, headers), { items: 50 });
  expect((await suite.run({ concurrency: 1 })).job).toMatchObject({
    status: "paused",
    message: expect.stringMatching(message),
  });
  expect(model.requests).toHaveLength(1);
});
