// @module-tag slow
import { describe, expect, test } from "vitest";
import { fakeClock } from "../support/clock.ts";
import { answerRightly, indexOf, waitForJob } from "../support/evals.ts";
import {
  answerWithUsage,
  CALL_USD,
  jobBecomes,
  LLM_JUDGE,
  makeGrant,
  setUp,
  splitItems,
  throughBackoffs,
  verdict,
} from "./support.ts";

const errorsOf = async (app, id) => (await app.call("list_job_errors", { id })).items;

describe("an item's own faults", () => {
  test("when every item fails the job is failed, and its log has the provider's own words", async () => {
    const { model, app, suite } = await setUp((request) => request.fail(400, `Cannot take ${request.lastText}`));
    const { job, summary } = await suite.run();
    expect(job).toMatchObject({ status: "failed", progress: { total: 10, success: 0, error: 10 } });
    expect(job.cause).toBe("Cannot take Question 0");
    expect(summary).toMatchObject({ scored: 0, errors: 10, mean: null });
    expect(model.requests).toHaveLength(10);

    const page = await app.call("list_job_errors", { id: job.id, limit: 6 });
    const rest = await app.call("list_job_errors", { id: job.id, cursor: page.next_cursor });
    expect([...page.items, ...rest.items]).toMatchObject(
      suite.items.map(({ id, input }) => ({
        item_id: id,
        run_config_id: suite.config.id,
        message: `Cannot take ${input.text}`,
      })),
    );
  });

  test("a transient failure is retried, and only an item that keeps failing is logged", async () => {
    const clock = fakeClock();
    const failedOnce = new Set();
    const { model, app, suite } = await setUp(
      (request) => {
        const index = indexOf(request);
        if (index !== 4 && (index % 2 === 1 || failedOnce.has(index))) return answerRightly(request);
        failedOnce.add(index);
        request.fail(500, "A hiccup");
      },
      { app: { clock } },
    );
    const id = await suite.start({ concurrency: 1 });
    // Items that are backing off don't hold up the others.
    await jobBecomes(app, id, { progress: { success: 5 } });
    const { job } = await throughBackoffs(app, clock, id);
    expect(job).toMatchObject({ status: "succeeded", progress: { success: 9, error: 1 } });
    expect(await errorsOf(app, id)).toMatchObject([{ item_id: suite.items[4].id, message: "A hiccup" }]);
    expect(model.requests.filter((request) => indexOf(request) === 4)).toHaveLength(4);
  });

  test("retrying runs only the errors, and clears them from the log", async () => {
    const { model, app, suite } = await setUp((request) =>
      indexOf(request) < 3 ? request.fail(400) : answerRightly(request),
    );
    const { job } = await suite.run();
    await app.call("update_item", { id: suite.items[9].id, input: { text: "Question 99" } });
    model.script = (request) => (indexOf(request) === 0 ? request.fail(400, "Still no") : answerRightly(request));
    await app.call("retry_job_errors", { id: job.id });
    expect((await waitForJob(app, job.id)).progress).toEqual({ total: 10, success: 8, error: 1 });
    expect(model.requests.slice(10).map(indexOf).sort()).toEqual([0, 1, 2]);
    expect(await errorsOf(app, job.id)).toMatchObject([{ message: "Still no" }]);
  });

  test("an unreadable verdict is an error with its raw replies, is paid for, and is not cached", async () => {
    const judging = (request) =>
      /Answer [01]\b/.test(request.userTexts[0]) ? { ...verdict(""), text: "Hmm" } : verdict("pass");
    const script = (request) => (request.model === "judge" ? judging(request) : answerWithUsage(request));
    const { model, app, suite } = await setUp(script, { judge: LLM_JUDGE });
    const { job, summary } = await suite.run();
    expect(summary).toMatchObject({ scored: 8, errors: 2, mean: 1 });
    expect(job.spent.tokens).toBe(22 * 110);
    expect(await errorsOf(app, job.id)).toMatchObject(Array(2).fill({ stage: "judge", replies: ["Hmm", "Hmm"] }));

    model.script = () => verdict("fail");
    expect((await suite.run()).summary).toMatchObject({ scored: 10, errors: 0, mean: 0.8 });
    expect(model.requests).toHaveLength(24);
  });

  test("a refused or truncated answer is a wrong answer, not an error, and is not retried", async () => {
    const { model, suite } = await setUp(
      (request) => ({ text: "Ans", finish: indexOf(request) ? "length" : "content_filter" }),
      { items: 2 },
    );
    expect((await suite.run()).summary).toMatchObject({ scored: 2, errors: 0, mean: 0 });
    expect(model.requests).toHaveLength(2);
  });
});

