import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pino } from "pino";
import { expect, onTestFinished } from "vitest";
import { createApp } from "../../src/app.ts";
import { agentCaller } from "../../src/operations/caller.ts";
import { openPlatform } from "../../src/platform/open.ts";
import { createHttp } from "../../src/server/http.ts";
import { listen } from "../../src/server/listen.ts";
import { apiAt, TOKEN } from "./api.ts";
import { databaseEnv, newDataDir } from "./database.ts";

const WEB_DIR = resolve("dist/web");

export interface StartOptions {
  /** A model server from `startModel`. It becomes the `custom` provider, and `custom/assistant` the assistant's model. */
  model?: { url: string };
  env?: Record<string, string>;
  clock?: { now(): number; sleep(ms: number, signal?: AbortSignal): Promise<void> };
  dataDir?: string;
  /** Without this, a logged error fails the test. */
  expectErrors?: boolean;
  /** Sees the platform before the features do, at every start. */
  prepare?(platform): void;
  /** Sees the app before it takes requests or work, at every start, to add a job type that exists only in tests. */
  extend?(app): void;
}

/** The whole server in this process, on a real database and a loopback port, until the test ends. */
export async function startApp(options: StartOptions = {}) {
  const { model, clock, dataDir = await newDataDir() } = options;
  const env = { ...(await databaseEnv(dataDir)), ...options.env };
  const logs = [];
  let running = await boot(0);

  async function boot(port: number) {
    let dead = false;
    const log = pino({ level: "info" }, { write: (line) => void (dead || logs.push(JSON.parse(line))) });
    const platform = await openPlatform({ dataDir, env, clock, log });
    const write = platform.store.write;
    const alive = () => {
      if (dead) throw new Error("The process has crashed");
    };
    platform.store.write = (work) =>
      write(async (tx) => {
        alive();
        const result = await work(tx);
        alive();
        return result;
      });
    options.prepare?.(platform);
    const app = createApp(platform, model ? { model: "custom/assistant", baseUrl: model.url } : {});
    options.extend?.(app);
    const http = createHttp(app, { token: TOKEN, webDir: existsSync(WEB_DIR) ? WEB_DIR : undefined });
    const listener = await listen(http, "127.0.0.1", port);
    await platform.queue.recover();
    let stopped: Promise<void> | undefined;
    return {
      app,
      url: listener.url,
      stop({ crash = false } = {}) {
        dead ||= crash;
        stopped ??= listener.close().then(() => platform.close().catch((error) => dead || Promise.reject(error)));
        return stopped;
      },
    };
  }

  async function start() {
    running = await boot(Number(new URL(running.url).port));
  }

  onTestFinished(async () => {
    const errors = logs.filter((entry) => entry.level >= 50);
    await running.stop();
    if (!options.expectErrors) expect(errors).toEqual([]);
  });

  return {
    ...apiAt(() => running.url),
    dataDir,
    logs,
    /** The wired app, for what has no surface of its own. */
    wired: () => running.app,
    /** Calls an operation as an approved agent, through the dispatcher that the assistant and MCP use. */
    asAgent: (name: string, input = {}, caller = {}) =>
      running.app.dispatcher.call(name, input, {
        caller: agentCaller({ approved: true, ...caller }),
        signal: new AbortController().signal,
      }),
    start,
    stop: () => running.stop(),
    /** As `kill -9`: from this moment nothing more is committed. */
    kill: () => running.stop({ crash: true }),
    async restart() {
      await running.stop();
      await start();
    },
    async killAndRestart() {
      await running.stop({ crash: true });
      await start();
    },
  };
}
