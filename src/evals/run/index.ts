import { createExecutor } from "../executor/executor.ts";
import type { Evals } from "../index.ts";
import { withPreferences } from "../pairwise/start-calibration.ts";
import { storeImported, storeImportedCalibration } from "./imported.ts";
import { createCalibrationStarter } from "./start-calibration.ts";
import { createEvalStarter } from "./start-eval.ts";

export type { ImportedResult, ImportedVerdict } from "./imported.ts";

export type EvalRuns = ReturnType<typeof createEvalRuns>;

export function createEvalRuns(evals: Evals) {
  const executor = createExecutor(evals.services.platform, evals.services.models);
  return {
    executor,
    evalJobs: createEvalStarter(evals, executor),
    calibrationJobs: withPreferences(createCalibrationStarter(evals.services, executor), evals.services, executor),
    storeImported,
    storeImportedCalibration,
  };
}
