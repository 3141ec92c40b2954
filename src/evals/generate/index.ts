import type { Platform } from "../../platform/platform.ts";

export type Generator = ReturnType<typeof createGenerator>;

export function createGenerator(_platform: Platform, _services: object) {
  return {};
}
