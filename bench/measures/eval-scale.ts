import type { Measure } from "../support/bench.ts";
import { flatOut, largeEval, runEval } from "../support/evals.ts";
import { atMost, under } from "../support/figures.ts";
import { medianOf, repeat } from "../support/samples.ts";

export const evalScale: Measure = async function* (bench) {
  const small = await repeat(3, () => runEval(bench, flatOut(10_000)));
  const { wallSeconds, peakMib } = await largeEval(bench);
  const baseline = { name: "10,000 items", value: medianOf(small, "wallSeconds"), unit: "s" as const };
  yield atMost("`eval`, 100,000 items: wall time", wallSeconds, 11, baseline);
  yield under("`eval`, 100,000 items: memory", peakMib, 350, "MiB");
};
