import fc from "fast-check";
import { expect, test } from "vitest";
import { fakeClock } from "../support/clock.ts";
import { startModel } from "../support/model.ts";
import { STREAMED, startModels } from "./support.ts";

const TASK = "custom/task";
const used = (prompt_tokens, completion_tokens) => ({ text: "Hi", usage: { prompt_tokens, completion_tokens } });
/** A call of this size is reserved at a little over 1,000 tokens. */
const LARGE = { maxOutputTokens: 1000 };

async function start(script?, options = {}) {
  const model = await startModel(script);
  const started = await startModels({ model, ...options });
  const setPrice = (price) => started.app.call("save_model_override", { model: TASK, price });
  /** Under a tight budget, a job's calls overlap only once the server has sent a bill. */
  async function billedGrant(budget) {
    const grantId = await started.grant(budget);
    model.script = () => used(10, 5);
    await started.ask(TASK, {}, { grantId });
    model.script = script;
    model.requests.length = 0;
    return grantId;
  }
  return { ...started, model, setPrice, billedGrant };
}

test("of 1,000 input tokens with 900 cached, 100 cost the full price and 900 the cached price", async () => {
  const usage = { prompt_tokens: 1000, completion_tokens: 0, prompt_tokens_details: { cached_tokens: 900 } };
  const { ask, setPrice, spent } = await start(() => ({ text: "Hi", usage }));
  await setPrice({ input: 10, output: 30, cache_read: 1 });
  const cost = (100 * 10 + 900 * 1) / 1e6;
  expect(await ask(TASK)).toMatchObject({ costUsd: cost, usage: { input_tokens: 1000, cache_read_tokens: 900 } });
  expect(await spent()).toEqual({
    usd: cost,
    priced_usd: cost,
    tokens: 1000,
    calls: 1,
    unconfirmed_calls: 0,
    unconfirmed_usd: 0,
    unconfirmed_tokens: 0,
  });
});

test("an unknown price is null, and needs a token ceiling", async () => {
  const { ask, failure, grant, spent, model } = await start(() => used(10, 5));
  const refused = await failure(TASK, {}, { grantId: await grant({ usd: 5 }) });
  expect(refused).toMatchObject({
    kind: "budget",
    message: expect.stringContaining("price of custom/task is unknown"),
  });
  expect(model.requests).toEqual([]);

  const reply = await ask(TASK, {}, { grantId: await grant({ usd: 5 }, await grant({ tokens: 1000 })) });
  expect(reply.costUsd).toBeNull();
  expect(await spent()).toMatchObject({ usd: null, tokens: 15 });
});

test("a block reserved for a priced model doesn't let an unpriced one past a dollar ceiling", async () => {
  const { open, callOn, grant, setPrice } = await start(() => used(10, 5));
  await setPrice({ input: 1, output: 1 });
  const account = open({ grantId: await grant({ usd: 5 }), block: 10 });
  await callOn(account, TASK);
  await expect(callOn(account, "custom/judge")).rejects.toMatchObject({ kind: "budget" });
  await account.close();
});

test("at the ceiling nothing is sent, and a raised grant goes on", async () => {
  const { ask, failure, grant, model, models, store, setPrice } = await start(() => used(50, 1000));
  await setPrice({ input: 0, output: 1000 });
  const grantId = await grant({ usd: 2.5 });
  await ask(TASK, LARGE, { grantId });
  await ask(TASK, LARGE, { grantId });
  expect(await failure(TASK, LARGE, { grantId })).toMatchObject({
    kind: "budget",
    details: { grantId },
    message: "The budget of $2.50 has $0.50 left, and the next call could cost $1.00.",
  });
  expect(model.requests).toHaveLength(2);

  await store().write((tx) => models().grants.raise(tx, grantId, { usd: 0.5 }));
  await ask(TASK, LARGE, { grantId });
  expect(await models().grants.get(store().db, grantId)).toMatchObject({ usd: 3, spent: { usd: 3 } });
});

test("a shortfall shows as many digits as it takes to see it", async () => {
  const { failure, grant, setPrice } = await start();
  await setPrice({ input: 0, output: 33.4 });
  expect((await failure(TASK, LARGE, { grantId: await grant({ usd: 0.033 }) })).message).toBe(
    "The budget of $0.033 has $0.033 left, and the next call could cost $0.0334.",
  );
});

test("a child grant can only narrow its parent", async () => {
  const { ask, failure, grant, spentUnder } = await start(() => used(50, 950));
  const parent = await grant({ tokens: 2500 });
  const [narrow, wide] = [await grant({ tokens: 1500 }, parent), await grant({ tokens: 1e6 }, parent)];
  await ask(TASK, LARGE, { grantId: narrow });
  expect((await failure(TASK, LARGE, { grantId: narrow })).details.grantId).toBe(narrow);
  await ask(TASK, LARGE, { grantId: wide });
  expect((await failure(TASK, LARGE, { grantId: wide })).details.grantId).toBe(parent);
  expect([(await spentUnder(parent)).tokens, (await spentUnder(wide)).tokens]).toEqual([2000, 1000]);
});

