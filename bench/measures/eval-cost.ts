import type { Measure } from "../support/bench.ts";
import { flatOut, runEval, runFetchLoop } from "../support/evals.ts";
import { atMost, under } from "../support/figures.ts";
import { runPeer } from "../support/peers.ts";
import { byTurns, medianOf } from "../support/samples.ts";

const WORKLOAD = flatOut(10_000);

export const evalCost: Measure = async function* (bench) {
  const [ours, loop] = await byTurns(
    3,
    () => runEval(bench, WORKLOAD),
    () => runFetchLoop(bench, WORKLOAD),
  );
  const cpu = medianOf(ours, "cpuSeconds");
  const name = "`eval`, 10,000 items";
  yield atMost(`${name}: CPU`, cpu, 1.1, { name: "`fetch` loop", value: medianOf(loop, "cpuSeconds"), unit: "s" });
  for (const peer of [bench.promptfoo && ("promptfoo" as const), bench.inspect && ("Inspect AI" as const)]) {
    if (peer)
      yield atMost(`${name}: CPU`, cpu, 0.1, { name: peer, value: await runPeer(bench, peer, WORKLOAD), unit: "s" });
  }
  yield under(`${name}: memory`, Math.max(...ours.map((run) => run.peakMib)), 250, "MiB");
};
