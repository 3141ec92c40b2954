import { z } from "zod";
import type { Estimate } from "../../core/evals/estimate.ts";
import { Id } from "../../core/ids.ts";
import { judgeModels } from "../../core/judges/index.ts";
import { Split } from "../../core/schemas.ts";
import type { Worker } from "../../jobs/index.ts";
import { visibleSplits } from "../../operations/seal.ts";
import { replacing } from "../../storage/bulk-insert.ts";
import { toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { CalibrationCellsTable } from "../../storage/tables/results.ts";
import type { PageOptions } from "../../workspace/index.ts";
import { estimate } from "../executor/estimate.ts";
import type { CaseResult, Executor } from "../executor/executor.ts";
import type { Evaluation, TestCase } from "../executor/plan.ts";
import { closeJudges, prepareJudges } from "../judges/index.ts";
import { mergeVerdicts, verdictColumns } from "../judges/verdicts.ts";
import { calibrationCells, coveredOutputs } from "../ratings/covered.ts";
import type { Services } from "../services.ts";
import { loggedTarget } from "../targets/logged.ts";
import { admitScorers, checkSpending, describeCalibration, isOutsideTest } from "./access.ts";
import { countCases, evaluateSlice, type JobCase, unitName } from "./evaluate-slice.ts";

/** `splits` are those that whoever started it may see; by default all. */
const CalibrationParams = z.object({ eval_id: Id, eval_config_id: Id, splits: z.array(Split).default(Split.options) });
export type CalibrationParams = z.infer<typeof CalibrationParams>;

/** Its item has the rated output as its logged one. */
interface RatedCase extends JobCase {
  rating_id: string;
}

/** Has one judge score every output that a person has rated for its eval. */
export function createCalibrationWorker(services: Services, executor: Executor): Worker<CalibrationParams> {
  const { platform, models, catalog } = services;

  return {
    type: "calibration",
    params: CalibrationParams,
    canPause: true,
    canSlice: true,
    openToAgents: isOutsideTest,

    describe: (db, params) => describeCalibration(services, db, params),

    async admit(tx, { eval_config_id, splits }, caller, grantId) {
      for (const split of splits) visibleSplits(caller, split);
      const config = await catalog.getEvalConfig(tx, eval_config_id);
      await admitScorers(models, tx, config.judge, caller, grantId);
      await checkSpending(models, tx, judgeModels(config.judge), caller, grantId);
    },

    estimate: (db, params) => estimateCalibration(services, db, [params]),

    // An error here may be left from an earlier job, so the live count of errors stands.
    recount: (db, params) => countCases(ratedCases(services, db, params)),

    async run(params, slice) {
      const { db } = platform.store;
      const evaluation = await prepareCalibration(services, db, params, slice);
      await evaluateSlice(executor, slice, {
        ...evaluation,
        done: (await countCases(ratedCases(services, db, params, slice))).success,
        run_config_id: null,
        storeCells: (tx, results) =>
          storeCalibrationCells(
            tx,
            results.map((result) => toCalibrationCell(params.eval_config_id, result.testCase.rating_id, result)),
          ),
      }).finally(() => closeJudges(evaluation.judges));
    },
  };
}

export const estimateCalibration = async (services: Services, db: Db, all: CalibrationParams[]): Promise<Estimate> =>
  estimate(db, await Promise.all(all.map((params) => prepareCalibration(services, db, params))));

async function prepareCalibration(
  services: Services,
  db: Db,
  params: CalibrationParams,
  part?: PageOptions["slice"],
): Promise<Evaluation<RatedCase>> {
  const { scores } = await services.catalog.getEval(db, params.eval_id);
  const { judge } = await services.catalog.getEvalConfig(db, params.eval_config_id);
  return {
    target: loggedTarget(null),
    cases: ratedCases(services, db, params, part),
    judges: await prepareJudges(services, judge, scores, { only: "single" }),
    generations: { first: 0, last: 0 },
  };
}

async function* ratedCases(
  services: Services,
  db: Db,
  { eval_id, eval_config_id, splits }: CalibrationParams,
  part: PageOptions["slice"] = { index: 0, of: 1 },
): AsyncGenerator<RatedCase[]> {
  const evaluation = await services.catalog.getEval(db, eval_id);
  for await (const page of coveredOutputs(services, db, evaluation, { splits })) {
    const rated = page.filter(({ item }) => item.bucket % part.of === part.index);
    if (rated.length === 0) continue;
    const ids = rated.flatMap(({ opinions }) => opinions.map(({ rating }) => rating.id));
    const cells = await calibrationCells(db, eval_config_id, ids);
    const isScored = (id: string, revision: number): boolean =>
      cells.get(id)?.item_revision === revision && cells.get(id)?.error === null;
    yield rated.map(({ item, rating, opinions }) => ({
      item: { ...item, output: rating.output },
      repeat: 0,
      unit: unitName(item.position, rating.id),
      counted: opinions.some((opinion) => isScored(opinion.rating.id, item.revision)),
      rating_id: rating.id,
    }));
  }
}

export const toCalibrationCell = (
  eval_config_id: string,
  rating_id: string,
  { testCase, verdicts, error }: CaseResult<TestCase>,
): CalibrationCellsTable => ({
  eval_config_id,
  rating_id,
  item_revision: testCase.item.revision,
  ...verdictColumns(mergeVerdicts(verdicts)),
  error: error ? toJson(error) : null,
});

/** Leaves out the cells of ratings that were deleted meanwhile. */
export async function storeCalibrationCells(tx: Tx, all: CalibrationCellsTable[]): Promise<void> {
  if (all.length === 0) return;
  const ratings = tx
    .selectFrom("ratings")
    .select("id")
    .where(
      "id",
      "in",
      all.map((cell) => cell.rating_id),
    );
  const existing = new Set((await ratings.execute()).map((rating) => rating.id));
  const cells = all.filter((cell) => existing.has(cell.rating_id));
  if (cells.length === 0) return;
  const key = ["eval_config_id", "rating_id"] as const;
  await tx
    .insertInto("calibration_cells")
    .values(cells)
    .onConflict((on) => on.columns(key).doUpdateSet(replacing(cells, key)))
    .execute();
}
