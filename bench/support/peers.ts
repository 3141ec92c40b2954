import type { Bench } from "./bench.ts";
import type { Workload } from "./evals.ts";
import { program, start } from "./processes.ts";

export type Peer = "promptfoo" | "Inspect AI";

/**
 * The CPU seconds that a peer needs for the work. promptfoo contacts its makers even with telemetry off, so each peer and
 * its model server run in a new network namespace that has only loopback. Where none can be made this fails.
 */
export async function runPeer(bench: Bench, peer: Peer, workload: Workload): Promise<number> {
  const namespace = ["--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
  const runner = [program(bench, "peer-runner"), JSON.stringify({ bench, peer, workload })];
  return Number(await start(bench, [...namespace, process.execPath, ...runner], { executable: "unshare" }).ended());
}
