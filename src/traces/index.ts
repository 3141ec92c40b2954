import type { Models } from "../models/index.ts";
import type { Platform } from "../platform/platform.ts";
import type { Workspace } from "../workspace/index.ts";
import { createIngest } from "./ingest.ts";
import { createKeys } from "./keys.ts";
import { createUpkeep } from "./upkeep.ts";

export type Traces = ReturnType<typeof createTraces>;

export function createTraces(platform: Platform, { models, workspace }: { models: Models; workspace: Workspace }) {
  const upkeep = createUpkeep(platform);
  return {
    store: platform.store,
    workspace,
    upkeep,
    keys: createKeys(platform.clock),
    ingest: createIngest(platform, models, upkeep.hurry),
  };
}
