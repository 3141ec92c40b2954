import type { Measure } from "../support/bench.ts";
import { atMost } from "../support/figures.ts";
import { newFolder, start } from "../support/processes.ts";
import { byTurns, median, repeat, timed } from "../support/samples.ts";
import { whetstone } from "../support/whetstone.ts";

export const startUp: Measure = async function* (bench) {
  const toEnd = (args: string[]) => () => timed(() => start(bench, args).ended());
  const [bare, version] = await byTurns(21, toEnd(["-e", "0"]), toEnd(whetstone(bench, "--version")));
  const node = { name: "`node -e 0`", value: median(bare), unit: "ms" as const };
  yield atMost("`--version`", median(version), 3, node);

  const ready = await repeat(9, async () => {
    const startedAt = performance.now();
    const server = start(bench, whetstone(bench, "serve", "--data", newFolder(bench), "--port", "0", "--no-open"));
    await server.printed(/http:/);
    const ms = performance.now() - startedAt;
    await server.stop();
    return ms;
  });
  yield atMost("`serve` ready, on a new folder", median(ready), 20, node);
};
