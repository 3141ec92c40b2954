import type { Assistant } from "../assistant/index.ts";
import type { Evals } from "../evals/index.ts";
import type { EvalRuns } from "../evals/run/index.ts";
import type { Models } from "../models/index.ts";
import type { Platform } from "../platform/platform.ts";
import type { Traces } from "../traces/index.ts";
import type { Workspace } from "../workspace/index.ts";

interface Services {
  models: Models;
  workspace: Workspace;
  evals: Evals;
  runs: EvalRuns;
  assistant: Assistant;
  traces: Traces;
}

/** Transfer keeps no state of its own. Each operation loads its readers or writers when it is first called. */
export type Transfer = Platform & Services;

export const createTransfer = (platform: Platform, services: Services): Transfer => ({ ...platform, ...services });
