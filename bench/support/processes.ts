import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Usage } from "../programs/probe.ts";
import type { Bench } from "./bench.ts";

export interface Started {
  child: ChildProcess;
  /** The first match in standard output. Rejects if the process ends without printing it. */
  printed(pattern: RegExp): Promise<string>;
  /** Its standard output. Rejects on an exit code that was not allowed. */
  ended(): Promise<string>;
  stop(): Promise<void>;
}

export interface StartOptions {
  executable?: string;
  cwd?: string;
  env?: Record<string, string>;
  exitCodes?: number[];
  /** Opens a channel for `ask`. */
  talks?: boolean;
}

const running = new Set<Started>();
process.on("exit", () => {
  for (const { child } of running) child.kill("SIGKILL");
});

export const stopAll = (): Promise<unknown> => Promise.all([...running].map((started) => started.stop()));

export const newFolder = ({ scratch }: Bench): string => mkdtempSync(join(scratch, "run-"));

export const program = ({ scratch }: Bench, name: string): string => join(scratch, `${name}.mjs`);

/** Starts Node.js, with none of this machine's keys, proxies or settings. */
export function start(bench: Bench, args: string[], options: StartOptions = {}): Started {
  const { executable = process.execPath, cwd, env, exitCodes = [0], talks } = options;
  const child = spawn(executable, args, {
    cwd,
    env: { PATH: process.env.PATH, HOME: bench.scratch, TMPDIR: bench.scratch, ...env },
    stdio: ["ignore", "pipe", "pipe", talks ? "ipc" : "ignore"],
  });
  let stdout = "";
  let stderr = "";
  child.stdout?.setEncoding("utf8").on("data", (text: string) => {
    stdout += text;
  });
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    stderr += text;
  });
  child.on("error", (error) => {
    stderr += error.message;
  });
  const closed = new Promise<number | null>((resolve) => child.on("close", resolve));
  const failure = (code: number | null) =>
    new Error(`${[executable, ...args].join(" ")} ended with ${code}: ${(stderr || stdout).slice(-2000)}`);

  const started: Started = {
    child,
    printed: (pattern) =>
      new Promise((found, failed) => {
        child.stdout?.on("data", () => {
          const match = stdout.match(pattern);
          if (match) found(match[0]);
        });
        void closed.then((code) => failed(failure(code)));
      }),
    async ended() {
      const code = await closed;
      if (code === null || !exitCodes.includes(code)) throw failure(code);
      return stdout;
    },
    async stop() {
      child.kill();
      await closed;
    },
  };
  running.add(started);
  void closed.then(() => running.delete(started));
  return started;
}

/** Sends a message to a process that `talks`, and returns its answer. */
export async function ask<Answer>({ child }: Started, question: string): Promise<Answer> {
  child.send(question);
  const [answer] = await once(child, "message", { signal: AbortSignal.timeout(60_000) });
  return answer;
}

export const withProbe = (bench: Bench): string[] => ["--import", pathToFileURL(program(bench, "probe")).href];

export interface Run extends Usage {
  wallSeconds: number;
  stdout: string;
}

/** Runs Node.js to its end, and says what the whole process used. */
export async function measured(bench: Bench, args: string[], options: StartOptions = {}): Promise<Run> {
  const file = join(newFolder(bench), "usage.json");
  const startedAt = performance.now();
  const env = { ...options.env, BENCH_USAGE_FILE: file };
  const stdout = await start(bench, [...withProbe(bench), ...args], { ...options, env }).ended();
  const wallSeconds = (performance.now() - startedAt) / 1000;
  const usage: Usage = JSON.parse(readFileSync(file, "utf8"));
  return { ...usage, wallSeconds, stdout };
}
