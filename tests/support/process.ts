import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { onTestFinished } from "vitest";
import { apiAt, TOKEN } from "./api.ts";
import { databaseEnv } from "./database.ts";
import { tempDir } from "./files.ts";

export const COMMAND = resolve("dist/node/whetstone.js");

/** The built command in its own process, with none of this machine's keys or settings. It is killed when the test ends. */
export function spawnCli(args: string[], env: Record<string, string> = {}, cwd?: string) {
  const child = spawn(process.execPath, [COMMAND, ...args], {
    cwd,
    env: { PATH: process.env.PATH, WHETSTONE_TOKEN: TOKEN, WHETSTONE_DATA: tempDir(), ...env },
  });
  const watched = watchProcess(child);
  const kill = (signal: NodeJS.Signals = "SIGKILL") => {
    child.kill(signal);
    return watched.ended;
  };
  onTestFinished(async () => void (await kill()));
  return { ...watched, kill };
}

export function watchProcess(child: ChildProcess) {
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));

  /** The first match of `pattern` in standard output. Rejects if the process ends without printing it. */
  const printed = (pattern: RegExp) =>
    new Promise<RegExpMatchArray>((found, failed) => {
      const look = () => pattern.test(output.stdout) && found(output.stdout.match(pattern));
      child.stdout.on("data", look);
      look();
      ended.then(({ stderr }) => failed(new Error(`The command ended without printing ${pattern}: ${stderr}`)));
    });
  return { child, output, ended, printed };
}

/** Runs a command to its end: `{ code, stdout, stderr }`. */
export const runCli = (args: string[], env?: Record<string, string>) => spawnCli(args, env).ended;

/** A real `whetstone serve`, for tests that send it signals. */
export async function startServer({ model = undefined, env = {}, dataDir = tempDir(), flags = [] } = {}) {
  const modelFlags = model ? ["--model", "custom/assistant", "--base-url", model.url] : [];
  let url = "http://127.0.0.1:0";
  let server: ReturnType<typeof spawnCli>;
  async function start() {
    server = spawnCli(["serve", "--data", dataDir, "--port", new URL(url).port, "--no-open", ...modelFlags, ...flags], {
      ...(await databaseEnv(dataDir)),
      ...env,
    });
    [url] = await server.printed(/http:\/\/[\d.]+:\d+(?=\/)/);
  }
  await start();
  return {
    ...apiAt(() => url),
    dataDir,
    process: () => server,
    start,
    kill: (signal?: NodeJS.Signals) => server.kill(signal),
    async killAndRestart() {
      await server.kill();
      await start();
    },
  };
}
