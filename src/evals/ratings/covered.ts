import { chunksOf } from "../../core/chunks.ts";
import type { Eval } from "../../core/evals/evals.ts";
import {
  bestValue,
  isBounded,
  isFailure,
  merit,
  RATING_RANGES,
  type RatingScale,
  type Score,
  worstValue,
} from "../../core/evals/scores.ts";
import type { Split } from "../../core/schemas.ts";
import {
  fitsScale,
  generalValue,
  OVERALL_SCORE,
  type RatedScore,
  type Rating,
  valueFor,
} from "../../core/workspace/ratings.ts";
import type { Db } from "../../storage/store.ts";
import type { CalibrationCellsTable } from "../../storage/tables/results.ts";
import type { RatedOutput } from "../../workspace/index.ts";
import type { Services } from "../services.ts";

/** One rater's word on an output. */
export interface Opinion {
  rating: Rating;
  /** Their value for the first of the wanted scores that has one. */
  rated: RatedScore;
}

/** `rating` is that of the first of its `opinions`. */
export interface CoveredOutput extends RatedOutput {
  opinions: Opinion[];
}

/**
 * The rated outputs that calibrate an eval: those in its filter that have a value for one of these scores. An overall
 * rating stands in for its main score. The job pays for these and the figures count them, so both ask here.
 */
export async function* coveredOutputs(
  { workspace, catalog }: Services,
  db: Db,
  evaluation: Eval,
  { scores = evaluation.scores, splits }: { scores?: Score[]; splits?: Split[] } = {},
): AsyncGenerator<CoveredOutput[]> {
  const evals = await catalog.listEvals(db, evaluation.task_id);
  // Kiln keeps an eval's calibration items apart from those that it runs on, which are its filter here.
  const isFromKiln = (await catalog.listEvalConfigs(db, evaluation.id)).some(({ judge }) => judge.type === "imported");
  const wantsMain = scores.some(({ key }) => key === evaluation.scores[0]?.key);

  function valueIn({ item, rating: { values } }: RatedOutput): RatedScore | undefined {
    const own = scores.map((score) => valueFor(values, evaluation, score, evals)).find(Boolean);
    if (!evaluation.filter.tags.every((tag) => item.tags.includes(tag))) return isFromKiln ? own : undefined;
    return own ?? (wantsMain ? generalValue(values, OVERALL_SCORE) : undefined);
  }

  // The ratings of one output may be on two pages, so the last output of a page waits for the next.
  let open: CoveredOutput[] = [];
  for await (const page of workspace.ratings.pages(db, evaluation.task_id, splits)) {
    for (const { item, rating } of page) {
      const rated = valueIn({ item, rating });
      if (!rated) continue;
      const last = open.at(-1);
      if (last?.item.id === item.id && last.rating.output === rating.output) last.opinions.push({ rating, rated });
      else open.push({ item, rating, opinions: [{ rating, rated }] });
    }
    yield open.slice(0, -1);
    open = open.slice(-1);
  }
  yield open;
}

/** A judge's verdicts on rated outputs, by the id of the rating. */
export async function calibrationCells(
  db: Db,
  judgeId: string,
  ratingIds: string[],
): Promise<Map<string, CalibrationCellsTable>> {
  const cells = new Map<string, CalibrationCellsTable>();
  const ofJudge = db.selectFrom("calibration_cells").selectAll().where("eval_config_id", "=", judgeId);
  for (const ids of chunksOf(ratingIds)) {
    for (const cell of await ofJudge.where("rating_id", "in", ids).execute()) cells.set(cell.rating_id, cell);
  }
  return cells;
}

/** Returns a function that gives each of these values on the scale of an eval's score, or null where it can't be read. */
export function readerFor(score: Score, all: RatedScore[]): (rated: RatedScore) => number | null {
  // The API takes an overall number with no scale, as stars or as pass and fail. Only a 1 could be either.
  const bare = all.filter(({ key, scale }) => key === OVERALL_SCORE && scale === null).map(({ value }) => value);
  const [hasStars, hasFails] = [bare.some((value) => value > 1), bare.some((value) => value < 1)];

  function scaleOf({ key, scale, value }: RatedScore): RatingScale | null {
    if (scale !== null || key !== OVERALL_SCORE) return scale ?? (score.type === "number" ? null : score.type);
    if (value === 1 && hasStars === hasFails) return null;
    return (value === 1 ? hasStars : value > 1) ? "five_star" : "pass_fail_critical";
  }

  return (rated) => {
    const scale = scaleOf(rated);
    return scale !== null && fitsScale(rated.value, scale) ? convert(rated.value, scale, score) : null;
  };
}

export function convert(value: number, from: RatingScale, score: Score): number | null {
  if (score.type === "number") {
    const share = from === "five_star" ? merit({ type: from }, value) : Math.max(0, value);
    return isBounded(score) ? worstValue(score) + share * (bestValue(score) - worstValue(score)) : null;
  }
  const to = score.type;
  if (from === to) return value;
  if (from === "five_star") return Number(!isFailure(value, { type: from }));
  const [lowest, highest] = RATING_RANGES[to];
  return to === "five_star" ? lowest + Math.max(0, value) * (highest - lowest) : Math.max(value, lowest);
}
