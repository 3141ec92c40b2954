import { z } from "zod";
import { invalid } from "../../core/errors.ts";
import type { Estimate } from "../../core/evals/estimate.ts";
import { EvalRun } from "../../core/evals/scope.ts";
import type { Split } from "../../core/schemas.ts";
import type { DescribeOptions } from "../../models/index.ts";
import { AGENT_VIEWER, type Viewer } from "../../operations/caller.ts";
import type { Db } from "../../storage/store.ts";
import type { PageOptions } from "../../workspace/index.ts";
import type { Generations } from "../executor/cache.ts";
import { estimate } from "../executor/estimate.ts";
import type { Evaluation, TestCase } from "../executor/plan.ts";
import { prepareJudges } from "../judges/index.ts";
import type { Services } from "../services.ts";
import { prepareTarget } from "../targets/index.ts";
import { select, testCases } from "./selection.ts";

const OUTPUTS_SAMPLED = 200;
const NO_GENERATIONS: Generations = { first: 0, last: -1 };

export const EvalParams = EvalRun.extend({
  fresh: z.boolean(),
  /** Set for an app without a version. Its run has a generation of its own, as a fresh one does, but reuses verdicts. */
  unversioned: z.literal(true).optional(),
  baseline_id: z.string().optional(),
});
export type EvalParams = z.infer<typeof EvalParams>;

/** The generations whose cells count as the run's own. */
export const generationsOf = ({ fresh, unversioned, generation }: EvalParams): Generations => ({
  first: fresh || unversioned ? generation : 0,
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
  const { catalog, workspace } = services;
  const evalDefinition = await catalog.getEval(db, params.eval_id);
  const judgeConfig = await catalog.getEvalConfig(db, params.eval_config_id);
  const runId = String(params.generation);
  const judges = await prepareJudges(services, judgeConfig.judge, evalDefinition.scores, { ...options, runId });
  const runConfig = await workspace.runConfigs.get(db, params.run_config_id);
  const target = await prepareTarget(services, db, runConfig, viewer, { ...options, runId });
  const selection = select(db, workspace, evalDefinition, params);
  const evaluation = (pageOptions?: PageOptions): Evaluation<TestCase> => ({
    target,
    cases: testCases(selection.pages(pageOptions), params.repeats),
    judges,
    // The outputs of an app without a version are kept apart by their keys.
    generations: generationsOf({ ...params, unversioned: undefined }),
  });
  return { params, evalDefinition, judgeConfig, runConfig, selection, evaluation };
}

/** What a run would still have to pay for. It reads every item, a page at a time. */
export const estimateRun = async (db: Db, run: PreparedRun, { splits }: Viewer): Promise<Estimate> =>
  estimate(db, [run.evaluation()], await usualOutputTokens(db, run, splits));

/** For a viewer that can't see test: as if it held items like those of val, or else train, and nothing were stored. */
export async function estimateSealedRun({ workspace }: Services, db: Db, run: PreparedRun): Promise<Estimate> {
  for (const split of ["val", "train"] as const) {
    const standIns = select(db, workspace, run.evalDefinition, { ...run.params, split });
    const count = await standIns.count();
    if (count === 0) continue;
    const cases = testCases(standIns.pages(), run.params.repeats);
    const evaluation = { ...run.evaluation(), cases, generations: NO_GENERATIONS };
    const usual = await usualOutputTokens(db, run, AGENT_VIEWER.splits);
    return estimate(db, [evaluation], usual, (await run.selection.count()) / count);
  }
  throw invalid("An agent's estimate on test is made from val or train items, and this task has none.");
}

async function usualOutputTokens(db: Db, run: PreparedRun, splits: Split[]): Promise<number | undefined> {
  const earlier = await db
    .selectFrom("runs")
    .innerJoin("cells", "cells.run_id", "runs.id")
    .select("cells.output_tokens")
    .where("runs.run_config_id", "=", run.runConfig.id)
    .where((eb) => eb(eb.selectFrom("items").select("split").whereRef("items.id", "=", "cells.item_id"), "in", splits))
    .limit(OUTPUTS_SAMPLED)
    .execute();
  const lengths = earlier.map((cell) => cell.output_tokens).filter((tokens) => tokens > 0);
  return lengths.length > 0 ? Math.ceil(lengths.reduce((a, b) => a + b) / lengths.length) : undefined;
}
