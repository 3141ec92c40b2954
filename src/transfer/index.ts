import type { Platform } from "../platform/platform.ts";

export type Transfer = ReturnType<typeof createTransfer>;

export function createTransfer(_platform: Platform, _services: object) {
  return {};
}
