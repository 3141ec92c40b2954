import { z } from "zod";
import { notFound } from "../core/errors.ts";
import { Id } from "../core/ids.ts";
import { JobStatus } from "../core/jobs/job.ts";
import {
  CandidateSummary,
  Fate,
  Optimisation,
  OptimisationCandidate,
  OptimisationEstimate,
} from "../core/optimiser/optimisation.ts";
import { OptimisationRequest, Texts } from "../core/optimiser/request.ts";
import { pageFrom, pageOf, paging } from "../core/paging.ts";
import type { Services } from "../evals/services.ts";
import { defineOperation, type Operations } from "../operations/define.ts";
import { readCandidates, readSummaries } from "./record.ts";
import { reportOn, requireOptimisation } from "./report.ts";
import type { Optimiser } from "./start.ts";

const id = Id.describe("Its job's id.");

export const optimiserOperations = (services: Services, optimiser: Optimiser): Operations => ({
  start_optimisation: defineOperation({
    route: "POST /api/optimisations",
    summary:
      "Start a job that searches train and val for a better prompt, examples, rubric or cheaper model, and confirms its winner with one look at test. Then use wait_for_jobs and get_optimisation.",
    role: "member",
    agent: "approval",
    effect: "staged",
    status: 201,
    input: OptimisationRequest.extend({
      resume: z
        .boolean()
        .default(false)
        .describe("For people: carry on an unfinished job with these arguments, if any."),
    }),
    output: z.object({
      job_id: Id.describe("The job's id, which is also the optimisation's."),
      status: JobStatus.describe("Its status."),
      note: OptimisationEstimate.shape.note,
    }),
    propose: (request, { db, caller }) => optimiser.propose(db, request, caller),
    async run(request, { db, caller, commit }) {
      const start = await optimiser.prepareStart(db, request, caller);
      return commit(async (tx) => {
        const { job, estimate } = await start(tx);
        return { job_id: job.id, status: job.status, note: estimate.note };
      });
    },
  }),

  estimate_optimisation: defineOperation({
    route: "POST /api/optimisations/estimate",
    summary: "Estimate what start_optimisation would cost, and how large a gain test could confirm. Calls no model.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: OptimisationRequest.extend({
      keyless: z.boolean().optional().describe("Estimate even if a provider has no key."),
    }),
    output: OptimisationEstimate,
    run: ({ keyless, ...request }, { db, caller }) => optimiser.estimate(db, request, caller, { keyless }),
  }),

  get_optimisation: defineOperation({
    route: "GET /api/optimisations/{id}",
    summary: "Get where an optimisation stands: its leader on val, and at the end its winner and the verdict on test.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ id }),
    output: Optimisation,
    run: (input, { db, caller }) => reportOn(services, db, input.id, caller),
  }),

  list_optimisation_candidates: defineOperation({
    route: "GET /api/optimisations/{id}/candidates",
    summary: "List an optimisation's candidates, each with its parent, reason and fate, the oldest first.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ id, fate: Fate.optional().describe("Only those with this fate."), ...paging }),
    output: pageOf(CandidateSummary),
    async run(input, { db, caller }) {
      await requireOptimisation(services, db, input.id, caller);
      const all = await readSummaries(db, input.id);
      return pageFrom(input.fate ? all.filter(({ fate }) => fate === input.fate) : all, input);
    },
  }),

  get_optimisation_candidate: defineOperation({
    route: "GET /api/optimisations/{id}/candidates/{number}",
    summary: "Get one candidate of an optimisation, with its texts and those of its parent.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ id, number: z.number().int().min(0).max(1e6).describe("Its number; 0 is the baseline.") }),
    output: z.object({
      ...OptimisationCandidate.shape,
      parent_texts: Texts.nullable().describe("Its parent's texts; null for the baseline."),
    }),
    async run({ id, number }, { db, caller }) {
      await requireOptimisation(services, db, id, caller);
      const [candidate] = await readCandidates(db, id, [number]);
      if (!candidate) throw notFound("candidate", String(number));
      const [parent] = candidate.parent === null ? [] : await readCandidates(db, id, [candidate.parent]);
      return { ...candidate, parent_texts: parent?.texts ?? null };
    },
  }),
});
