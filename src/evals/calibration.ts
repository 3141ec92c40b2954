import { setImmediate } from "node:timers/promises";
import { chunksOf } from "../core/chunks.ts";
import type { Calibration, Disagreement } from "../core/evals/calibration.ts";
import type { Eval } from "../core/evals/evals.ts";
import { isFailure, SCORE_RANGES, type Score, scoreKey } from "../core/evals/scores.ts";
import { clip } from "../core/format.ts";
import type { Page } from "../core/paging.ts";
import { pageFrom } from "../core/paging.ts";
import { agreement, kappa, type Rated } from "../core/statistics/agreement.ts";
import type { RatingScores } from "../core/workspace/items.ts";
import type { ReadContext } from "../operations/define.ts";
import { visibleSplits } from "../operations/seal.ts";
import { fromJson } from "../storage/json.ts";
import type { Db } from "../storage/store.ts";
import { scoreIn } from "./results/cells.ts";
import { excerptOf } from "./results/grid.ts";
import { scoreNamed } from "./results/view.ts";
import type { Services } from "./services.ts";

const EXCERPT = 300;
const OVERALL_KEYS = ["overall", "overall_rating"];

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
  const opinions = await opinionsOn(services, context, evaluation, score);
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
      too_lenient: apart.filter(({ human, judge }) => judge > human).length,
      ...agreement(pairs),
      kappa: score.type === "five_star" ? null : kappa(pairs),
    });
  }

  const merit = (judge: (typeof judges)[number]): number | null =>
    score.type === "pass_fail" ? judge.kappa : judge.kendall;
  const error = (judge: (typeof judges)[number]): number => judge.mean_absolute_error ?? Number.MAX_VALUE;
  judges.sort((a, b) => (merit(b) ?? -2) - (merit(a) ?? -2) || error(a) - error(b));
  return {
    score,
    rated: opinions.length,
    rated_failing: opinions.filter(({ human }) => isFailure(human, score)).length,
    judges: judges.map((judge, index) => ({ ...judge, rank: merit(judge) === null ? null : index + 1 })),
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
  const { judged } = await judgedBy(
    context.db,
    judge.id,
    await opinionsOn(services, context, evaluation, score),
    score,
  );
  const apart = judged.filter((each) => disagrees(each, score));
  return pageFrom(
    apart.sort((a, b) => gap(b) - gap(a)),
    request,
  );
}

const gap = ({ human, judge }: Disagreement): number => Math.abs(human - judge);
const disagrees = (judged: Disagreement, { type }: Score): boolean => gap(judged) >= (type === "five_star" ? 1 : 0.5);

/** A rating counts under the score's own name. Failing that, an overall rating stands for the eval's first score. */
async function opinionsOn(
  { workspace }: Services,
  { db, caller }: ReadContext,
  evaluation: Eval,
  score: Score,
): Promise<Opinion[]> {
  const isOwn = (name: string): boolean => name === score.name || scoreKey(name) === score.key;
  const isOverall = (name: string): boolean => score === evaluation.scores[0] && OVERALL_KEYS.includes(scoreKey(name));
  const valueIn = (scores: RatingScores, wanted: (name: string) => boolean): number | undefined =>
    Object.entries(scores).find(([name]) => wanted(name))?.[1];

  const found: Array<{ opinion: Opinion; overall: boolean }> = [];
  for await (const page of workspace.ratings.pages(db, evaluation.task_id, visibleSplits(caller))) {
    for (const { item, rating } of page) {
      const own = valueIn(rating.scores, isOwn);
      const human = own ?? valueIn(rating.scores, isOverall);
      if (human === undefined) continue;
      const texts = { output: clip(rating.output, EXCERPT), note: clip(rating.note, EXCERPT) };
      const opinion = { ...excerptOf(item), ...texts, rating_id: rating.id, revision: item.revision, human };
      found.push({ opinion, overall: own === undefined });
    }
  }
  // A 1 is either a pass or the worst of five stars, which only the other ratings can tell.
  const inStars = found.some(({ opinion, overall }) => overall && opinion.human > 1);
  return found.map(({ opinion, overall }) =>
    overall ? { ...opinion, human: rescale(opinion.human, inStars, score) } : opinion,
  );
}

function rescale(value: number, inStars: boolean, { type }: Score): number {
  const [lowest, highest] = SCORE_RANGES.five_star;
  // As in the rest of the product, four stars or more is a pass.
  if (type !== "five_star") return inStars ? Number(value >= 3.5) : Math.max(value, SCORE_RANGES[type][0]);
  return inStars ? value : lowest + Math.max(0, value) * (highest - lowest);
}

async function judgedBy(db: Db, judgeId: string, opinions: Opinion[], score: Score) {
  const judged: Disagreement[] = [];
  let errors = 0;
  for (const page of chunksOf(opinions)) {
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
      if (judge === null) errors++;
      else judged.push({ ...opinion, judge, reason: cell.reason && clip(fromJson(cell.reason), EXCERPT) });
    }
    await setImmediate();
  }
  return { judged, errors };
}