test("a call waits for another's open reservation instead of failing", async () => {
  const clock = fakeClock();
  const { ask, billedGrant, model } = await start(undefined, { clock });
  const grantId = await billedGrant({ tokens: 1500 });
  const first = ask(TASK, LARGE, { grantId });
  const held = await model.nextRequest();
  const second = ask(TASK, LARGE, { grantId });
  await expect.poll(clock.waits).toHaveLength(1);
  expect(model.requests).toHaveLength(1);

  held.reply(used(10, 5));
  (await model.nextRequest()).reply(used(10, 5));
  await Promise.all([first, second]);
});

test("a job starts no call while a conversation waits for the room that it holds", async () => {
  const clock = fakeClock();
  const { open, callOn, billedGrant, model } = await start(undefined, { clock });
  const grantId = await billedGrant({ tokens: 3500 });
  const [job, chat] = [open({ grantId, jobId: "job", block: 4 }), open({ grantId, holderId: "chat" })];
  const lane = () => callOn(job, TASK, LARGE).then(() => callOn(job, TASK, LARGE));
  const lanes = [lane(), lane(), lane()];
  const held = await Promise.all(lanes.map(model.nextRequest));
  const answered = callOn(chat, "custom/assistant", { maxOutputTokens: 3000 }).then(() => chat.close());
  await expect.poll(clock.waits).toHaveLength(1);

  for (const request of held) request.reply(used(10, 5));
  const next = await model.nextRequest();
  expect(next.model).toBe("assistant");
  model.script = () => used(10, 5);
  next.reply(used(10, 5));
  await Promise.all([answered, ...lanes]);
  await job.close();
});

test("a wait for room ends at once when it is aborted", async () => {
  const clock = fakeClock();
  const { ask, failure, billedGrant, model } = await start(undefined, { clock });
  const grantId = await billedGrant({ tokens: 1500 });
  const first = ask(TASK, LARGE, { grantId });
  const held = await model.nextRequest();
  const pause = new AbortController();
  const second = failure(TASK, LARGE, { grantId, waitSignal: pause.signal });
  await expect.poll(clock.waits).toHaveLength(1);
  pause.abort("paused");
  expect(await second).toBe("paused");
  held.reply("Hi");
  await first;
});

test("an idle job hands back its block when another call needs the room", async () => {
  const { ask, open, callOn, grant } = await start(() => used(10, 5), { clock: fakeClock() });
  const grantId = await grant({ tokens: 10_000 });
  const job = open({ grantId, block: 100 });
  await callOn(job, TASK, LARGE);
  expect((await ask(TASK, { maxOutputTokens: 9000 }, { grantId })).text).toBe("Hi");
  await job.close();
});

test("a block serves many calls with one commit", async () => {
  const { open, callOn, grant, store } = await start(() => used(10, 5));
  const account = open({ grantId: await grant({ tokens: 1e6 }), block: 16 });
  const { write } = store();
  let commits = 0;
  store().write = (work) => write(work).finally(() => commits++);
  for (let round = 0; round < 10; round++)
    await Promise.all(Array.from({ length: 8 }, () => callOn(account, TASK, LARGE)));
  expect(commits).toBe(1);
  await account.close();
});

test("charges are settled with the transaction that stores their results, and only once", async () => {
  const { open, callOn, grant, store, spentUnder } = await start(() => used(10, 5));
  const grantId = await grant({ tokens: 1e6 });
  const account = open({ grantId, block: 4 });
  const [first] = [await callOn(account, TASK), await callOn(account, TASK)];
  const rolledBack = store().write(async (tx) => {
    await account.settle(tx, [first.charge]);
    throw new Error("The results could not be stored");
  });
  await expect(rolledBack).rejects.toThrow("could not be stored");
  expect((await spentUnder(grantId)).tokens).toBe(0);

  await store().write((tx) => account.settle(tx, [first.charge]));
  expect((await spentUnder(grantId)).tokens).toBe(15);
  await store().write(async (tx) => {
    await account.settle(tx);
    await account.close(tx);
  });
  await account.close();
  expect(await spentUnder(grantId)).toMatchObject({ tokens: 30, unconfirmed_tokens: 0 });
});

test("a call in flight at a crash becomes unconfirmed spend, which the ceiling covers", async () => {
  const { app, open, callOn, failure, grant, model, models, store, spentUnder } = await start();
  const grantId = await grant({ tokens: 1500 });
  const lost = callOn(open({ grantId }), TASK, LARGE).catch(() => {});
  await model.nextRequest();
  await app.killAndRestart();
  await lost;

  await store().write((tx) => models().spending.takeOver(tx, "holder"));
  const spent = await spentUnder(grantId);
  expect(spent.tokens).toBe(0);
  expect(spent.unconfirmed_tokens).toBeGreaterThan(1000);
  expect((await failure(TASK, LARGE, { grantId })).kind).toBe("budget");
});

