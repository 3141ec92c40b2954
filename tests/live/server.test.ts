import { expect, test } from "vitest";
import { mostInputTokens } from "../../src/models/tokens.ts";
import { startModels } from "../models/support.ts";
import { makeEval } from "../support/evals.ts";

// These tests check the protocol, and never what the model says, so even a model with random weights passes.
const { WHETSTONE_LIVE_URL, WHETSTONE_LIVE_KEY, WHETSTONE_LIVE_MODEL } = process.env;

async function start() {
  const started = await startModels();
  const { app } = started;
  await app.call("save_provider", { name: "live", base_url: WHETSTONE_LIVE_URL, api_key: WHETSTONE_LIVE_KEY });
  const model = WHETSTONE_LIVE_MODEL
    ? `live/${WHETSTONE_LIVE_MODEL}`
    : (await app.call("list_models", { provider: "live" })).items[0].model;
  return { ...started, model };
}

test("a reply is streamed whole, and its usage is within what was reserved", async () => {
  const { ask, model, grant, spentUnder } = await start();
  const grantId = await grant({ tokens: 1000 });
  const pieces = [];
  const messages = [{ role: "user", text: "Count from one to twenty in words." }];
  const reply = await ask(
    model,
    { messages, maxOutputTokens: 500, temperature: 1, parameters: { seed: 1, reasoning_effort: "none" } },
    { grantId, onDelta: ({ text }) => pieces.push(text) },
  );
  expect(pieces).not.toEqual([]);
  expect(pieces.join("")).toBe(reply.parts.map(({ text }) => text).join(""));
  expect(reply.usage.input_tokens).toBeGreaterThan(0);
  expect(reply.usage.input_tokens).toBeLessThanOrEqual(mostInputTokens({ messages }));
  expect(await spentUnder(grantId)).toMatchObject({
    tokens: reply.usage.input_tokens + reply.usage.output_tokens,
    unconfirmed_tokens: 0,
  });
});

test.each(["llm", "g_eval"])("the %s judge scores outputs", async (type) => {
  const { app, model } = await start();
  const suite = await makeEval(app, {
    items: Array.from({ length: 2 }, (_, n) => ({ input: `What is ${n} times ${n}?`, output: String(2 * n) })),
    config: { kind: "logged", model: undefined },
    evaluation: {
      scores: [
        { name: "Quality", type: "five_star" },
        { name: "Correct", type: "pass_fail" },
      ],
    },
    judge: {
      type,
      model,
      rubric: "The answer is right. Reason in one short sentence.",
      temperature: 1,
      reasoning_effort: "none",
    },
  });
  const { job } = await suite.run({ concurrency: 1 });
  expect((await app.call("list_job_errors", { id: job.id })).items).toEqual([]);
  expect(job).toMatchObject({ status: "succeeded", progress: { success: 2 } });
  const cells = await Promise.all(
    suite.items.map(({ id }) =>
      app.call("get_item_result", { item_id: id, job_ids: [job.id], run_config_id: suite.config.id }),
    ),
  );
  const ratings = cells.flatMap(({ scores }) => [scores.quality, scores.correct]);
  expect(ratings.every((rating) => rating >= 0 && rating <= 5)).toBe(true);
  // Weighting by log-probabilities gives ratings between the whole ones.
  expect(ratings.every(Number.isInteger)).toBe(type === "llm");
});

test("a request larger than the window fails as an overflow", async () => {
  const { failure, model, models } = await start();
  const window = (await models().window({ model })) ?? 1_000_000;
  const text = Array.from({ length: window }, (_, index) => index % 10).join(" ");
  expect(await failure(model, { messages: [{ role: "user", text }] })).toMatchObject({ kind: "overflow" });
});
