import type { Jobs } from "../jobs/index.ts";
import type { Models } from "../models/index.ts";
import type { Platform } from "../platform/platform.ts";
import type { Workspace } from "../workspace/index.ts";
import type { Catalog } from "./catalog.ts";

/** What the functions of this layer are given. */
export interface Services {
  platform: Platform;
  models: Models;
  jobs: Jobs;
  workspace: Workspace;
  catalog: Catalog;
}
