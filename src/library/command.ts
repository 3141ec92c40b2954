import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { text } from "node:stream/consumers";

/** Runs this package's command to its end. Its input stays open until `signal` aborts, which is how it is told to stop. */
export async function runCommand(
  args: string[],
  input: string,
  { cwd, signal }: { cwd?: string; signal?: AbortSignal },
): Promise<{ stdout: string; stderr: string }> {
  const child = spawn(process.execPath, [createRequire(import.meta.url).resolve("#command"), ...args], { cwd });
  const stop = (): void => void child.stdin.end();
  // A command that refuses its flags ends before it has read anything.
  child.stdin.on("error", () => {}).write(input);
  signal?.addEventListener("abort", stop);
  if (signal?.aborted) stop();
  try {
    const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    return { stdout, stderr };
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}
