/** Puts what people said beside the judge's figures, wherever those are the very figures that a queue was drawn from. */
import type { PairedComparison } from "../../core/evals/comparisons.ts";
import type { ResultSummary, Results } from "../../core/evals/results.ts";
import { plural } from "../../core/format.ts";
import type { PeoplesCheck } from "../../core/reviews/checks.ts";
import type { ReviewSubject } from "../../core/reviews/queues.ts";
import type { Viewer } from "../../operations/caller.ts";
import { fromJson } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";
import { visibleQueues } from "./queues.ts";

/** Two sums of the same scores in another order differ by less. */
const TOLERANCE = 1e-9;

const isSameFigure = (a: number | null, b: number): boolean => a !== null && Math.abs(a - b) < TOLERANCE;

type Pair = Pick<PairedComparison, "baseline_id" | "candidate_id" | "pairs" | "difference">;

export function checksPair({ run_configs: [baseline, candidate], population }: ReviewSubject, pair: Pair): boolean {
  if (baseline?.id !== pair.baseline_id || candidate?.id !== pair.candidate_id) return false;
  return population === pair.pairs && isSameFigure(pair.difference, candidate.judge_mean - baseline.judge_mean);
}

type Scope = Pick<Results, "eval_config_id" | "score" | "split" | "sample" | "seed">;
type Board = Scope & { results: ResultSummary[]; comparisons?: PairedComparison[] };

/** The queues that were drawn from these items under this judge, the newest first. */
export async function queuesOn(db: Db, viewer: Viewer, { eval_config_id, score, split, sample, seed }: Scope) {
  const rows = visibleQueues(db, viewer).where("eval_config_id", "=", eval_config_id).orderBy("position", "desc");
  return (await rows.execute())
    .map((row) => ({ ...row, subject: fromJson(row.subject), result: fromJson(row.result) }))
    .filter(({ subject: it }) => it.score.key === score.key && it.split === split)
    .filter(({ subject: it }) => it.sample === sample && (sample === null || it.seed === seed));
}

export async function withReviews<B extends Board>(db: Db, viewer: Viewer, board: B): Promise<B> {
  const queues = await queuesOn(db, viewer, board);
  if (queues.length === 0) return board;

  function correctedMean({ run_config_id, scored, mean }: ResultSummary): ResultSummary["people"] {
    const found = queues.flatMap(({ subject: { run_configs, population }, result }) => {
      const side = run_configs.findIndex(
        ({ id, judge_mean }) => id === run_config_id && isSameFigure(mean, judge_mean),
      );
      if (board.score.format === "win_rate" && side === 0) return [];
      return (population === scored && result?.means[side]) || [];
    });
    return found.toSorted((a, b) => b.rated - a.rated)[0];
  }

  function checkOf(pair: PairedComparison): PeoplesCheck | undefined {
    const own = queues.filter(({ subject }) => checksPair(subject, pair));
    const [newest] = own;
    // A second queue must not hide what the first one showed while it is rated.
    const known = own.find(({ result }) => result?.comparison)?.result?.comparison;
    if (known || !newest) return known ?? pair.people;
    return {
      status: "waiting",
      queue_id: newest.id,
      note: `People have been asked to rate ${plural(newest.size, "item")}, and are not done yet.`,
    };
  }

  return {
    ...board,
    results: board.results.map((result) => ({ ...result, people: correctedMean(result) })),
    ...(board.comparisons && { comparisons: board.comparisons.map((pair) => ({ ...pair, people: checkOf(pair) })) }),
  };
}
