import binomialCdf from "@stdlib/stats-base-dists-binomial-cdf";
import normalQuantile from "@stdlib/stats-base-dists-normal-quantile";
import tCdf from "@stdlib/stats-base-dists-t-cdf";
import { average, type Evidence, ROUNDING, weigh } from "./evidence.ts";
import { ALPHA, allowingForUnseen, type Interval, type Range, student } from "./intervals.ts";

/** One item's scores under two run configs. */
export interface Pair {
  group: string;
  baseline: number;
  candidate: number;
}

export interface Contest {
  pairs: readonly Pair[];
  /** Items that should have made a pair. */
  total: number;
  /** On a split that is looked at again and again, which look this is. Its p-value is multiplied by the square. */
  look?: number;
}

export type Verdict = "better" | "worse" | "inconclusive";

export interface Outcome {
  pairs: number;
  missing: number;
  wins: number;
  losses: number;
  difference: number | null;
  ci95: Interval | null;
  test: "mcnemar" | "paired_t" | "sign" | null;
  uncorrected_p_value: number | null;
  p_value: number | null;
  verdict: Verdict | null;
  detectable_difference: number | null;
  worst_case: number | null;
  as_good: boolean | null;
}

export const MOST_MISSING = 0.1;
const POWER = 0.8;

/** Compares candidates with one baseline, item by item, on scores that lie in `range`. */
export function compareCandidates(contests: readonly Contest[], range: Range, margin?: number): Outcome[] {
  const width = range[1] - range[0];
  const differences: Range = [-width, width];
  const tested = contests.map((contest) => ({ contest, result: testPairs(contest.pairs, range) }));
  const corrected = holm(tested.map(({ result }) => result?.p ?? 1));

  return tested.map(({ contest: { pairs, total, look = 1 }, result }, index) => {
    const described: Outcome = {
      pairs: pairs.length,
      missing: total - pairs.length,
      wins: pairs.filter(({ baseline, candidate }) => candidate - baseline > ROUNDING).length,
      losses: pairs.filter(({ baseline, candidate }) => baseline - candidate > ROUNDING).length,
      difference: result?.evidence.mean ?? null,
      ci95: result ? student(result.evidence, differences, ALPHA) : null,
      test: null,
      uncorrected_p_value: null,
      p_value: null,
      verdict: null,
      detectable_difference: null,
      worst_case: null,
      as_good: null,
    };
    if (!result || described.missing / total > MOST_MISSING) return described;

    const { evidence, test, p } = result;
    const p_value = Math.min(1, Math.max(corrected[index] ?? 1, p * look ** 2));
    const verdict = p_value >= ALPHA ? "inconclusive" : evidence.mean > 0 ? "better" : "worse";
    const alpha = ALPHA / Math.max(contests.length, look ** 2);
    // With only a few items that differ, Student's interval is too narrow to rest a promise on.
    const worst_case = Math.min(
      student(evidence, differences, alpha)[0],
      allowingForUnseen(evidence, differences, alpha)[0],
    );
    return {
      ...described,
      test,
      uncorrected_p_value: p,
      p_value,
      verdict,
      detectable_difference: verdict === "inconclusive" ? detectable(evidence, test, width, alpha) : null,
      worst_case,
      as_good: margin === undefined ? null : verdict === "better" || worst_case > -margin,
    };
  });
}

type Test = NonNullable<Outcome["test"]>;

function testPairs(pairs: readonly Pair[], range: Range): { evidence: Evidence; test: Test; p: number } | null {
  if (pairs.length === 0) return null;
  const evidence = weigh(pairs.map(({ group, baseline, candidate }) => ({ group, value: candidate - baseline })));
  const isBit = (score: number): boolean => score === 0 || score === 1;
  const binary = range[1] === 1 && pairs.every(({ baseline, candidate }) => isBit(baseline) && isBit(candidate));
  // Differences that are all alike have no t statistic, but their signs are still evidence.
  const test = binary ? "mcnemar" : evidence.deviation === 0 ? "sign" : "paired_t";
  const { p, lean } = test === "paired_t" ? tTest(evidence) : signTest(evidence.pieces);
  // A much repeated input can pull the mean one way while the evidence leans the other. That supports no claim.
  return { evidence, test, p: lean * evidence.mean > 0 ? p : 1 };
}

/** On scores of 0 and 1 this is the exact McNemar test. */
function signTest(differences: readonly number[]): { p: number; lean: number } {
  const wins = differences.filter((difference) => difference > ROUNDING).length;
  const losses = differences.filter((difference) => difference < -ROUNDING).length;
  const p = wins === losses ? 1 : Math.min(1, 2 * binomialCdf(Math.min(wins, losses), wins + losses, 0.5));
  return { p, lean: wins - losses };
}

function tTest({ pieces, deviation }: Evidence): { p: number; lean: number } {
  const t = (average(pieces) * Math.sqrt(pieces.length)) / deviation;
  // No assignment of signs to n differences is rarer than 2 in 2^n, however close together they happen to lie.
  const floor = 2 ** (1 - pieces.length);
  return { p: Math.max(floor, 2 * tCdf(-Math.abs(t), pieces.length - 1)), lean: t };
}

/** Holm's step-down correction, in the order given. */
export function holm(pValues: readonly number[]): number[] {
  const corrected = [...pValues];
  const ascending = pValues.map((p, index) => ({ p, index })).sort((a, b) => a.p - b.p);
  let highest = 0;
  for (const [rank, { p, index }] of ascending.entries()) {
    highest = Math.max(highest, Math.min(1, p * (pValues.length - rank)));
    corrected[index] = highest;
  }
  return corrected;
}

/** The true difference that this much evidence would show four times in five; null where it could show none. */
function detectable({ pieces, deviation }: Evidence, test: Test, width: number, alpha: number): number | null {
  const fewestWins = Math.floor(Math.log2(2 / alpha)) + 1;
  if (pieces.length < fewestWins) return null;
  const z = normalQuantile(1 - alpha / 2, 0, 1) + normalQuantile(POWER, 0, 1);
  const bySpread = (z * deviation) / Math.sqrt(pieces.length);
  // A sign test needs a run of wins, however little spread was seen. That takes about z² differing items.
  const byWins = test === "paired_t" ? 0 : (z ** 2 * width) / pieces.length;
  return Math.min(width, Math.max(bySpread, byWins));
}
