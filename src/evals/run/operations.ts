import { z } from "zod";
import { Estimate, RunEstimate } from "../../core/evals/estimate.ts";
import { ResultSummary } from "../../core/evals/results.ts";
import { Id } from "../../core/ids.ts";
import { Job, JobStatus } from "../../core/jobs/job.ts";
import { streamProgress } from "../../jobs/progress-stream.ts";
import { defineOperation, defineStream, type Operations } from "../../operations/define.ts";
import type { Evals } from "../index.ts";
import type { EvalRuns } from "./index.ts";
import { EvalParams } from "./prepare-run.ts";
import { CalibrationRequest, ComparisonRequest, RunRequest, StartRequest } from "./requests.ts";

const EVENTS =
  "Streams `progress` events, then `done` once no job is running. Each has `{progress, jobs}`. The jobs outlive the connection.";

export const evalRunOperations = (
  { services: { platform, jobs }, summariseRun }: Evals,
  runs: EvalRuns,
): Operations => ({
  run_eval: defineOperation({
    route: "POST /api/jobs/evals/run",
    summary:
      "Start a job that scores a run config on an eval's items. Stored outputs are reused for free. Then use wait_for_jobs and get_results.",
    role: "member",
    agent: "approval",
    effect: "staged",
    status: 201,
    input: StartRequest,
    output: z.object({ job_id: Id.describe("The job's id."), status: JobStatus.describe("Its status.") }),
    propose: (request, { db, caller }) => runs.evalJobs.propose(db, request, caller),
    async run(request, { db, caller, commit }) {
      const start = await runs.evalJobs.prepareStart(
        db,
        { ...request, run_config_ids: [request.run_config_id] },
        caller,
      );
      return commit(async (tx) => {
        const [job] = await start(tx);
        if (!job) throw new Error("No job was started");
        return { job_id: job.id, status: job.status };
      });
    },
  }),

  estimate_eval: defineOperation({
    route: "POST /api/jobs/evals/estimate",
    summary: "Estimate what run_eval would cost with these arguments, and show its first request. Calls no model.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: RunRequest.extend({
      keyless: z.boolean().optional().describe("Estimate even if a provider has no key, which run_eval would refuse."),
    }),
    output: RunEstimate,
    run: ({ keyless, ...request }, { db, caller }) => runs.evalJobs.estimate(db, request, caller, { keyless }),
  }),

  get_job_result: defineOperation({
    route: "GET /api/jobs/{id}/result",
    summary: "Get an eval job's mean score with its 95% interval, counts and cost, from the results stored so far.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ id: Id.describe("The job's id.") }),
    output: z.object({
      job: Job.describe("The job."),
      summary: ResultSummary.nullable().describe(
        "Null for a calibration job (use get_calibration), and for an agent where it would unseal test items.",
      ),
    }),
    async run({ id }, { db, caller }) {
      const job = await jobs.get(db, id, caller);
      if (job.type !== "eval") return { job, summary: null };
      return { job, summary: await summariseRun(db, caller, EvalParams.parse(await jobs.params(db, id))) };
    },
  }),

  calibrate_judges: defineOperation({
    route: "POST /api/jobs/calibrations/run",
    summary:
      "Start a job for each judge, which scores the outputs that people have rated. Then use wait_for_jobs and get_calibration, or get_preference_calibration for a win rate.",
    role: "member",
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
    role: "member",
    agent: "allow",
    effect: "read",
    input: CalibrationRequest,
    output: Estimate,
    run: (request, { db, caller }) => runs.calibrationJobs.estimate(db, request, caller),
  }),

  run_comparison: defineStream({
    route: "POST /api/evals/{eval_id}/run_comparison",
    summary: `Start an eval job for each run config. ${EVENTS}`,
    role: "member",
    agent: "deny",
    effect: "events",
    input: ComparisonRequest,
    async run(request, context) {
      const start = await runs.evalJobs.prepareStart(context.db, request, context.caller);
      return streamProgress(jobs, await platform.store.write(start), context);
    },
  }),

  run_calibration: defineStream({
    route: "POST /api/evals/{eval_id}/run_calibration",
    summary: `Start a calibration job for each judge. ${EVENTS}`,
    role: "member",
    agent: "deny",
    effect: "events",
    input: CalibrationRequest,
    async run(request, context) {
      const start = await runs.calibrationJobs.prepareStart(context.db, request, context.caller);
      return streamProgress(jobs, await platform.store.write(start), context);
    },
  }),
});
