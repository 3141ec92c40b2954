import { resolve } from "node:path";
import type { Bench } from "./bench.ts";
import type { Workload } from "./evals.ts";
import { program, type Run, start } from "./processes.ts";

/**
 * promptfoo contacts its makers even with telemetry off, so it and its model server run in a new network namespace
 * that has only loopback. Where none can be made this fails, and promptfoo does not run.
 */
export async function runPromptfoo(bench: Bench, path: string, workload: Workload): Promise<Run> {
  const namespace = ["--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  const runner = [program(bench, "promptfoo-runner"), JSON.stringify({ bench, path: resolve(path), workload })];
  const inside = start(bench, [...namespace, process.execPath, ...runner], { executable: "unshare" });
  return JSON.parse(await inside.ended());
}
