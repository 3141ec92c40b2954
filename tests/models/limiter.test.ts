import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { createModels } from "../../src/models/index.ts";
import { fakeClock } from "../support/clock.ts";
import { startModel } from "../support/model.ts";
import { HELLO, startModels } from "./support.ts";

async function start(options = {}) {
  const model = await startModel();
  const clock = fakeClock();
  const started = await startModels({ model, clock, ...options });
  const account = started.open({ block: 500 });
  /** Resolves to the reply's text, or to the kind of failure. */
  const send = (text, callOptions = {}) =>
    started.callOn(account, "custom/task", { messages: [{ role: "user", text }] }, callOptions).then(
      (reply) => reply.text,
      (error) => error.kind ?? error,
    );
  const take = (count) => Promise.all(Array.from({ length: count }, model.nextRequest));
  const sendMany = (count) => Array.from({ length: count }, () => send("job"));
  return { ...started, model, clock, send, sendMany, take };
}

test("under a limit of one, chat goes ahead of waiting jobs, and an hour in the queue is no timeout", async () => {
  const { app, model, clock, send } = await start();
  await app.call("save_provider", { name: "custom", max_concurrency: 1 });
  const first = send("job 1");
  const held = await model.nextRequest();
  const pause = new AbortController();
  const rest = [send("job 2"), send("paused", { waitSignal: pause.signal }), send("chat", { priority: "chat" })];
  await setImmediate();
  clock.advance(3_600_000);
  pause.abort("paused");

  model.script = () => "Hi";
  held.reply("Hi");
  expect(await Promise.all([first, ...rest])).toEqual(["Hi", "Hi", "paused", "Hi"]);
  expect(model.requests.map((request) => request.lastText)).toEqual(["job 1", "chat", "job 2"]);
  expect(model.mostInFlight).toBe(1);
});

test("a configured limit holds one of the slots that all processes share", async () => {
  const held = [];
  const prepare = (platform) => {
    platform.slots.acquire = async (_name, limit) => {
      held.push(limit);
      return () => held.pop();
    };
  };
  const { app, model, send } = await start({ prepare });
  await app.call("save_provider", { name: "custom", max_concurrency: 3 });
  const reply = send("job");
  const request = await model.nextRequest();
  expect(held).toEqual([3]);
  request.reply("Hi");
  await reply;
  expect(held).toEqual([]);
});

test("a burst of 429s halves the calls in flight once, and successes bring them back", async () => {
  const { model, sendMany, take } = await start();
  const refused = sendMany(8);
  for (const request of await take(8)) request.fail(429);
  expect(new Set(await Promise.all(refused))).toEqual(new Set(["rate_limited"]));

  /** Answers calls in whole waves of the given sizes; a limiter that allowed fewer would hang. */
  async function waves(...sizes) {
    const replies = sendMany(sizes.reduce((a, b) => a + b));
    for (const size of sizes) {
      const wave = await take(size);
      await fetch(`${model.url}/models`);
      expect(model.requests.at(-1)).toBe(wave.at(-1));
      for (const request of wave) request.reply("Hi");
    }
    await Promise.all(replies);
  }
  await waves(4, 5, 6, 7, 8);
});

test("Retry-After holds the jobs of every process, but not chat", async () => {
  const { app, model, clock, send } = await start();
  const other = createModels(app.wired().platform, { baseUrl: model.url });
  const account = other.spending.open({ holderId: "other", grantId: null, block: 10 });
  const sendFromOther = () =>
    other.call({ model: "custom/task" }, HELLO, { account, signal: new AbortController().signal, priority: "job" });
  model.script = ({ lastText }) => (lastText === "refused" ? undefined : "Hi");
  await sendFromOther();

  const refused = send("refused");
  (await model.nextRequest()).fail(429, "Slow down", { "retry-after": "20" });
  await refused;
  const held = [send("job"), sendFromOther()];
  expect(await send("chat", { priority: "chat" })).toBe("Hi");
  expect(model.requests.map((request) => request.lastText)).toEqual(["Hello", "refused", "chat"]);

  clock.advance(20_000);
  await Promise.all(held);
  expect(model.requests).toHaveLength(5);
});