test("a holder that thaws after being taken over is not counted twice", async () => {
  const { open, callOn, grant, models, store, spentUnder } = await start(() => used(10, 5));
  const grantId = await grant({ tokens: 1e6 });
  const frozen = open({ grantId });
  await callOn(frozen, TASK);
  await store().write((tx) => models().spending.takeOver(tx, "holder"));
  const before = await spentUnder(grantId);
  await frozen.close();
  expect(await spentUnder(grantId)).toEqual(before);
});

test("a refused call costs nothing; an interrupted one, or one with no usage, is unconfirmed", async () => {
  const { ask, failure, model, spent } = await start();
  const refused = failure(TASK, LARGE);
  (await model.nextRequest()).fail(500);
  await refused;
  expect(await spent()).toMatchObject({ calls: 1, usd: 0, tokens: 0, unconfirmed_usd: 0, unconfirmed_tokens: 0 });

  const stop = new AbortController();
  const interrupted = failure(TASK, LARGE, { signal: stop.signal, onDelta: () => stop.abort("stopped") });
  const request = await model.nextRequest();
  request.stream("Hel");
  expect(await interrupted).toBe("stopped");
  expect(await request.abandoned).toBe(true);
  const { unconfirmed_tokens: worstCase } = await spent();
  expect(worstCase).toBeGreaterThan(1000);

  model.script = () => ({ text: "Hi", usage: null });
  expect(await ask(TASK, LARGE, STREAMED)).toMatchObject({ usage: null, costUsd: null });
  expect(await spent()).toMatchObject({ tokens: 0, unconfirmed_tokens: 2 * worstCase });
});

test("half a count of usage is unconfirmed, and reasoning that only the total counts is charged", async () => {
  const { ask, model, spent } = await start();
  for (const usage of [{ prompt_tokens: 10 }, { completion_tokens: 5 }]) {
    model.script = () => ({ text: "Hi", usage });
    expect(await ask(TASK, LARGE, STREAMED)).toMatchObject({ usage: null });
  }
  model.script = () => ({ text: "Hi", usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 315 } });
  for (const options of [STREAMED, {}]) {
    expect(await ask(TASK, LARGE, options)).toMatchObject({ usage: { input_tokens: 10, output_tokens: 305 } });
  }
  const { tokens, unconfirmed_tokens } = await spent();
  expect(tokens).toBe(630);
  expect(unconfirmed_tokens).toBeGreaterThan(2000);
});

test("a conversation's own spend is kept apart from its jobs'", async () => {
  const { open, callOn, models, store } = await start(() => used(10, 5));
  for (const account of [{ holderId: "chat" }, { holderId: "one", jobId: "job" }, { holderId: "two", jobId: "job" }]) {
    const opened = open({ conversationId: "chat", ...account });
    await callOn(opened, TASK);
    await opened.close();
  }
  const totals = await models().spending.byConversation(store().db, ["chat", "other"]);
  expect([...totals]).toMatchObject([["chat", { own: { tokens: 15 }, jobs: { tokens: 30 } }]]);
});

test("accounts that race for one grant never pass it, never hang, and stop only near it", async () => {
  const { open, callOn, grant, model, store, spentUnder } = await start(undefined, { clock: fakeClock() });
  const spender = fc.record({
    block: fc.integer({ min: 1, max: 12 }),
    lanes: fc.integer({ min: 1, max: 4 }),
    settles: fc.boolean(),
    jobId: fc.constantFrom("job", null),
  });
  const property = fc.asyncProperty(
    fc.integer({ min: 500, max: 12_000 }),
    fc.array(spender, { minLength: 1, maxLength: 4 }),
    fc.array(fc.integer({ min: 200, max: 1000 }), { minLength: 1 }),
    async (tokens, spenders, outputs) => {
      let billed = 0;
      model.script = ({ number }) => {
        billed += 20 + outputs[number % outputs.length];
        return used(20, outputs[number % outputs.length]);
      };
      const grantId = await grant({ tokens });
      const accounts = spenders.map(({ block, jobId }, index) =>
        open({ grantId, block, jobId, holderId: `holder-${index}` }),
      );
      async function spend(account, settles) {
        for (;;) {
          const reply = await callOn(account, TASK, LARGE);
          if (settles) await store().write((tx) => account.settle(tx, [reply.charge]));
        }
      }
      const lanes = spenders.flatMap(({ lanes, settles }, index) =>
        Array.from({ length: lanes }, () => spend(accounts[index], settles).catch((error) => error.kind ?? error)),
      );
      expect(new Set(await Promise.all(lanes))).toEqual(new Set(["budget"]));
      for (const account of accounts) await account.close();
      expect((await spentUnder(grantId)).tokens).toBe(billed);
      expect(billed).toBeLessThanOrEqual(tokens);
      expect(tokens - billed).toBeLessThan(1100);
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 25, endOnFailure: true });
});
