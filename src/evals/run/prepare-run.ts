import { z } from "zod";
import type { Estimate } from "../../core/evals/estimate.ts";
import { EvalRun } from "../../core/evals/scope.ts";
import type { DescribeOptions } from "../../models/index.ts";
import type { Viewer } from "../../operations/caller.ts";
import type { Db } from "../../storage/store.ts";
import type { Generations } from "../executor/cache.ts";
import { estimate } from "../executor/estimate.ts";
import type { Evaluation, TestCase } from "../executor/plan.ts";
import { prepareJudge } from "../judges.ts";
import type { Services } from "../services.ts";
import { prepareTarget } from "../targets/index.ts";
import { type Part, select, testCases } from "./selection.ts";

const OUTPUTS_SAMPLED = 200;

export const EvalParams = EvalRun.extend({ fresh: z.boolean() });
export type EvalParams = z.infer<typeof EvalParams>;

export const generationsOf = ({ fresh, generation }: EvalParams): Generations => ({
  first: fresh ? generation : 0,
  last: generation,
});

export type PreparedRun = Awaited<ReturnType<typeof prepareRun>>;

/** Loads all that a run needs. It contacts nobody. */
export async function prepareRun(
  services: Services,
  db: Db,
  params: EvalParams,
  viewer: Viewer,
  options?: DescribeOptions,
) {
  const { catalog, models, workspace } = services;
  const evalDefinition = await catalog.getEval(db, params.eval_id);
  const judgeConfig = await catalog.getEvalConfig(db, params.eval_config_id);
  const judge = await prepareJudge(models, judgeConfig.judge, evalDefinition.scores, options);
  const runConfig = await workspace.runConfigs.get(db, params.run_config_id);
  const target = await prepareTarget(services, db, runConfig, viewer, options);
  const selection = select(db, workspace, evalDefinition, params);
  const evaluation = (part?: Part): Evaluation<TestCase> => ({
    target,
    cases: testCases(selection.pages(part), params.repeats),
    judges: [judge],
    generations: generationsOf(params),
  });
  return { params, evalDefinition, judgeConfig, runConfig, selection, evaluation };
}

/** What a run would still have to pay for. It reads every item, a page at a time. */
export async function estimateRun(db: Db, run: PreparedRun): Promise<Estimate> {
  const earlier = await db
    .selectFrom("runs")
    .innerJoin("cells", "cells.run_id", "runs.id")
    .select("cells.output_tokens")
    .where("runs.run_config_id", "=", run.runConfig.id)
    .limit(OUTPUTS_SAMPLED)
    .execute();
  const lengths = earlier.map((cell) => cell.output_tokens).filter((tokens) => tokens > 0);
  const usual = lengths.length > 0 ? Math.ceil(lengths.reduce((a, b) => a + b) / lengths.length) : undefined;
  return estimate(db, [run.evaluation()], usual);
}
