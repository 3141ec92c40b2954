import type { Dispatcher } from "../operations/dispatcher.ts";
import type { Platform } from "../platform/platform.ts";

export type Assistant = ReturnType<typeof createAssistant>;

export function createAssistant(
  _platform: Platform,
  _services: { models: unknown; jobs: unknown; workspace: unknown; dispatcher(): Dispatcher },
) {
  return { jobHalted: async (_tx: unknown, _job: unknown): Promise<void> => {} };
}
