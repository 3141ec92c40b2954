import type { Platform } from "../platform/platform.ts";

export interface ModelOptions {
  /** The assistant's model, from `--model`. */
  model?: string;
  /** The address of the `custom` provider, from `--base-url`. */
  baseUrl?: string;
}

export type Models = ReturnType<typeof createModels>;

export function createModels(_platform: Platform, _services: ModelOptions) {
  return {};
}
