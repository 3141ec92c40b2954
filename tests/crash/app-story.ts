import { expect } from "vitest";
import { functionAt, isRunning, makeAppEval, makeFolder } from "../apps/support.ts";
import { playUntil } from "./play.ts";

const ITEMS = 10;
const FIRST_CEILING = 4;
const CONCURRENCY = 2;

const BOT = `import { appendFileSync } from "node:fs";
appendFileSync("pids", process.pid + "\\n");
export default ({ text }) => {
  appendFileSync("calls", text + "\\n");
  return { output: text.replace("Question", "Answer"), context: [text], cost_usd: 1 };
};`;

/** A function without a version is evaluated until it meets a ceiling in calls, and is then resumed to its end. */
export function createAppStory() {
  const folder = makeFolder({ "bot.mjs": BOT });
  let suite: Awaited<ReturnType<typeof makeAppEval>>;
  let callsAtFirstPause: number | undefined;

  async function setUp(app) {
    suite = await makeAppEval(app, { program: functionAt(folder.path("bot.mjs")), max_cost_usd: 1 }, { items: ITEMS });
  }

  async function attend(app) {
    const [job] = (await app.call("list_jobs")).items;
    if (!job) await suite.start({ concurrency: CONCURRENCY, budget: { calls: FIRST_CEILING } });
    if (job?.status === "paused") {
      callsAtFirstPause ??= folder.lines("calls").length;
      await app.call("resume_job", { id: job.id, budget: { calls: 100 } });
    }
    return job?.status === "succeeded";
  }

  async function expectTheEnd(app) {
    const { items: jobs } = await app.call("list_jobs");
    expect(jobs).toMatchObject([{ progress: { total: ITEMS, success: ITEMS, error: 0 } }]);
    const { summary, job } = await suite.outcome(jobs[0].id);
    expect(summary).toMatchObject({ mean: 1, scored: ITEMS, cost_usd: ITEMS });

    const calls = folder.lines("calls").length;
    expect(callsAtFirstPause).toBeLessThanOrEqual(FIRST_CEILING);
    // Only what was in flight, or answered and not yet committed, is paid for twice.
    expect(calls).toBeLessThanOrEqual(ITEMS + 2 * CONCURRENCY);
    expect(job.spent.usd + job.spent.unconfirmed_usd).toBeGreaterThanOrEqual(calls);
    expect(job.spent.usd).toBeLessThanOrEqual(calls);
    await expect.poll(() => folder.lines("pids").filter(isRunning)).toEqual([]);
  }

  return { script: undefined, setUp, play: (app) => playUntil(() => attend(app)), expectTheEnd };
}
