import { z } from "zod";
import { Estimate } from "../../core/evals/estimate.ts";
import { ResultSummary } from "../../core/evals/results.ts";
import { Id } from "../../core/ids.ts";
import { Job, JobStatus } from "../../core/jobs/job.ts";
import { ChatTurn } from "../../core/workspace/items.ts";
import { defineOperation, defineStream, type Operations } from "../../operations/define.ts";
import type { EvalRuns } from "./index.ts";
import { CalibrationRequest, ComparisonRequest, RunRequest, StartRequest } from "./requests.ts";

const EVENTS =
  "Streams `progress` events, then `done` once no job is running. Each has `{progress, jobs}`. The jobs outlive the connection.";

export const evalRunOperations = (runs: EvalRuns): Operations => ({
  run_eval: defineOperation({
    route: "POST /api/jobs/evals/run",
    summary:
      "Start a job that scores a run config on an eval's items. Stored outputs are reused for free. Then use wait_for_jobs and get_results.",
    agent: "approval",
    effect: "staged",
    status: 201,
    input: StartRequest,
    output: z.object({ job_id: Id.describe("The job's id."), status: JobStatus.describe("Its status.") }),
    propose: (request, { db, caller }) => runs.evalJobs.propose(db, request, caller),
    async run(request, { db, caller, commit }) {
      const start = await runs.evalJobs.prepareStart(db, request, caller);
      return commit(async (tx) => {
        const { id, status } = await start(tx);
        return { job_id: id, status };
      });
    },
  }),

  estimate_eval: defineOperation({
    route: "POST /api/jobs/evals/estimate",
    summary: "Estimate what run_eval would cost with these arguments, and show its first request. Calls no model.",
    agent: "allow",
    effect: "read",
    input: RunRequest.extend({
      keyless: z.boolean().optional().describe("Estimate even if a provider has no key, which run_eval would refuse."),
    }),
    output: Estimate.extend({
      first_request: z
        .array(ChatTurn)
        .nullable()
        .describe("The messages for the first item; null for logged outputs, and for an agent on test."),
    }),
    run: ({ keyless, ...request }, { db, caller }) => runs.evalJobs.estimate(db, request, caller, { keyless }),
  }),

  get_job_result: defineOperation({
    route: "GET /api/jobs/{id}/result",
    summary: "Get an eval job's mean score with its 95% interval, counts and cost, from the results stored so far.",
    agent: "allow",
    effect: "read",
    input: z.object({ id: Id.describe("The job's id.") }),
    output: z.object({
      job: Job.describe("The job."),
      summary: ResultSummary.nullable().describe(
        "Null for a calibration job (use get_calibration), and for an agent where it would unseal test items.",
      ),
    }),
    run: ({ id }, { db, caller }) => runs.resultOf(db, id, caller),
  }),

  calibrate_judges: defineOperation({
    route: "POST /api/jobs/calibrations/run",
    summary:
      "Start a job for each judge, which scores the outputs that people have rated. Then use wait_for_jobs and get_calibration.",
    agent: "approval",
    effect: "staged",
    status: 201,
    input: CalibrationRequest,
    output: z.object({ job_ids: z.array(Id).describe("A job for each judge, in order.") }),
    propose: (request, { db, caller }) => runs.calibrationJobs.propose(db, request, caller),
    async run(request, { db, caller, commit }) {
      const start = await runs.calibrationJobs.prepareStart(db, request, caller);
      return commit(async (tx) => ({ job_ids: (await start(tx)).map((job) => job.id) }));
    },
  }),

  estimate_calibration: defineOperation({
    route: "POST /api/jobs/calibrations/estimate",
    summary: "Estimate what calibrate_judges would cost with these arguments. Calls no model.",
    agent: "allow",
    effect: "read",
    input: CalibrationRequest,
    output: Estimate,
    run: (request, { db, caller }) => runs.calibrationJobs.estimate(db, request, caller),
  }),

  run_comparison: defineStream({
    route: "POST /api/evals/{eval_id}/run_comparison",
    summary: `Start an eval job for each run config. ${EVENTS}`,
    agent: "deny",
    effect: "events",
    input: ComparisonRequest,
    run: runs.streamComparison,
  }),

  run_calibration: defineStream({
    route: "POST /api/evals/{eval_id}/run_calibration",
    summary: `Start a calibration job for each judge. ${EVENTS}`,
    agent: "deny",
    effect: "events",
    input: CalibrationRequest,
    run: runs.streamCalibration,
  }),
});
