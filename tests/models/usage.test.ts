import { expect, test } from "vitest";
import { retryWait } from "../../src/models/index.ts";
import { fakeClock } from "../support/clock.ts";
import { startModel } from "../support/model.ts";
import { completion, STREAMED, startModels, startWith } from "./support.ts";

const usage = { prompt_tokens: 40, completion_tokens: 90 };
const text = { choices: [{ delta: { content: "Hel" } }] };

test.each([
  ["custom", { json: { error: { code: 429, message: "Slow down" }, usage } }],
  ["custom", { json: { choices: [{ error: { code: 400, message: "Flagged" } }], usage } }],
  ["custom", { json: { choices: [{ message: { content: "" }, finish_reason: "error" }], usage } }],
  ["custom", { json: { choices: [], usage } }],
  ["custom", { status: 400, json: { error: { message: "Blocked by a guardrail" }, usage } }],
  ["custom", { events: [text, { error: { code: 429, message: "Slow down" }, usage }] }],
  [
    "openai",
    { json: { error: { code: "invalid_prompt", message: "No" }, usage: { input_tokens: 40, output_tokens: 90 } } },
  ],
  [
    "google",
    { json: { error: { code: 400, message: "No" }, usageMetadata: { promptTokenCount: 40, totalTokenCount: 130 } } },
  ],
])("usage that %s reports beside an error is spent (%#)", async (name, answer) => {
  const { failure, spent } = await startWith(name, () => answer);
  await failure(`${name}/some-model`, {}, answer.events ? STREAMED : {});
  expect(await spent()).toMatchObject({ tokens: 130, unconfirmed_tokens: 0 });
});

test("a stream that fails after some text counts at its worst case, or at a higher usage that it had reported", async () => {
  const refusal = { error: { code: 429, message: "Slow down" } };
  const { failure, provider, spent } = await startWith("custom", () => ({ events: [text, refusal] }));
  await failure("custom/task", {}, STREAMED);
  const worstCase = (await spent()).unconfirmed_tokens;
  expect(worstCase).toBeGreaterThan(100);
  provider.answer = () => ({ events: [{ ...text, usage: { ...usage, completion_tokens: 4960 } }, refusal] });
  await failure("custom/task", {}, STREAMED);
  expect((await spent()).unconfirmed_tokens).toBe(worstCase + 5000);
});

test("an answer that leaves it open whether the model ran is unconfirmed spend, and a plain refusal is free", async () => {
  const { failure, provider, spent } = await startWith("custom", undefined);
  const billed = [];
  for (const [status, message = "Failed"] of [
    [504],
    [502],
    [524],
    [408],
    [500, "APIConnectionError: Request timed out"],
    [503, "upstream connect error or disconnect/reset before headers"],
    [500, "error parsing tool call: raw='{'"],
    [500, null],
    [400],
    [429],
    [500],
    [503],
    [529],
  ]) {
    const before = (await spent())?.unconfirmed_tokens ?? 0;
    provider.answer = () => ({ status, json: message === null ? undefined : { error: { message } } });
    await failure("custom/task");
    if ((await spent()).unconfirmed_tokens > before + 100) billed.push(status);
  }
  expect(billed).toEqual([504, 502, 524, 408, 500, 503, 500, 500]);
});

test.each([
  ["an error beside usage", { json: { error: { code: 429, message: "Slow down" }, usage } }],
  ["a gateway's 504", { status: 504, page: "upstream timed out" }],
])("calls that end in %s stop at the ceiling", async (_, answer) => {
  const { failure, provider, grant } = await startWith("custom", () => answer);
  const grantId = await grant({ tokens: 1000 });
  let tries = 0;
  while ((await failure("custom/task", {}, { grantId })).kind !== "budget" && tries < 20) tries++;
  expect(provider.requests.length).toBeGreaterThan(3);
  expect(provider.requests.length * 130).toBeLessThanOrEqual(1000);
});

test("impossible usage is no usage, and later reservations don't grow from it", async () => {
  const { ask, failure, provider, spent, grant } = await startWith("custom", undefined);
  const grantId = await grant({ tokens: 2000 });
  for (const impossible of [
    { completion_tokens: 2 ** 64 },
    { prompt_tokens: 2 ** 32 - 1 },
    { total_tokens: 2 ** 53 },
    { prompt_tokens_details: { cached_tokens: 2 ** 32 - 1 } },
  ]) {
    provider.answer = () => completion({ content: "Hi" }, { usage: { ...usage, ...impossible } });
    const reply = await ask("custom/task", {}, { grantId });
    expect(reply).toMatchObject({ text: "Hi", usage: null, warnings: [expect.stringContaining("impossible")] });
  }
  provider.answer = () => ({
    json: { error: { code: 400, message: "No" }, usage: { ...usage, prompt_tokens: 2 ** 64 } },
  });
  await failure("custom/task", {}, { grantId });
  const { tokens, unconfirmed_tokens } = await spent();
  expect([tokens, Math.floor(unconfirmed_tokens / 5 / 100)]).toEqual([0, 1]);
});

test("a wait that nobody should sit out needs the user, with its time where that is known", async () => {
  const clock = fakeClock();
  const { failure, provider } = await startWith("openrouter", undefined, { clock });
  const hour = 3_600_000;
  const metadata = { headers: { "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": String(clock.now() + 9 * hour) } };
  const daily = "Rate limit reached for model `m` on tokens per day (TPD): Limit 100000, Used 99990, Requested 120.";
  for (const [status, error, headers, needsUser, retryAfterMs] of [
    [
      429,
      { message: "Rate limit exceeded: free-models-per-day. Add 10 credits", code: 429, metadata },
      {},
      true,
      9 * hour,
    ],
    [429, { message: "Rate limit exceeded: free-models-per-day-high-balance.", code: "429" }, {}, true, undefined],
    [
      400,
      {
        type: "invalid_request_error",
        message: "You have reached your specified API usage limits. You will regain access on 2026-01-02 at 00:00 UTC.",
      },
      {},
      true,
      24 * hour,
    ],
    [503, { message: "Down for maintenance" }, { "retry-after": "3600" }, true, hour],
    [429, { message: daily }, { "retry-after": "840" }, true, 840_000],
    [429, { message: daily }, { "retry-after": "0" }, false, 0],
  ]) {
    provider.answer = () => ({ status, headers, json: { error } });
    const failed = await failure("openrouter/some/model");
    expect([failed.needsUser, failed.details.retryAfterMs], error.message).toEqual([needsUser, retryAfterMs]);
    expect(retryWait(failed, 1) === null).toBe(needsUser);
  }
});

test("a reply that drips for ever, or never starts, ends at the provider's deadline and is tried only once more", async () => {
  const model = await startModel();
  const { app, failure, spent } = await startModels({ model });
  await app.call("save_provider", { name: "custom", timeout_seconds: 1 });
  const failures = [failure("custom/task"), failure("custom/task", {}, STREAMED), failure("custom/task")];
  const requests = [await model.nextRequest(), await model.nextRequest(), await model.nextRequest()];
  const drip = setInterval(() => requests.slice(0, 2).map((request) => request.stream(" ")), 50);
  for (const failed of await Promise.all(failures).finally(() => clearInterval(drip))) {
    expect(failed.message).toContain("did not finish its reply within");
    expect([retryWait(failed, 1) === null, retryWait(failed, 2) === null]).toEqual([false, true]);
  }
  expect(await Promise.all(requests.map(({ abandoned }) => abandoned))).toEqual([true, true, true]);
  expect((await spent()).unconfirmed_tokens).toBeGreaterThan(300);
});
