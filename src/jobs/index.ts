import type { Platform } from "../platform/platform.ts";
import type { Tx } from "../storage/store.ts";

export type Jobs = ReturnType<typeof createJobs>;

export function createJobs(
  _platform: Platform,
  _services: { models: unknown; onHalted(tx: Tx, job: never): Promise<void> },
) {
  return {};
}
