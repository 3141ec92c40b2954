import { execFileSync, spawn } from "node:child_process";
import { delimiter, dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { tempDir } from "../support/files.ts";
import { watchProcess } from "../support/process.ts";

/** A user's machine: this Node and npm, a data folder of its own, no compiler, and nothing of the checkout. */
export function newMachine() {
  const home = tempDir();
  const ofTheTestRun =
    /^(path$|npm_(package|lifecycle|config_(local_|global_)?prefix)|init_cwd|node_env|vitest|whetstone)/i;
  const folders = process.env.PATH.split(delimiter).filter((folder) => !folder.includes("node_modules"));
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !ofTheTestRun.test(name))),
    ...Object.fromEntries(["CC", "CXX", "MAKE", "NODE_GYP_FORCE_PYTHON"].map((tool) => [tool, join(home, "missing")])),
    PATH: [dirname(process.execPath), ...folders].join(delimiter),
    WHETSTONE_DATA: join(home, "data"),
  };

  /** Starts npm, and ends it with all that it started when the test ends. */
  function startNpm(args: string[], cwd = home) {
    const child = spawn(process.execPath, [process.env.npm_execpath, ...args], { cwd, env, detached: true });
    const watched = watchProcess(child);
    async function stop() {
      if (child.exitCode === null && child.signalCode === null) endTree(child.pid);
      await watched.ended;
    }
    onTestFinished(stop);
    return { ...watched, stop };
  }

  /** Runs npm to its end, and returns what it printed. */
  async function npm(args: string[], cwd = home) {
    const { code, stdout, stderr } = await startNpm(args, cwd).ended;
    expect(code, `npm ${args.join(" ")}\n${stderr}`).toBe(0);
    return stdout;
  }

  /** What is committed, and so all that a user would get. */
  function clone() {
    const folder = join(home, "a clone");
    execFileSync("git", ["clone", "--quiet", process.cwd(), folder]);
    return folder;
  }

  return { home, startNpm, npm, clone };
}

function endTree(pid: number) {
  if (process.platform === "win32") execFileSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
  else process.kill(-pid, "SIGKILL");
}
