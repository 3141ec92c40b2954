import { z } from "zod";
import { Estimate } from "../core/evals/estimate.ts";
import { Id } from "../core/ids.ts";
import { Job, JobError, JobStatus } from "../core/jobs/job.ts";
import { pageOf, paging } from "../core/paging.ts";
import { Budget, Deleted } from "../core/schemas.ts";
import { defineOperation, type Operations } from "../operations/define.ts";
import { storageFull } from "../storage/store.ts";
import type { Jobs } from "./index.ts";

const ById = z.object({ id: Id.describe("The job's id.") });
const WithBudget = ById.extend({
  budget: Budget.optional().describe("A ceiling for what it spends from now on. An agent's only narrows its own."),
});

export const jobOperations = (jobs: Jobs): Operations => ({
  list_jobs: defineOperation({
    route: "GET /api/jobs",
    summary: "List jobs, newest first.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({
      status: JobStatus.optional().describe("Only jobs in this status."),
      type: Id.optional().describe("Only jobs of this type: `eval`, `calibration` or `optimise`."),
      project_id: Id.optional().describe("Only this project's jobs."),
      ...paging,
    }),
    output: pageOf(Job),
    run: (filter, { db, caller }) => jobs.list(db, filter, caller),
  }),

  get_job: defineOperation({
    route: "GET /api/jobs/{id}",
    summary: "Get a job's status, progress and cost so far.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: ById,
    output: Job,
    run: ({ id }, { db, caller }) => jobs.get(db, id, caller),
  }),

  estimate_job: defineOperation({
    route: "GET /api/jobs/{id}/estimate",
    summary: "Estimate what a job has left to pay for, beside the ceiling that it is under. It calls no model.",
    role: "member",
    agent: "deny",
    effect: "read",
    input: ById,
    output: z.object({
      budget: Budget.nullable().describe("Its ceiling, which other jobs may share; null if it has none."),
      remaining: Estimate.describe("What resuming it would cost, with a ceiling that should be enough."),
    }),
    run: ({ id }, { db, caller }) => jobs.estimate(db, id, caller),
  }),

  list_job_errors: defineOperation({
    route: "GET /api/jobs/{id}/errors",
    summary: "List the items that failed in a job, each with its original cause. Agents get none of the test split.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: ById.extend(paging),
    output: pageOf(JobError),
    run: ({ id, ...page }, { db, caller }) => jobs.errors(db, id, page, caller),
  }),

  wait_for_jobs: defineOperation({
    route: "POST /api/jobs/wait",
    summary: "Wait until all of these jobs have ended, one pauses, or the time is up.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({
      ids: z.array(Id).min(1).max(500).describe("The jobs' ids."),
      timeout: z.number().min(0).max(86_400).default(600).describe("Most seconds to wait."),
    }),
    output: z.object({
      jobs: z.array(Job).describe("The jobs as they are now, in the order asked."),
      timed_out: z.boolean().describe("Whether the time ran out first. The jobs go on."),
    }),
    async run({ ids, timeout }, { caller, signal }) {
      const { outOfRoom, ...answer } = await jobs.wait(ids, timeout * 1000, caller, signal);
      if (outOfRoom) throw storageFull("A job can't be written");
      return answer;
    },
  }),

  pause_job: defineOperation({
    route: "POST /api/jobs/{id}/pause",
    summary: "Pause a job. Results so far are kept, and calls in flight may finish.",
    role: "member",
    agent: "approval",
    effect: "write",
    status: 202,
    input: ById,
    output: Job,
    propose: ({ id }, { db, caller }) => jobs.propose(db, id, "pause", caller),
    run: ({ id }, { tx, caller }) => jobs.pause(tx, id, caller),
  }),

  resume_job: defineOperation({
    route: "POST /api/jobs/{id}/resume",
    summary: "Resume a paused or failed job from what it has stored. It is charged to whoever resumes it.",
    role: "member",
    agent: "approval",
    effect: "write",
    status: 202,
    input: WithBudget,
    output: Job,
    propose: ({ id, budget }, { db, caller }) => jobs.propose(db, id, "resume", caller, budget),
    run: ({ id, budget }, { tx, caller }) => jobs.resume(tx, id, caller, budget),
  }),

  retry_job_errors: defineOperation({
    route: "POST /api/jobs/{id}/retry_errors",
    summary: "Run only the items in a finished job's error log again.",
    role: "member",
    agent: "approval",
    effect: "write",
    status: 202,
    input: WithBudget,
    output: Job,
    propose: ({ id, budget }, { db, caller }) => jobs.propose(db, id, "retry", caller, budget),
    run: ({ id, budget }, { tx, caller }) => jobs.retryErrors(tx, id, caller, budget),
  }),

  cancel_job: defineOperation({
    route: "POST /api/jobs/{id}/cancel",
    summary: "End a job for good. Results so far are kept, and calls in flight are cut off.",
    role: "member",
    agent: "approval",
    effect: "write",
    status: 202,
    input: ById,
    output: Job,
    propose: ({ id }, { db, caller }) => jobs.propose(db, id, "cancel", caller),
    run: ({ id }, { tx, caller }) => jobs.cancel(tx, id, caller),
  }),

  delete_job: defineOperation({
    route: "DELETE /api/jobs/{id}",
    summary: "Delete a job that has ended or is paused, with its error log. Its results and its spend are kept.",
    role: "member",
    agent: "deny",
    effect: "write",
    input: ById,
    output: Deleted,
    async run({ id }, { tx }) {
      await jobs.delete(tx, id);
      return { id };
    },
  }),
});
