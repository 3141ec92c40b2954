import { expect } from "vitest";
import { isActive } from "../../src/core/jobs/job.ts";
import { fruitItems, fruitModel, PROMPT } from "../optimiser/support.ts";
import { makeEval } from "../support/evals.ts";
import { playUntil } from "./play.ts";

const MAX_CALLS = 50;
const TEST_ITEMS = 12;
const CONCURRENCY = 4;

/** A search rewrites a prompt, races it on val, and confirms it with one look at test, all under one ceiling. */
export function createOptimiserStory() {
  let ids: { task_id: string; eval_id: string };

  async function setUp(app) {
    ({ ids } = await makeEval(app, { items: fruitItems(3 * TEST_ITEMS), config: { system: PROMPT } }));
  }

  async function attend(app) {
    const [job] = (await app.call("list_jobs")).items;
    const search = { reflection_model: "custom/reflector", max_calls: MAX_CALLS, concurrency: CONCURRENCY };
    if (!job) await app.call("start_optimisation", { eval_id: ids.eval_id, ...search, budget: { calls: 200 } });
    return job !== undefined && !isActive(job.status);
  }

  async function expectTheEnd(app, model) {
    const { items: jobs } = await app.call("list_jobs");
    expect(jobs).toHaveLength(1);
    const result = await app.call("get_optimisation", { id: jobs[0].id });
    expect(result).toMatchObject({ confirmed: true, comparison: { difference: 0.5, pairs: TEST_ITEMS, look: 1 } });
    const { task_id } = ids;
    expect((await app.call("list_run_configs", { task_id })).items).toHaveLength(2);
    expect((await app.call("list_test_looks", { task_id })).items).toHaveLength(2);
    expect((await app.call("list_comparisons", { task_id })).items).toHaveLength(1);

    // Only what was in flight, or answered and not yet committed, is paid for twice.
    const distinct = new Set(model.requests.map(({ body }) => JSON.stringify(body))).size;
    expect(distinct).toBeLessThanOrEqual(MAX_CALLS + 2 * TEST_ITEMS);
    expect(model.requests.length).toBeLessThanOrEqual(distinct + 2 * CONCURRENCY);
    expect(result.job.spent.calls + result.job.spent.unconfirmed_calls).toBeGreaterThanOrEqual(model.requests.length);
  }

  return { script: fruitModel, setUp, play: (app) => playUntil(() => attend(app)), expectTheEnd };
}
