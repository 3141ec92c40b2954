import { defineOperation, type Operations } from "../operations/define.ts";
import type { Transfer } from "../transfer/index.ts";
import { applyEval } from "./apply.ts";
import { AppliedEval, EvalDefinition } from "./definition.ts";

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
});
