import type { Measure } from "../support/bench.ts";
import { timeToShow } from "../support/browser.ts";
import { largeWorkspace } from "../support/evals.ts";
import { under } from "../support/figures.ts";
import { onlyEval } from "../support/jobs.ts";
import { median, repeat } from "../support/samples.ts";
import { serve } from "../support/whetstone.ts";

export const grid: Measure = async function* (bench) {
  const dataDir = await largeWorkspace(bench);
  const times = await repeat(3, async () => {
    // A new server each time, so that it has nothing remembered.
    const server = await serve(bench, { dataDir });
    const { task_id, eval_id } = await onlyEval(server);
    const ms = await timeToShow(server, `/tasks/${task_id}/evals/${eval_id}/items`, "[role=grid]", "Ticket 0:");
    await server.stop();
    return ms;
  });
  yield under("Results grid of 100,000 items: first rows", median(times), 1000, "ms");
};
