import type { Platform } from "../../platform/platform.ts";

export type EvalRuns = ReturnType<typeof createEvalRuns>;

export function createEvalRuns(_platform: Platform, _services: object) {
  return {};
}
