import { PerformanceObserver } from "node:perf_hooks";
import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";

/** The most that Node 20 and 22 give it. */
const YOUNG_BYTES = 32 * 2 ** 20;

/**
 * From Node 24 on, a busy process grows its young generation to 128 MiB, which makes a job no faster. That limit can
 * be set only on Node's command line, but whether the space grows can be changed at any time.
 */
export function limitYoungGeneration(): void {
  let wasFull = false;
  new PerformanceObserver(() => {
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space");
    const isFull = (young?.space_size ?? 0) > YOUNG_BYTES * 0.75;
    if (isFull !== wasFull) setFlagsFromString(`--semi-space-growth-factor=${isFull ? 1 : 2}`);
    wasFull = isFull;
  }).observe({ entryTypes: ["gc"] });
}
