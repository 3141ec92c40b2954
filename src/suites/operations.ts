import { z } from "zod";
import { pageFrom, pageOf, paging } from "../core/paging.ts";
import { RowScores } from "../core/suites/row-scores.ts";
import { byJobs } from "../evals/results/view.ts";
import { defineOperation, defineStream, type Operations } from "../operations/define.ts";
import type { Transfer } from "../transfer/index.ts";
import { applyEval } from "./apply.ts";
import { AppliedEval, AppliedSuite, EvalDefinition, SuiteExport } from "./definition.ts";
import { listSuites } from "./tasks.ts";

export const suiteOperations = (services: Transfer): Operations => ({
  apply_eval: defineOperation({
    route: "POST /api/evals/apply",
    summary:
      "Create whatever an eval's definition lacks, and start its jobs under one budget. Applying it again creates nothing twice.",
    role: "member",
    agent: "deny",
    effect: "staged",
    input: EvalDefinition,
    output: AppliedEval,
    run: (definition, context) => applyEval(services, definition, context),
  }),

  list_suites: defineOperation({
    route: "GET /api/suites",
    summary: "List the suites that have been run, each with its file and the task whose items follow its rows.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object(paging),
    output: pageOf(AppliedSuite),
    run: async (page, { db }) => pageFrom(await listSuites(db), page),
  }),

  export_suite: defineStream({
    route: "GET /api/exports/suites",
    summary: "Download an eval as a suite in YAML, with its rows, for `whetstone run`. It holds no secret.",
    role: "member",
    agent: "deny",
    effect: "download",
    input: SuiteExport,
    run: async (input, context) => (await import("./export.ts")).exportSuite(services, input, context),
  }),

  get_row_scores: defineOperation({
    route: "GET /api/row_scores",
    summary: "Get every score of every row, under keys that are the same in any workspace.",
    role: "member",
    agent: "deny",
    effect: "read",
    input: z.object(byJobs),
    output: RowScores,
    run: async (query, context) => (await import("./row-scores.ts")).rowScores(services, query, context),
  }),
});
