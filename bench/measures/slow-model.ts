import type { Measure } from "../support/bench.ts";
import { runEval, runFetchLoop, type Workload } from "../support/evals.ts";
import { atMost } from "../support/figures.ts";
import { byTurns, medianOf } from "../support/samples.ts";

const WORKLOAD: Workload = { items: 1000, model: "slow", concurrency: 50 };

export const slowModel: Measure = async function* (bench) {
  const [ours, loop] = await byTurns(
    3,
    () => runEval(bench, WORKLOAD),
    () => runFetchLoop(bench, WORKLOAD),
  );
  const baseline = { name: "`fetch` loop", value: medianOf(loop, "wallSeconds"), unit: "s" as const };
  yield atMost("`eval`, 1,000 items at 200 ms: wall time", medianOf(ours, "wallSeconds"), 1.1, baseline);
};
