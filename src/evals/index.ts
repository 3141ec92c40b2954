import type { Platform } from "../platform/platform.ts";

export type Evals = ReturnType<typeof createEvals>;

export function createEvals(_platform: Platform, _services: object) {
  return {};
}
