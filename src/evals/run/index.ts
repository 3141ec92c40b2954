import type { Job } from "../../core/jobs/job.ts";
import type { Caller } from "../../operations/caller.ts";
import type { StreamContext } from "../../operations/define.ts";
import type { Platform } from "../../platform/platform.ts";
import type { Db } from "../../storage/store.ts";
import { storeImported, storeImportedCalibration } from "./imported.ts";
import { createClaims } from "./paid.ts";
import { streamProgress } from "./progress-stream.ts";
import type { CalibrationRequest, ComparisonRequest } from "./requests.ts";
import type { Services } from "./services.ts";
import { createCalibrationStarter } from "./start-calibration.ts";
import { createEvalStarter } from "./start-eval.ts";
import { EvalParams } from "./survey.ts";

export type { ImportedResult, ImportedVerdict } from "./imported.ts";

export type EvalRuns = ReturnType<typeof createEvalRuns>;

export function createEvalRuns(platform: Platform, features: Omit<Services, "platform" | "claim">) {
  const services = { ...features, platform, claim: createClaims(platform) };
  const { jobs, evals } = services;
  const evalJobs = createEvalStarter(services);
  const calibrationJobs = createCalibrationStarter(services);

  return {
    evalJobs,
    calibrationJobs,

    async resultOf(db: Db, id: string, caller: Caller) {
      const job: Job = await jobs.get(db, id, caller);
      if (job.type !== "eval") return { job, summary: null };
      return { job, summary: await evals.summariseRun(db, caller, EvalParams.parse(await jobs.params(db, id))) };
    },

    streamComparison: async (request: ComparisonRequest, context: StreamContext) =>
      streamProgress(jobs, await evalJobs.startComparison(request, context.caller), context),

    async streamCalibration(request: CalibrationRequest, context: StreamContext) {
      const start = await calibrationJobs.prepareStart(context.db, request, context.caller);
      return streamProgress(jobs, await platform.store.write(start), context);
    },

    storeImported,
    storeImportedCalibration,
  };
}
