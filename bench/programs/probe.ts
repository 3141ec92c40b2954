// Loaded into a measured process before its own code. It reports at exit, or whenever it is asked.
import { readFileSync, writeFileSync } from "node:fs";
import { type IntervalHistogram, monitorEventLoopDelay } from "node:perf_hooks";
import { isMainThread } from "node:worker_threads";

export interface Usage {
  /** User and system time, on all threads. */
  cpuSeconds: number;
  peakMib: number;
  /** The longest wait for the event loop since the last report. */
  stallMs: number;
}

let delays: IntervalHistogram | undefined;

/** On Linux `maxRSS` starts from the size of the parent process, so it can't be used there. */
const peakKib = (): number =>
  process.platform === "linux"
    ? Number(readFileSync("/proc/self/status", "utf8").match(/VmHWM:\s*(\d+)/)?.[1])
    : process.resourceUsage().maxRSS;

function usage(): Usage {
  const { user, system } = process.cpuUsage();
  return { cpuSeconds: (user + system) / 1e6, peakMib: peakKib() / 1024, stallMs: (delays?.max ?? 0) / 1e6 };
}

const file = process.env.BENCH_USAGE_FILE;
if (isMainThread && file) process.on("exit", () => writeFileSync(file, JSON.stringify(usage())));

process.on("message", () => {
  process.send?.(usage());
  delays ??= monitorEventLoopDelay({ resolution: 5 });
  delays.reset();
  delays.enable();
});
process.channel?.unref();
