import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type Logger, pino } from "pino";
import type { Clock } from "../core/clock.ts";
import { createLocalBus } from "../queue/bus.ts";
import { createLocalQueue } from "../queue/local-queue.ts";
import { lockFolder } from "../storage/folder-lock.ts";
import { migrate } from "../storage/migrate.ts";
import { openSqlite } from "../storage/sqlite.ts";
import type { Platform } from "./platform.ts";

export const DATABASE_FILE = "whetstone.db";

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

export async function openPlatform(options: PlatformOptions): Promise<Platform> {
  const { dataDir, env, clock = systemClock, log = pino({ level: "warn" }, process.stderr) } = options;
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const unlock = lockFolder(dataDir);
  const store = openSqlite(join(dataDir, DATABASE_FILE));
  const queue = createLocalQueue(clock, log);
  const cleanups: Array<() => void | Promise<void>> = [unlock, store.close];
  async function close(): Promise<void> {
    await queue.close();
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  }
  await migrate(store).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  const slots = { acquire: async () => () => {} };
  return {
    store,
    queue,
    bus: createLocalBus(),
    slots,
    clock,
    log,
    env,
    dataDir,
    close,
    onClose: (cleanup) => void cleanups.push(cleanup),
  };
}
