import { directionOf, rangeOf, type Scale, worstValue } from "../../core/evals/scores.ts";
import type { Range } from "../../core/statistics/intervals.ts";
import {
  allowForErrors,
  decide,
  type Pair,
  type PairedStatistics,
  type PairedTest,
  pairedTest,
} from "../../core/statistics/paired.ts";
import type { ItemResult } from "./tally.ts";

/** A test of values that are turned so that higher is better, and the range that it assumed. */
export type ScoreTest = PairedTest & { range: Range };

export type ComparedItem = Pick<ItemResult, "value" | "failedShare"> & { item: { cluster: number } };

/** Tests a candidate's scores against a baseline's. Both lists have the same items in the same order. */
export function testItems(baselineItems: ComparedItem[], candidateItems: ComparedItem[], scale: Scale): ScoreTest {
  const all = [...baselineItems, ...candidateItems];
  const range = rangeOf(
    scale,
    all.map(({ value }) => value),
  );
  const worst = worstValue(scale, range);

  function read(result: ComparedItem | undefined, penalise: boolean): number | null {
    const { value = null, failedShare = 0 } = result ?? {};
    const counted = penalise && failedShare > 0 ? (value ?? 0) * (1 - failedShare) + worst * failedShare : value;
    // Mirrored within the range, and not negated, so that scores of 0 and 1 still get McNemar's test.
    return counted === null || directionOf(scale) > 0 ? counted : range[0] + range[1] - counted;
  }
  const pairsOf = (penalise?: "baseline" | "candidate"): Pair[] =>
    baselineItems.flatMap((result, index) => {
      const baseline = read(result, penalise === "baseline");
      const candidate = read(candidateItems[index], penalise === "candidate");
      return baseline === null || candidate === null ? [] : { group: result.item.cluster, baseline, candidate };
    });

  // A preference says which output is better, and not by how much.
  const bySigns = scale.format === "win_rate";
  const observed = pairedTest(pairsOf(), baselineItems.length, range, 1, bySigns);
  const hasErrors = all.some(({ failedShare }) => failedShare > 0);
  return { ...(hasErrors ? allowForErrors(observed, pairsOf, range, bySigns) : observed), range };
}

/** The verdicts on candidates that share a baseline. Each difference is candidate minus baseline, as the score has them. */
export function decideOn<C extends ScoreTest>(
  tests: readonly C[],
  scale: Scale,
  margin?: number,
): Array<[C, PairedStatistics]> {
  const widest = Math.max(0, ...tests.map(({ range }) => range[1] - range[0]));
  const decided = decide(tests, [0, widest], margin);
  return directionOf(scale) > 0 ? decided : decided.map(([test, statistics]) => [test, turnedBack(statistics)]);
}

function turnedBack(statistics: PairedStatistics): PairedStatistics {
  const { difference, ci95, worst_case } = statistics;
  return {
    ...statistics,
    difference: difference && -difference,
    ci95: ci95 && [0 - ci95[1], 0 - ci95[0]],
    worst_case: worst_case && -worst_case,
  };
}
