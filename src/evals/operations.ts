import { z } from "zod";
import { Calibration, Disagreement, RaterDisagreement } from "../core/evals/calibration.ts";
import { Coverage } from "../core/evals/coverage.ts";
import { Overview } from "../core/evals/overview.ts";
import { Id } from "../core/ids.ts";
import { pageOf, paging } from "../core/paging.ts";
import { projectOf } from "../operations/caller.ts";
import { defineOperation, type Operations } from "../operations/define.ts";
import { calibration, disagreements, raterDisagreements } from "./calibration.ts";
import { catalogOperations, EvalId } from "./catalog-operations.ts";
import { honestyOperations } from "./honesty/operations.ts";
import type { Evals } from "./index.ts";
import { overview } from "./overview.ts";
import { pairwiseOperations } from "./pairwise/operations.ts";
import { ratingOperations } from "./ratings/operations.ts";
import { coverage } from "./results/coverage.ts";
import { resultOperations } from "./results/operations.ts";
import { queryFields } from "./results/view.ts";

export const evalOperations = ({ services }: Evals): Operations => ({
  ...catalogOperations(services),
  ...resultOperations(services),
  ...honestyOperations(services),
  ...ratingOperations(services),
  ...pairwiseOperations(services),

  get_overview: defineOperation({
    route: "GET /api/overview",
    summary: "A project at a glance: its tasks with their items, run configs, evals and judges, and its open jobs.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ project_id: Id.optional().describe("By default the conversation's project, or the first.") }),
    output: Overview,
    run: ({ project_id }, context) => overview(services, projectOf(context.caller, project_id), context),
  }),

  get_coverage: defineOperation({
    route: "GET /api/evals/{eval_id}/coverage",
    summary: "The run configs that a judge has scored, and in which splits.",
    role: "member",
    agent: "deny",
    effect: "read",
    input: z.object({ eval_id: EvalId, eval_config_id: queryFields.eval_config_id }),
    output: Coverage,
    run: (input, { db }) => coverage(services, db, input),
  }),

  get_calibration: defineOperation({
    route: "GET /api/evals/{eval_id}/calibration",
    summary: "Rank an eval's judges by how well they agree with people's ratings of the same outputs.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ eval_id: EvalId, score: queryFields.score }),
    output: Calibration,
    run: (input, context) => calibration(services, input, context),
  }),

  list_disagreements: defineOperation({
    route: "GET /api/evals/{eval_id}/disagreements",
    summary: "The rated outputs on which a judge and the person differ, the largest difference first.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({
      eval_id: EvalId,
      eval_config_id: queryFields.eval_config_id,
      score: queryFields.score,
      ...paging,
    }),
    output: pageOf(Disagreement),
    run: (input, context) => disagreements(services, input, context),
  }),

  list_rater_disagreements: defineOperation({
    route: "GET /api/evals/{eval_id}/rater_disagreements",
    summary: "The outputs on which raters differ and that nobody has settled, the largest difference first.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ eval_id: EvalId, score: queryFields.score, ...paging }),
    output: pageOf(RaterDisagreement),
    run: (input, context) => raterDisagreements(services, input, context),
  }),
});
