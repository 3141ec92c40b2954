import { z } from "zod";
import { Id } from "../../core/ids.ts";
import { judgeModels, pairwiseIn } from "../../core/judges/index.ts";
import { Split } from "../../core/schemas.ts";
import { plainOutput } from "../../core/workspace/outputs.ts";
import type { Worker } from "../../jobs/index.ts";
import { visibleSplits } from "../../operations/seal.ts";
import { replacing } from "../../storage/bulk-insert.ts";
import { toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import { estimate } from "../executor/estimate.ts";
import type { CaseResult, Executor } from "../executor/executor.ts";
import type { Evaluation } from "../executor/plan.ts";
import { prepareJudges } from "../judges/index.ts";
import { checkSpending, describeCalibration, isOutsideTest } from "../run/access.ts";
import { countCases, evaluateSlice, type JobCase, unitName } from "../run/evaluate-slice.ts";
import type { Services } from "../services.ts";
import { loggedTarget } from "../targets/logged.ts";
import { judgedPreferences } from "./calibration.ts";

/** `splits` are those that whoever started it may see. */
const Params = z.object({ eval_id: Id, eval_config_id: Id, splits: z.array(Split) });
type Params = z.infer<typeof Params>;

/** Its item has output B as its logged one, and output A is the baseline's. */
interface PreferenceCase extends JobCase {
  preference_id: string;
}

async function* casesOf(services: Services, db: Db, params: Params): AsyncGenerator<PreferenceCase[]> {
  const evaluation = await services.catalog.getEval(db, params.eval_id);
  for await (const page of judgedPreferences(services, db, evaluation, params.eval_config_id, params)) {
    yield page.map(({ item, preference, verdict }) => ({
      item: { ...item, output: preference.output_b },
      baseline: plainOutput(preference.output_a),
      repeat: 0,
      unit: unitName(item.position, preference.id),
      counted: Boolean(verdict),
      preference_id: preference.id,
    }));
  }
}

export async function preparePreferences(
  services: Services,
  db: Db,
  params: Params,
): Promise<Evaluation<PreferenceCase>> {
  const { scores } = await services.catalog.getEval(db, params.eval_id);
  const { judge } = await services.catalog.getEvalConfig(db, params.eval_config_id);
  return {
    target: loggedTarget(null),
    cases: casesOf(services, db, params),
    judges: await prepareJudges(services, judge, scores, { only: "pairwise" }),
    generations: { first: 0, last: 0 },
  };
}

/** Has one pairwise judge choose between the outputs of every pair that a person has compared. */
export function createPreferenceWorker(services: Services, executor: Executor): Worker<Params> {
  const { platform, models, catalog } = services;
  return {
    type: "pairwise_calibration",
    params: Params,
    canPause: true,
    openToAgents: isOutsideTest,
    describe: (db, params) => describeCalibration(services, db, params),
    estimate: async (db, params) => estimate(db, [await preparePreferences(services, db, params)]),
    recount: (db, params) => countCases(casesOf(services, db, params)),

    async admit(tx, { eval_config_id, splits }, caller, grantId) {
      for (const split of splits) visibleSplits(caller, split);
      const judge = pairwiseIn((await catalog.getEvalConfig(tx, eval_config_id)).judge);
      await checkSpending(models, tx, judge ? judgeModels(judge) : [], caller, grantId);
    },

    async run(params, slice) {
      const { db } = platform.store;
      await evaluateSlice(executor, slice, {
        ...(await preparePreferences(services, db, params)),
        done: (await countCases(casesOf(services, db, params))).success,
        run_config_id: null,
        storeCells: (tx, results) => storeCells(tx, params.eval_config_id, results),
      });
    },
  };
}

/** Leaves out the cells of preferences that were deleted meanwhile. */
async function storeCells(tx: Tx, eval_config_id: string, results: CaseResult<PreferenceCase>[]): Promise<void> {
  if (results.length === 0) return;
  const ids = results.map(({ testCase }) => testCase.preference_id);
  const existing = new Set(
    (await tx.selectFrom("preferences").select("id").where("id", "in", ids).execute()).map(({ id }) => id),
  );
  const cells = results.flatMap(({ testCase: { preference_id, item }, verdicts: [verdict] }) => {
    const pair = verdict?.value.details?.pair;
    const stored = pair ? toJson({ winner: pair.winner, orders: pair.orders }) : null;
    return existing.has(preference_id)
      ? { eval_config_id, preference_id, item_revision: item.revision, verdict: stored }
      : [];
  });
  if (cells.length === 0) return;
  const key = ["eval_config_id", "preference_id"] as const;
  await tx
    .insertInto("preference_cells")
    .values(cells)
    .onConflict((on) => on.columns(key).doUpdateSet(replacing(cells, key)))
    .execute();
}
