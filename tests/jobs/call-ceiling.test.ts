import { expect, test } from "vitest";
import { operation, startChat } from "../support/chat.ts";
import { fakeClock } from "../support/clock.ts";
import { indexOf, waitForJob } from "../support/evals.ts";
import { answerWithUsage, jobBecomes, LLM_JUDGE, setUp, throughBackoffs, verdict } from "./support.ts";

test("a job makes exactly the calls of its ceiling, however many run at once, and resumes under a new one", async () => {
  const { model, app, suite } = await setUp(undefined, { items: 60 });
  const { job } = await suite.run({ concurrency: 32, budget: { calls: 37 } });
  // On Postgres the first slice to find no room pauses the job, and the others then commit what they have.
  await jobBecomes(app, job.id, {
    status: "paused",
    pause_reason: "budget",
    cause: "The budget of 37 calls is used up.",
    progress: { success: 37, error: 0 },
    spent: { calls: 37, unconfirmed_calls: 0 },
  });
  expect(model.requests).toHaveLength(37);
  expect(await app.call("estimate_job", { id: job.id })).toMatchObject({
    budget: { calls: 37 },
    remaining: { calls: 23 },
  });

  await app.call("resume_job", { id: job.id, budget: { calls: 23 } });
  expect(await waitForJob(app, job.id)).toMatchObject({ status: "succeeded", spent: { calls: 60 } });
  expect((await suite.run({ budget: { calls: 1 } })).job).toMatchObject({ status: "succeeded", spent: { calls: 0 } });
});

test("a judge's calls and each retry count too", async () => {
  const clock = fakeClock();
  const refused = new Set();
  const script = (request) => {
    if (request.body.model === "judge") return verdict("pass");
    if (refused.has(indexOf(request))) return answerWithUsage(request);
    refused.add(indexOf(request));
    return request.fail(500);
  };
  const { model, app, suite } = await setUp(script, { items: 4, judge: LLM_JUDGE, app: { clock } });
  const { job } = await throughBackoffs(app, clock, await suite.start({ budget: { calls: 10 } }));
  await jobBecomes(app, job.id, { status: "paused", pause_reason: "budget", spent: { calls: 10 } });
  expect(model.requests).toHaveLength(10);
});

test("the calls that were in flight at a crash still count", async () => {
  let answers = 10;
  const { model, app, suite } = await setUp((request) => (answers-- > 0 ? answerWithUsage(request) : undefined), {
    items: 50,
  });
  const id = await suite.start({ concurrency: 4, budget: { calls: 30 } });
  await jobBecomes(app, id, { progress: { success: 10 } });
  await expect.poll(() => model.requests.length).toBe(14);

  model.script = answerWithUsage;
  await app.killAndRestart();
  expect(await waitForJob(app, id)).toMatchObject({ status: "paused" });
  const spentSoFar = async () => (await app.call("get_job", { id })).spent;
  await expect.poll(() => spentSoFar().then(({ calls, unconfirmed_calls }) => calls + unconfirmed_calls)).toBe(30);
  const spent = await spentSoFar();
  expect(spent.unconfirmed_calls).toBeGreaterThanOrEqual(4);
  expect(model.requests).toHaveLength(spent.calls + 4);
});

test("a ceiling in calls doesn't let a model with no price past one in dollars", async () => {
  const { suite } = await setUp();
  await expect(suite.start({ budget: { usd: 1, calls: 100 } })).rejects.toThrow("price of custom/task is unknown");
});

test("auto mode pauses at its ceiling in calls, and goes on with those that the user adds", async () => {
  let limit = 0;
  const { chat, model } = await startChat(() => operation("list_projects", { limit: ++limit }));
  await chat.auto(true, { calls: 3 });
  await chat.send("Look around.");
  expect(await chat.consent(true, { calls: 2 })).toMatchObject({ kind: "budget", budget: { calls: 3 } });
  await chat.becomes({ state: "awaiting_consent", budget: { calls: 5, spent: { calls: 5 } } });
  expect(model.requests).toHaveLength(5);
});
