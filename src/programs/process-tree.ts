import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";

const IS_WINDOWS = process.platform === "win32";

/**
 * Its input is a pipe from this process, which the system closes however this process ends, `kill -9` included. The
 * child can't be trusted to notice that itself: it may be stuck in a loop, or be any command at all.
 */
const WATCHDOG = 'read -r line; kill -s KILL -- "-$1"';

export interface ProcessTree {
  child: ChildProcess;
  /** Ends the child and all that it has started. */
  kill(): void;
}

/** Starts a child that outlives neither this process nor `kill`, and whose own children don't outlive it. */
export function spawnTree(command: string, args: string[], options: SpawnOptions): ProcessTree {
  // A detached child leads a process group of its own. On Windows, a child that is not detached dies with its parent.
  const child = spawn(command, args, { ...options, detached: !IS_WINDOWS, windowsHide: true });
  const { pid } = child;
  if (pid === undefined) return { child, kill() {} };
  if (IS_WINDOWS) {
    const args = ["/pid", String(pid), "/t", "/f"];
    return { child, kill: () => void spawn("taskkill", args, { stdio: "ignore" }).on("error", () => child.kill()) };
  }

  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG, "whetstone-watchdog", String(pid)], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
    env: {},
  });
  // An image with no shell still runs programs, and Whetstone's own runners end when their input does.
  watchdog.on("error", () => {});

  let isKilled = false;
  function kill(group: number): void {
    // Once the group is gone, its number may be given to another.
    if (isKilled) return;
    isKilled = true;
    try {
      process.kill(-group, "SIGKILL");
    } catch {
      // Nothing is left of it.
    }
    watchdog.kill("SIGKILL");
  }
  child.once("exit", () => kill(pid));
  return { child, kill: () => kill(pid) };
}
