import { createAssistant } from "./assistant/index.ts";
import { assistantOperations } from "./assistant/operations.ts";
import { createEvals } from "./evals/index.ts";
import { evalOperations } from "./evals/operations.ts";
import { reviewOperations } from "./evals/reviews/operations.ts";
import { createEvalRuns } from "./evals/run/index.ts";
import { evalRunOperations } from "./evals/run/operations.ts";
import { targetOperations } from "./evals/targets/operations.ts";
import { createJobs, type Jobs } from "./jobs/index.ts";
import { jobOperations } from "./jobs/operations.ts";
import { createModels, type ModelOptions, type Models } from "./models/index.ts";
import { modelOperations } from "./models/operations.ts";
import { createDispatcher, type Dispatcher } from "./operations/dispatcher.ts";
import { optimiserOperations } from "./optimiser/operations.ts";
import { createOptimiser } from "./optimiser/start.ts";
import { peopleOperations } from "./people/operations.ts";
import type { Platform } from "./platform/platform.ts";
import { suiteOperations } from "./suites/operations.ts";
import { synthesisOperations } from "./synthesis/operations.ts";
import { createSynthesis } from "./synthesis/start.ts";
import { createTraces, type Traces } from "./traces/index.ts";
import { traceOperations } from "./traces/operations.ts";
import { createTransfer } from "./transfer/index.ts";
import { transferOperations } from "./transfer/operations.ts";
import { createWorkspace } from "./workspace/index.ts";
import { workspaceOperations } from "./workspace/operations.ts";

export type AppOptions = ModelOptions;

export interface App {
  platform: Platform;
  dispatcher: Dispatcher;
  models: Models;
  jobs: Jobs;
  traces: Traces;
}

/** Wires the features together. Work that an earlier process left goes on only after `platform.queue.recover()`. */
export function createApp(platform: Platform, options: AppOptions = {}): App {
  const models = createModels(platform, options);
  const jobs = createJobs(platform, {
    models,
    listener: {
      halted: (...news) => assistant.jobHalted(...news),
      leftCeiling: (...news) => assistant.jobLeftCeiling(...news),
    },
  });
  const workspace = createWorkspace(platform, { models });
  const traces = createTraces(platform, { models, workspace });
  const evals = createEvals(platform, { models, jobs, workspace });
  const runs = createEvalRuns(evals);
  const assistant = createAssistant(platform, { models, jobs, workspace, dispatcher: () => dispatcher });
  const transfer = createTransfer(platform, { models, workspace, evals, runs, assistant, traces });
  const dispatcher: Dispatcher = createDispatcher(platform.store, [
    peopleOperations(platform),
    modelOperations(models),
    jobOperations(jobs),
    workspaceOperations(workspace, evals.refuseFilterTags),
    targetOperations(evals.services),
    evalOperations(evals),
    reviewOperations({ ...evals.services, reviewDone: assistant.reviewDone }),
    evalRunOperations(evals, runs),
    optimiserOperations(evals.services, createOptimiser(evals.services, runs.executor)),
    synthesisOperations(evals.services, createSynthesis(evals.services)),
    assistantOperations(assistant),
    traceOperations(traces),
    transferOperations(transfer),
    suiteOperations(transfer),
  ]);
  return { platform, dispatcher, models, jobs, traces };
}
