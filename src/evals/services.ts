import type { Jobs } from "../jobs/index.ts";
import type { Models } from "../models/index.ts";
import type { Platform } from "../platform/platform.ts";
import type { Workspace } from "../workspace/index.ts";
import type { Catalog } from "./catalog.ts";
import type { Generator } from "./generate/index.ts";

/** What the functions that read results are given. */
export interface Services {
  platform: Platform;
  models: Models;
  jobs: Jobs;
  workspace: Workspace;
  generator: Generator;
  catalog: Catalog;
}
