import { describe, expect, test } from "vitest";
import { gate, setUp } from "../jobs/support.ts";
import { answerRightly, waitForJob } from "../support/evals.ts";

const CEILING = 20_000;
const SURPRISE = 3000;
const options = { items: 200, config: { parameters: { max_tokens: 16 } } };

describe("a server that bills beyond a request's limits", () => {
  test.for([
    ["reasoning", () => ({ prompt_tokens: 20, completion_tokens: 5 + SURPRISE })],
    ["a hidden prompt", () => ({ prompt_tokens: 20 + SURPRISE, completion_tokens: 5 })],
    ["reasoning that varies", (number) => ({ prompt_tokens: 20, completion_tokens: SURPRISE / (1 + (number % 2)) })],
  ])("for %s doesn't take 64 calls at once past the ceiling", async ([, usageOf]) => {
    let billed = 0;
    const { suite } = await setUp((request) => {
      const usage = usageOf(request.number);
      billed += usage.prompt_tokens + usage.completion_tokens;
      return { text: answerRightly(request), usage };
    }, options);
    const { job } = await suite.run({ concurrency: 64, budget: { tokens: CEILING } });
    expect(job.pause_reason).toBe("budget");
    expect(billed).toBeLessThanOrEqual(CEILING);
    expect(billed).toBeGreaterThan(CEILING - 3 * SURPRISE);
  });

  test("passes a ceiling that is smaller than its surprise by one call", async () => {
    const usage = { prompt_tokens: 20, completion_tokens: SURPRISE };
    const { model, suite } = await setUp((request) => ({ text: answerRightly(request), usage }), options);
    expect((await suite.run({ concurrency: 64, budget: { tokens: 2000 } })).job.pause_reason).toBe("budget");
    expect(model.requests).toHaveLength(1);
  });
});

test("with plenty of room a job starts at its full concurrency, and with little it gets there after the first bill", async () => {
  for (const [tokens, answeredFirst] of [
    [1_000_000, 0],
    [10_000, 1],
  ]) {
    const held = gate();
    const answer = async (request) => {
      if (request.number > answeredFirst) await held.opened;
      return answerRightly(request);
    };
    const { app, model, suite } = await setUp(answer, { ...options, items: 40 });
    const id = await suite.start({ concurrency: 16, budget: { tokens } });
    await expect.poll(() => model.requests.length).toBe(16 + answeredFirst);
    held.open();
    expect((await waitForJob(app, id)).status).toBe("succeeded");
  }
});
