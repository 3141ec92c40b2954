import { chunksOf } from "../core/chunks.ts";
import type { Calibration, Disagreement } from "../core/evals/calibration.ts";
import type { Eval } from "../core/evals/evals.ts";
import { directionOf, isFailure, merit, type Score } from "../core/evals/scores.ts";
import { clip } from "../core/format.ts";
import type { Page } from "../core/paging.ts";
import { pageFrom } from "../core/paging.ts";
import { agreement, kappa, type Rated } from "../core/statistics/agreement.ts";
import { OVERALL_SCORE, type RatedScore } from "../core/workspace/ratings.ts";
import type { ReadContext } from "../operations/define.ts";
import { visibleSplits } from "../operations/seal.ts";
import { yieldBetween } from "../platform/yield-between.ts";
import type { Db } from "../storage/store.ts";
import { coveredOutputs, readerFor } from "./ratings/covered.ts";
import { reasonIn, scoreIn } from "./results/cells.ts";
import { excerptOf } from "./results/grid.ts";
import { scoreNamed } from "./results/view.ts";
import type { Services } from "./services.ts";

const EXCERPT = 300;

/** A person's score for one output, on the scale of the eval's score. */
interface Opinion extends Omit<Disagreement, "judge" | "reason"> {
  revision: number;
}

interface Request {
  eval_id: string;
  score?: string;
}

export async function calibration(services: Services, request: Request, context: ReadContext): Promise<Calibration> {
  const evaluation = await services.catalog.getEval(context.db, request.eval_id);
  const score = scoreNamed(evaluation, request.score);
  const { opinions, ...unclear } = await opinionsOn(services, context, evaluation, score);
  const judges: Array<Omit<Calibration["judges"][number], "rank">> = [];
  for (const { id, name } of await services.catalog.listEvalConfigs(context.db, evaluation.id)) {
    const { judged, errors } = await judgedBy(context.db, id, opinions, score);
    const pairs = judged.map(({ human, judge }): Rated => [human, judge]);
    const apart = judged.filter((each) => disagrees(each, score));
    judges.push({
      eval_config_id: id,
      name,
      scored: judged.length,
      errors,
      disagreements: apart.length,
      too_lenient: apart.filter(({ human, judge }) => (judge - human) * directionOf(score) > 0).length,
      ...agreement(pairs),
      kappa: score.type === "five_star" || score.type === "number" ? null : kappa(pairs),
    });
  }

  const standing = (judge: (typeof judges)[number]): number | null =>
    score.type === "pass_fail" ? judge.kappa : judge.kendall;
  const error = (judge: (typeof judges)[number]): number => judge.mean_absolute_error ?? Number.MAX_VALUE;
  judges.sort((a, b) => (standing(b) ?? -2) - (standing(a) ?? -2) || error(a) - error(b));
  return {
    score,
    rated: opinions.length,
    rated_failing: opinions.filter(({ human }) => isFailure(human, score)).length,
    ...unclear,
    judges: judges.map((judge, index) => ({ ...judge, rank: standing(judge) === null ? null : index + 1 })),
  };
}

/** The widest first. */
export async function disagreements(
  services: Services,
  request: Request & { eval_config_id?: string; cursor?: string; limit: number },
  context: ReadContext,
): Promise<Page<Disagreement>> {
  const evaluation = await services.catalog.getEval(context.db, request.eval_id);
  const judge = await services.catalog.judgeOf(context.db, evaluation, request.eval_config_id);
  const score = scoreNamed(evaluation, request.score);
  const { opinions } = await opinionsOn(services, context, evaluation, score);
  const { judged } = await judgedBy(context.db, judge.id, opinions, score);
  const apart = judged.filter((each) => disagrees(each, score));
  return pageFrom(
    apart.sort((a, b) => gap(b) - gap(a)),
    request,
  );
}

const gap = ({ human, judge }: Disagreement): number => Math.abs(human - judge);

function disagrees(judged: Disagreement, score: Score): boolean {
  if (score.type === "number") return Math.abs(merit(score, judged.human) - merit(score, judged.judge)) >= 0.5;
  return gap(judged) >= (score.type === "five_star" ? 1 : 0.5);
}

async function opinionsOn(services: Services, { db, caller }: ReadContext, evaluation: Eval, score: Score) {
  const found: Array<{ about: Omit<Opinion, "human">; rated: RatedScore }> = [];
  for await (const page of coveredOutputs(services, db, evaluation, {
    scores: [score],
    splits: visibleSplits(caller),
  })) {
    for (const { item, rating, rated } of page) {
      const texts = { output: clip(rating.output, EXCERPT), note: clip(rating.note, EXCERPT) };
      found.push({ about: { ...excerptOf(item), ...texts, rating_id: rating.id, revision: item.revision }, rated });
    }
  }
  const values = found.map(({ rated }) => rated);
  const read = readerFor(score, values);
  const opinions = found.flatMap(({ about, rated }): Opinion | [] => {
    const human = read(rated);
    return human === null ? [] : { ...about, human };
  });
  return {
    opinions,
    without_scale: values.filter(({ key, scale }) => key === OVERALL_SCORE && scale === null).length,
    left_out: found.length - opinions.length,
  };
}

async function judgedBy(db: Db, judgeId: string, opinions: Opinion[], score: Score) {
  const judged: Disagreement[] = [];
  let errors = 0;
  for await (const page of yieldBetween(chunksOf(opinions))) {
    const ids = page.map(({ rating_id }) => rating_id);
    const rows = await db
      .selectFrom("calibration_cells")
      .selectAll()
      .where("eval_config_id", "=", judgeId)
      .where("rating_id", "in", ids)
      .execute();
    const cells = new Map(rows.map((row) => [row.rating_id, row]));
    for (const opinion of page) {
      const cell = cells.get(opinion.rating_id);
      if (cell?.item_revision !== opinion.revision) continue;
      const judge = scoreIn(cell, score);
      const reason = reasonIn(cell, score);
      if (judge === null) errors++;
      else judged.push({ ...opinion, judge, reason: reason && clip(reason, EXCERPT) });
    }
  }
  return { judged, errors };
}
