import { mkdirSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { type Logger, pino } from "pino";
import type { Clock } from "../core/clock.ts";
import { invalid, messageOf } from "../core/errors.ts";
import { escapeControls } from "../core/terminal-text.ts";
import { createQueue } from "../queue/create-queue.ts";
import type { BackendContext } from "./backend.ts";
import { openOneMachine } from "./one-machine.ts";
import type { Platform } from "./platform.ts";

export { DATABASE_FILE } from "./one-machine.ts";

export interface PlatformOptions {
  dataDir: string;
  env: Platform["env"];
  clock?: Clock;
  log?: Logger;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

const systemClock: Clock = {
  now: Date.now,
  sleep: (ms, signal) =>
    delay(Math.min(ms, LONGEST_TIMER_MS), undefined, { signal }).catch(() => signal?.throwIfAborted()),
};

const logToStderr = (): Logger => pino({ level: "warn", hooks: { streamWrite: escapeControls } }, process.stderr);

export async function openPlatform(options: PlatformOptions): Promise<Platform> {
  const { dataDir, env, clock = systemClock, log = logToStderr() } = options;
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw invalid(`Could not make the data folder: ${messageOf(error)}. Pass another with --data.`);
  }
  const cleanups: Array<() => void | Promise<void>> = [];
  const context: BackendContext = { dataDir, env, log, onClose: (cleanup) => void cleanups.unshift(cleanup) };
  async function cleanUp(): Promise<void> {
    for (const cleanup of cleanups.splice(0)) await cleanup();
  }

  try {
    const url = env.WHETSTONE_DATABASE_URL;
    const { transport, ...backend } = url
      ? await (await import("./several-machines.ts")).openSeveralMachines(url, context)
      : await openOneMachine(context);
    const queue = createQueue(transport, clock, log);
    return { ...context, ...backend, queue, clock, close: () => queue.close().then(cleanUp) };
  } catch (error) {
    await cleanUp();
    throw error;
  }
}