describe("a provider's faults", () => {
  const quota = { message: "You exceeded your current quota", code: "insufficient_quota" };

  test.each([
    ["a wrong key", (request) => request.fail(401, "Incorrect API key"), /key/, "Incorrect API key"],
    ["a spent quota", (request) => request.fail(429, quota), /quota/, quota.message],
    ["an overloaded gateway", (request) => request.fail(503, "No upstream"), /down/, "No upstream"],
    ["a server that fails everything", (request) => request.fail(500, "Out of memory"), /down/, "Out of memory"],
  ])("%s pauses the job within 30 s, with every item still pending", async (_, script, message, cause) => {
    const clock = fakeClock();
    const { model, app, suite } = await setUp(script, { items: 60, app: { clock } });
    const id = await suite.start({ concurrency: 2 });
    const waiter = waitForJob(app, id);
    const { job, elapsedMs } = await throughBackoffs(app, clock, id);
    expect(job).toMatchObject({
      status: "paused",
      pause_reason: "provider",
      progress: { success: 0, error: 0 },
      cause,
    });
    expect(job.message).toMatch(message);
    expect(elapsedMs).toBeLessThan(30_000);
    expect((await waiter).status).toBe("paused");
    expect(new Set(model.requests.map(indexOf)).size).toBeLessThan(20);

    model.script = answerRightly;
    await app.call("resume_job", { id });
    expect(await waitForJob(app, id)).toMatchObject({ status: "succeeded", progress: { success: 60 }, message: null });
  });

  test("a rate limit is waited out, and is no item's error", async () => {
    const clock = fakeClock();
    const script = (request) =>
      request.number <= 6 ? request.fail(429, "Slow down", { "retry-after": "3" }) : answerRightly(request);
    const { app, suite } = await setUp(script, { app: { clock } });
    const { job, elapsedMs } = await throughBackoffs(app, clock, await suite.start());
    expect(job).toMatchObject({ status: "succeeded", progress: { success: 10, error: 0 } });
    expect(elapsedMs).toBeGreaterThanOrEqual(3000);
  });

  test("a server that goes away pauses the job within 30 s, and what was done is kept", async () => {
    const clock = fakeClock();
    const script = (request) => (indexOf(request) < 5 ? answerRightly(request) : undefined);
    const { model, app, suite } = await setUp(script, { app: { clock } });
    const id = await suite.start();
    await jobBecomes(app, id, { progress: { success: 5 } });
    model.close();
    const { job, elapsedMs } = await throughBackoffs(app, clock, id);
    expect(job).toMatchObject({ status: "paused", pause_reason: "provider", progress: { success: 5, error: 0 } });
    expect(elapsedMs).toBeLessThan(30_000);
  });
});

describe("budgets", () => {
  const options = {
    items: splitItems(),
    priced: true,
    config: { parameters: { max_tokens: 10 }, system: "Answer. ".repeat(10) },
  };

  test("a job pauses at its ceiling, which holds until it is resumed with another", async () => {
    const { model, app, suite } = await setUp(answerWithUsage, options);
    const { job } = await suite.run({ budget: { usd: 0.021 } });
    expect(job).toMatchObject({ status: "paused", pause_reason: "budget", progress: { error: 0 } });
    expect(job.spent.usd).toBeLessThanOrEqual(0.021);
    expect(job.spent.usd).toBeGreaterThan(0.021 - 2 * CALL_USD);

    await app.call("resume_job", { id: job.id });
    expect((await waitForJob(app, job.id)).pause_reason).toBe("budget");
    await app.call("resume_job", { id: job.id, budget: { usd: 1 } });
    expect((await waitForJob(app, job.id)).status).toBe("succeeded");
    expect(model.requests).toHaveLength(30);
  });

  test("a dollar ceiling alone is refused for a model whose price is unknown", async () => {
    const { app, suite } = await setUp();
    expect((await app.refusal("run_eval", { ...suite.ids, budget: { usd: 1 } })).message).toContain("token budget");
  });

  test("an agent can't spend without a grant, and its budget only narrows the grant", async () => {
    const { app, suite } = await setUp(answerWithUsage, options);
    const generous = { ...suite.ids, budget: { usd: 100 } };
    await expect(app.asAgent("run_eval", generous)).rejects.toThrow("no budget");

    const grant_id = await makeGrant(app, { usd: 0.01 });
    const job = await waitForJob(app, (await app.asAgent("run_eval", generous, { grant_id })).job_id);
    expect(job.pause_reason).toBe("budget");
    expect(job.spent.usd).toBeLessThanOrEqual(0.01);
    await expect(app.asAgent("resume_job", { id: job.id })).rejects.toThrow("no budget");

    const { platform, models, jobs } = app.wired();
    await platform.store.write(async (tx) => {
      await models.grants.raise(tx, grant_id, { usd: 1 });
      await jobs.resumeUnderGrant(tx, grant_id);
    });
    expect((await waitForJob(app, job.id)).status).toBe("succeeded");

    const narrow = { ...suite.ids, split: "train", budget: { usd: 0.01 } };
    const { job_id } = await app.asAgent("run_eval", narrow, { grant_id });
    expect((await waitForJob(app, job_id)).pause_reason).toBe("budget");
    expect(await platform.store.write((tx) => jobs.resumeUnderGrant(tx, grant_id))).toEqual([]);
  });

  test("a resumed job is charged to whoever resumed it", async () => {
    const { app, suite } = await setUp(answerWithUsage, options);
    const [first, second] = [await makeGrant(app, { usd: 0.01 }), await makeGrant(app, { usd: 0.01 })];
    const { job_id: id } = await app.asAgent("run_eval", suite.ids, { grant_id: first });
    const done = (await waitForJob(app, id)).progress.success;
    await app.asAgent("resume_job", { id }, { grant_id: second });
    expect((await waitForJob(app, id)).progress.success).toBe(2 * done);
    await app.call("resume_job", { id });
    expect((await waitForJob(app, id)).spent.tokens).toBe(10 * 110);

    const { platform, models } = app.wired();
    for (const grant of [first, second]) {
      expect((await models.grants.get(platform.store.db, grant)).spent.tokens).toBe(done * 110);
    }
  });
});
