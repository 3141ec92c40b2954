import { chunksOf } from "../core/chunks.ts";
import type { Calibration, Disagreement, RaterDisagreement } from "../core/evals/calibration.ts";
import type { Eval } from "../core/evals/evals.ts";
import { directionOf, isFailure, merit, type Score } from "../core/evals/scores.ts";
import { clip } from "../core/format.ts";
import type { Page } from "../core/paging.ts";
import { pageFrom } from "../core/paging.ts";
import { agreement, kappa, krippendorffAlpha, type Rated } from "../core/statistics/agreement.ts";
import { raterIdOf } from "../core/workspace/ratings.ts";
import type { ReadContext } from "../operations/define.ts";
import { visibleSplits } from "../operations/seal.ts";
import { yieldBetween } from "../platform/yield-between.ts";
import type { Db } from "../storage/store.ts";
import { type Consensus, consensusOn, type Vote } from "./ratings/consensus.ts";
import { calibrationCells } from "./ratings/covered.ts";
import { reasonIn, scoreIn } from "./results/cells.ts";
import { excerptOf } from "./results/grid.ts";
import { scoreNamed } from "./results/view.ts";
import type { Services } from "./services.ts";

const EXCERPT = 300;

/** What people say of one output, on the scale of the eval's score. */
type RatedExcerpt = Omit<Disagreement, "judge" | "reason"> & Consensus & { revision: number };

interface Request {
  eval_id: string;
  score?: string;
}

export async function calibration(services: Services, request: Request, context: ReadContext): Promise<Calibration> {
  const evaluation = await services.catalog.getEval(context.db, request.eval_id);
  const score = scoreNamed(evaluation, request.score);
  const { outputs, ...unclear } = await ratedExcerpts(services, context, evaluation, score);
  const judges: Array<Omit<Calibration["judges"][number], "rank">> = [];
  for (const { id, name } of await services.catalog.listEvalConfigs(context.db, evaluation.id)) {
    const { judged, errors } = await judgedBy(context.db, id, outputs, score);
    const pairs = judged.map(({ human, judge }): Rated => [human, judge]);
    const apart = judged.filter(({ human, judge }) => disagree([human, judge], score));
    judges.push({
      eval_config_id: id,
      name,
      scored: judged.length,
      errors,
      disagreements: apart.length,
      too_lenient: apart.filter(({ human, judge }) => (judge - human) * directionOf(score) > 0).length,
      ...agreement(pairs),
      kappa: score.type === "five_star" || score.type === "number" ? null : kappa(pairs),
      alpha: krippendorffAlpha(judged.flatMap(({ votes, judge }) => votes.map(({ value }) => [value, judge]))),
    });
  }

  const standing = (judge: (typeof judges)[number]): number | null =>
    score.type === "pass_fail" ? judge.kappa : judge.kendall;
  const error = (judge: (typeof judges)[number]): number => judge.mean_absolute_error ?? Number.MAX_VALUE;
  judges.sort((a, b) => (standing(b) ?? -2) - (standing(a) ?? -2) || error(a) - error(b));
  return {
    score,
    rated: outputs.length,
    rated_failing: outputs.filter(({ human }) => isFailure(human, score)).length,
    ...unclear,
    raters: agreementOfRaters(outputs, score),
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
  const { outputs } = await ratedExcerpts(services, context, evaluation, score);
  const { judged } = await judgedBy(context.db, judge.id, outputs, score);
  const apart = judged.filter(({ human, judge }) => disagree([human, judge], score));
  return pageFrom(
    apart.sort((a, b) => gap([b.human, b.judge]) - gap([a.human, a.judge])),
    request,
  );
}

/** The outputs on which raters differ and that nobody has settled, the largest difference first. */
export async function raterDisagreements(
  services: Services,
  request: Request & { cursor?: string; limit: number },
  context: ReadContext,
): Promise<Page<RaterDisagreement>> {
  const evaluation = await services.catalog.getEval(context.db, request.eval_id);
  const score = scoreNamed(evaluation, request.score);
  const { outputs } = await ratedExcerpts(services, context, evaluation, score);
  const open = outputs.filter((output) => needsSettling(output, score));
  const page = pageFrom(
    open.sort((a, b) => gap(extremesOf(b)) - gap(extremesOf(a))),
    request,
  );
  const clipped = (vote: Vote): Vote => ({ ...vote, note: clip(vote.note, EXCERPT) });
  return { ...page, items: page.items.map((output) => ({ ...output, votes: output.votes.map(clipped) })) };
}

const gap = ([a, b]: Rated): number => Math.abs(a - b);

function disagree([a, b]: Rated, score: Score): boolean {
  if (score.type === "number") return gap([merit(score, a), merit(score, b)]) >= 0.5;
  return gap([a, b]) >= (score.type === "five_star" ? 1 : 0.5);
}

const valuesOf = ({ votes }: Consensus): number[] => votes.map(({ value }) => value);
const extremesOf = (output: Consensus): Rated => [Math.min(...valuesOf(output)), Math.max(...valuesOf(output))];
const needsSettling = (output: Consensus, score: Score): boolean =>
  !output.isSettled && disagree(extremesOf(output), score);

const agreementOfRaters = (outputs: Consensus[], score: Score): Calibration["raters"] => ({
  count: new Set(outputs.flatMap(({ votes }) => votes.map(raterIdOf))).size,
  shared: outputs.filter(({ votes }) => votes.length > 1).length,
  alpha: krippendorffAlpha(outputs.map(valuesOf)),
  unsettled: outputs.filter((output) => needsSettling(output, score)).length,
});

const ratedExcerpts = (services: Services, { db, caller }: ReadContext, evaluation: Eval, score: Score) =>
  consensusOn(services, db, { evaluation, score, splits: visibleSplits(caller) }, ({ item, rating }) => ({
    ...excerptOf(item),
    output: clip(rating.output, EXCERPT),
    rating_id: rating.id,
    revision: item.revision,
  }));

/** A judge's verdict is stored with one of an output's ratings, whichever came first when it ran. */
async function judgedBy(db: Db, judgeId: string, outputs: RatedExcerpt[], score: Score) {
  const judged: Array<RatedExcerpt & Disagreement> = [];
  let errors = 0;
  for await (const page of yieldBetween(chunksOf(outputs))) {
    const ids = page.flatMap(({ rating_ids }) => rating_ids);
    const cells = await calibrationCells(db, judgeId, ids);
    for (const output of page) {
      const own = output.rating_ids.flatMap((id) => cells.get(id) ?? []);
      const current = own.filter((cell) => cell.item_revision === output.revision);
      const cell = current.find((each) => each.error === null) ?? current[0];
      if (!cell) continue;
      const judge = scoreIn(cell, score);
      const reason = reasonIn(cell, score);
      if (judge === null) errors++;
      else judged.push({ ...output, note: clip(output.note, EXCERPT), judge, reason: reason && clip(reason, EXCERPT) });
    }
  }
  return { judged, errors };
}
