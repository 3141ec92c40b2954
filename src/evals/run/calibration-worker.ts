import { z } from "zod";
import type { Estimate } from "../../core/evals/estimate.ts";
import { judgeModel } from "../../core/evals/evals.ts";
import { Id } from "../../core/ids.ts";
import { plainOutput } from "../../core/workspace/outputs.ts";
import type { Worker } from "../../jobs/index.ts";
import { replacing } from "../../storage/bulk-insert.ts";
import { toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { CalibrationCellsTable } from "../../storage/tables/results.ts";
import type { RatedOutput } from "../../workspace/index.ts";
import type { Judge, Subject, Verdict } from "../judges/judge.ts";
import { checkSpending, isOutsideTest, judgeProperties } from "./access.ts";
import { createTally, judgeCalls, quoteOf } from "./estimate.ts";
import { findPaid, type PaidRow } from "./paid.ts";
import { unitName } from "./runs.ts";
import type { Services } from "./services.ts";
import { type Obtain, runSession, UnitError } from "./session.ts";
import { judgeSubject } from "./verdicts.ts";
import type { Ending } from "./writer.ts";

const CalibrationParams = z.object({ eval_id: Id, eval_config_id: Id });
export type CalibrationParams = z.infer<typeof CalibrationParams>;

const GENERATIONS = { first: 0, last: 0 };

/** A rated output, with whatever is already stored for it. */
interface Unit extends RatedOutput {
  name: string;
  subject: Subject;
  problem: string | null;
  key: string;
  score: PaidRow<"scores"> | undefined;
  counted: boolean;
}

/** Has one judge score every output of a task that a person has rated. */
export function createCalibrationWorker(services: Services): Worker<CalibrationParams> {
  const { platform, models, evals } = services;

  return {
    type: "calibration",
    params: CalibrationParams,
    canPause: true,
    canSlice: true,
    openToAgents: isOutsideTest,

    async describe(db, { eval_id, eval_config_id }) {
      const { id, name, task_id } = await evals.getEval(db, eval_id);
      return { task_id, eval: { id, name }, judge: judgeProperties(await evals.getEvalConfig(db, eval_config_id)) };
    },

    async admit(tx, { eval_config_id }, caller, grantId) {
      const model = judgeModel((await evals.getEvalConfig(tx, eval_config_id)).judge);
      await checkSpending(models, tx, model ? [model] : [], caller, grantId);
    },

    quote: async (db, params, _caller, budget) => quoteOf(await estimateCalibration(services, db, [params]), budget),

    // An error here may be left from an earlier job, so the live count of errors stands.
    async recount(db, params) {
      const { units } = await prepare(services, db, params);
      return count(units());
    },

    async run(params, slice) {
      const { judge, units } = await prepare(services, platform.store.db, params);
      await runSession(services, slice, {
        generations: GENERATIONS,
        done: (await count(units(slice))).success,
        units: units(slice),
        work: (unit, obtain) => calibrate(params, judge, unit, obtain),
        storeCells: storeCalibrationCells,
      });
    },
  };
}

export async function estimateCalibration(services: Services, db: Db, all: CalibrationParams[]): Promise<Estimate> {
  const tally = createTally();
  let ratings = 0;
  for (const params of all) {
    const { judge, units } = await prepare(services, db, params);
    const model = judge.model && (await services.models.describe(judge.model));
    ratings = 0;
    for await (const page of units()) {
      ratings += page.length;
      for (const { problem, score, key, subject } of page) {
        if (model && problem === null && !score) tally.add(key, judgeCalls(model, judge.requestsFor(subject)));
      }
    }
    if (model) tally.uses(model);
  }
  return tally.estimate(ratings);
}

async function prepare({ evals, workspace }: Services, db: Db, { eval_id, eval_config_id }: CalibrationParams) {
  const evaluation = await evals.getEval(db, eval_id);
  const judge = await evals.prepareJudge(await evals.getEvalConfig(db, eval_config_id), evaluation);

  async function* units(part = { index: 0, of: 1 }): AsyncGenerator<Unit[]> {
    for await (const page of workspace.ratings.pages(db, evaluation.task_id)) {
      const rated = page.filter(({ item }) => item.bucket % part.of === part.index);
      if (rated.length > 0) yield survey(db, eval_config_id, judge, rated);
    }
  }
  return { judge, units };
}

async function survey(db: Db, judgeId: string, judge: Judge, rated: RatedOutput[]): Promise<Unit[]> {
  const cells = await db
    .selectFrom("calibration_cells")
    .select(["rating_id", "item_revision"])
    .where("eval_config_id", "=", judgeId)
    .where(
      "rating_id",
      "in",
      rated.map(({ rating }) => rating.id),
    )
    .where("scores", "is not", null)
    .execute();
  const scoredAt = new Map(cells.map((cell) => [cell.rating_id, cell.item_revision]));
  const units = rated.map(({ item, rating }) => {
    const subject = { item, output: plainOutput(rating.output) };
    const problem = judge.problemWith(item);
    const key = judge.model && problem === null ? judge.keyOf(subject) : "";
    const counted = scoredAt.get(rating.id) === item.revision;
    return { name: unitName(item.position, rating.id), item, rating, subject, problem, key, counted };
  });
  const scores = await findPaid(
    db,
    "scores",
    units.flatMap(({ key }) => key || []),
    GENERATIONS,
  );
  return units.map((unit) => ({ ...unit, score: scores.get(unit.key) }));
}

async function count(pages: AsyncIterable<Unit[]>): Promise<{ total: number; success: number }> {
  const counts = { total: 0, success: 0 };
  for await (const page of pages) {
    counts.total += page.length;
    counts.success += page.filter((unit) => unit.counted).length;
  }
  return counts;
}

async function calibrate(
  { eval_config_id }: CalibrationParams,
  judge: Judge,
  { name, item, rating, subject, problem, score, counted }: Unit,
  obtain: Obtain,
): Promise<Ending<CalibrationCellsTable>> {
  const place = { eval_config_id, rating_id: rating.id, item_revision: item.revision };
  try {
    if (problem !== null) throw new UnitError("judge", problem);
    const { verdict } = await judgeSubject(judge, subject, obtain, score);
    return { unit: name, cell: { ...place, ...verdictColumns(verdict) }, gain: counted ? 0 : 1 };
  } catch (error) {
    if (!(error instanceof UnitError)) throw error;
    return {
      unit: name,
      cell: { ...place, scores: null, reason: null, error: toJson(error.fault) },
      error: { item_id: item.id, repeat: 0, run_config_id: null, ...error.fault },
      gain: counted ? -1 : 0,
    };
  }
}

export const verdictColumns = ({
  scores,
  reason,
}: Verdict): Pick<CalibrationCellsTable, "scores" | "reason" | "error"> => ({
  scores: toJson(scores),
  reason: reason ? toJson(reason) : null,
  error: null,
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
