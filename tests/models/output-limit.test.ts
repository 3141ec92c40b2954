import { expect, test } from "vitest";
import { startModel } from "../support/model.ts";
import { user } from "./protocols.ts";
import { startModels } from "./support.ts";

const DEFAULT_LIMIT = { maxOutputTokens: 29_000, minOutputTokens: 1000 };

test("a default limit is lowered to what the window leaves, and a chosen one is not", async () => {
  const model = await startModel(() => "Hi", { window: 4096 });
  const { app, ask } = await startModels({ model });
  const messages = [user("word ".repeat(1000))];
  const reply = await ask("custom/task", { ...DEFAULT_LIMIT, messages });
  expect(model.requests[0].body.max_tokens).toBe(reply.outputLimit);
  expect(reply.outputLimit).toBeGreaterThan(2000);
  expect(reply.outputLimit + reply.usage.input_tokens).toBeLessThanOrEqual(4096);
  expect((await ask("custom/task", { maxOutputTokens: 29_000 })).outputLimit).toBe(29_000);

  await app.call("save_model_override", { model: "custom/task", context_window: 100_000 });
  expect((await ask("custom/task", DEFAULT_LIMIT)).outputLimit).toBe(29_000);
});

test.each([{ tokens: 5000 }, { usd: 0.005 }])("under a budget of %o it is lowered to what fits", async (budget) => {
  const model = await startModel(() => ({ text: "Hi", usage: { prompt_tokens: 10, completion_tokens: 490 } }));
  const { app, open, callOn, grant, spentUnder } = await startModels({ model });
  await app.call("save_model_override", { model: "custom/task", price: { input: 1, output: 1 } });
  const grantId = await grant(budget);
  const account = open({ grantId });
  const calls = await Promise.allSettled(
    Array.from({ length: 10 }, () => callOn(account, "custom/task", DEFAULT_LIMIT)),
  );
  await account.close();

  // Each call takes 500, and the ninth would have less than 1,000 left for its output.
  const limits = model.requests.map(({ body }) => Math.ceil(body.max_tokens / 500) * 500);
  expect(limits).toEqual([5000, 4500, 4000, 3500, 3000, 2500, 2000, 1500]);
  expect(calls.flatMap(({ reason }) => reason?.kind ?? [])).toEqual(["budget", "budget"]);
  expect((await spentUnder(grantId)).tokens).toBe(4000);
});

test("a reply cut off for the budget's sake is charged and fails, and one cut off at the full limit is a reply", async () => {
  const usage = { prompt_tokens: 10, completion_tokens: 4000 };
  const model = await startModel(() => ({ text: "So far", finish: "length", usage }));
  const { ask, failure, grant, spentUnder } = await startModels({ model });
  const grantId = await grant({ tokens: 5000 });
  const { kind, message, details } = await failure("custom/task", DEFAULT_LIMIT, { grantId });
  expect([kind, details.grantId]).toEqual(["budget", grantId]);
  expect(message).toMatch(/^A reply was cut off at 4,9\d\d tokens/);
  expect(details.need.tokens).toBeGreaterThan(29_000);
  expect((await spentUnder(grantId)).tokens).toBe(4010);

  const ample = await grant({ tokens: 50_000 });
  expect(await ask("custom/task", DEFAULT_LIMIT, { grantId: ample })).toMatchObject({ finish: "length" });
});
