import type { Jobs } from "../../jobs/index.ts";
import type { Models } from "../../models/index.ts";
import type { Platform } from "../../platform/platform.ts";
import type { Workspace } from "../../workspace/index.ts";
import type { Generator } from "../generate/index.ts";
import type { Evals } from "../index.ts";
import type { Claim } from "./paid.ts";

export interface Services {
  platform: Platform;
  models: Models;
  jobs: Jobs;
  workspace: Workspace;
  generator: Generator;
  evals: Evals;
  claim: Claim;
}
