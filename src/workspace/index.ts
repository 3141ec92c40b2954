import type { Platform } from "../platform/platform.ts";

export type Workspace = ReturnType<typeof createWorkspace>;

export function createWorkspace(_platform: Platform, _services: object) {
  return {};
}
