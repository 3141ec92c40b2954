import binomialCdf from "@stdlib/stats-base-dists-binomial-cdf";
import normalQuantile from "@stdlib/stats-base-dists-normal-quantile";
import tCdf from "@stdlib/stats-base-dists-t-cdf";
import { average, type Evidence, ROUNDING, weigh } from "./evidence.ts";
import { ALPHA, allowingForUnseen, type Interval, type Range, student } from "./intervals.ts";

/** One item's scores under two run configs. */
export interface Pair {
  group: number;
  baseline: number;
  candidate: number;
}

export type Verdict = "better" | "worse" | "inconclusive";
type TestName = "mcnemar" | "paired_t" | "sign";

/** What one candidate's pairs say by themselves, before any correction. */
export interface PairedTest {
  pairs: number;
  missing: number;
  wins: number;
  losses: number;
  /** Of the differences; null without any pair. */
  evidence: Evidence | null;
  /** Null where too many pairs are missing. */
  result: { test: TestName; p: number } | null;
  /** On a split that is looked at again and again, which look this is. Its p-value is multiplied by the square. */
  look: number;
  /** Of the differences where the candidate's failed calls count as the worst score. */
  penalised?: Evidence | null;
  /** Whether a difference beyond chance is weaker once the leading side's failed calls count so. */
  weakenedByErrors?: boolean;
}

export interface PairedStatistics extends Pick<PairedTest, "pairs" | "missing" | "wins" | "losses"> {
  difference: number | null;
  ci95: Interval | null;
  test: TestName | null;
  uncorrected_p_value: number | null;
  p_value: number | null;
  verdict: Verdict | null;
  detectable_difference: number | null;
  worst_case: number | null;
  as_good: boolean | null;
}

const MOST_MISSING = 0.1;
const POWER = 0.8;

const NO_VERDICT = {
  test: null,
  uncorrected_p_value: null,
  p_value: null,
  verdict: null,
  detectable_difference: null,
  worst_case: null,
  as_good: null,
};

/** Tests pairs of scores that lie in `range`, from `total` items that should each have made one. `bySigns` counts only wins and losses. */
export function pairedTest(pairs: readonly Pair[], total: number, range: Range, look = 1, bySigns = false): PairedTest {
  const differences = pairs.map(({ group, baseline, candidate }) => ({ group, value: candidate - baseline }));
  const evidence = pairs.length > 0 ? weigh(differences) : null;
  const missing = total - pairs.length;
  const isBit = (score: number): boolean => score === 0 || score === 1;
  const binary = range[1] === 1 && pairs.every(({ baseline, candidate }) => isBit(baseline) && isBit(candidate));
  return {
    pairs: pairs.length,
    missing,
    wins: differences.filter(({ value }) => value > ROUNDING).length,
    losses: differences.filter(({ value }) => value < -ROUNDING).length,
    evidence,
    result: evidence && missing / total <= MOST_MISSING ? testDifferences(evidence, binary, bySigns) : null,
    look,
  };
}

/**
 * A side that fails on the items that it would get wrong looks better for it. So a lead must also hold where the
 * leader's failed calls count as the worst score, which is how `pairsPenalising` scores the side that it is given.
 */
export function allowForErrors(
  observed: PairedTest,
  pairsPenalising: (side: "baseline" | "candidate") => Pair[],
  range: Range,
  bySigns = false,
): PairedTest {
  const { evidence, result, pairs, missing } = observed;
  if (!evidence || !result) return observed;
  const penalising = (side: "baseline" | "candidate") =>
    pairedTest(pairsPenalising(side), pairs + missing, range, 1, bySigns);
  const candidate = penalising("candidate");
  const leader = evidence.mean > 0 ? candidate : penalising("baseline");
  const stillLeads = (leader.evidence?.mean ?? 0) * evidence.mean > 0;
  const p = Math.max(result.p, stillLeads && leader.result ? leader.result.p : 1);
  const weakenedByErrors = result.p < ALPHA && p > result.p;
  return { ...observed, result: { ...result, p }, penalised: candidate.evidence, weakenedByErrors };
}

/** The verdicts on candidates that were tested against one baseline, with each test's own fields kept. */
export function decide<C extends PairedTest>(
  tests: readonly C[],
  range: Range,
  margin?: number,
): Array<[C, PairedStatistics]> {
  const width = range[1] - range[0];
  const differences: Range = [-width, width];
  const family = tests.filter(({ result }) => result !== null);
  const corrected = holm(family.map(({ result }) => result?.p ?? 1));

  function statisticsOf(entry: C): PairedStatistics {
    const { pairs, missing, wins, losses, evidence, result, look } = entry;
    const ci95 = evidence && student(evidence, differences, ALPHA);
    const described = { pairs, missing, wins, losses, difference: evidence?.mean ?? null, ci95 };
    if (!evidence || !result) return { ...described, ...NO_VERDICT };

    const p_value = Math.min(1, Math.max(corrected[family.indexOf(entry)] ?? 1, result.p * look ** 2));
    const verdict = p_value >= ALPHA ? "inconclusive" : evidence.mean > 0 ? "better" : "worse";
    const alpha = ALPHA / Math.max(family.length, look ** 2);
    // With only a few items that differ, Student's interval is too narrow to rest a promise on.
    const lowerEnds = [evidence, entry.penalised ?? evidence].flatMap((each) =>
      [student, allowingForUnseen].map((interval) => interval(each, differences, alpha)[0]),
    );
    const worst_case = Math.min(...lowerEnds);
    return {
      ...described,
      test: result.test,
      uncorrected_p_value: result.p,
      p_value,
      verdict,
      detectable_difference: verdict === "inconclusive" ? detectable(evidence, result.test, width, alpha) : null,
      worst_case,
      as_good: margin === undefined ? null : verdict === "better" || worst_case > -margin,
    };
  }
  return tests.map((entry) => [entry, statisticsOf(entry)]);
}

function testDifferences(evidence: Evidence, binary: boolean, bySigns: boolean): { test: TestName; p: number } {
  // Differences that are all alike have no t statistic, but their signs are still evidence.
  const byValues = binary ? "mcnemar" : evidence.deviation === 0 ? "sign" : "paired_t";
  const test = bySigns ? "sign" : byValues;
  const { p, lean } = test === "paired_t" ? tTest(evidence) : signTest(evidence.pieces);
  // A much repeated input can pull the mean one way while the evidence leans the other. That supports no claim.
  return { test, p: lean * evidence.mean > 0 ? p : 1 };
}

/** On scores of 0 and 1 this is the exact McNemar test. */
function signTest(differences: Float64Array): { p: number; lean: number } {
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

/** Two prompts for one task usually disagree on about this share of the items. */
const USUAL_DISAGREEMENT = 0.2;

/** `detectable` before any item is run, as a share of the score's range. */
export function detectableBeforehand(items: number, look: number): number | null {
  const evidence = { pieces: { length: items }, deviation: Math.sqrt(USUAL_DISAGREEMENT) };
  return detectable(evidence, "mcnemar", 1, ALPHA / look ** 2);
}

type Spread = Pick<Evidence, "deviation"> & { pieces: { length: number } };

/** The true difference that this much evidence would show four times in five; null where it could show none. */
function detectable({ pieces, deviation }: Spread, test: TestName, width: number, alpha: number): number | null {
  const fewestWins = Math.floor(Math.log2(2 / alpha)) + 1;
  if (pieces.length < fewestWins) return null;
  const z = normalQuantile(1 - alpha / 2, 0, 1) + normalQuantile(POWER, 0, 1);
  const bySpread = (z * deviation) / Math.sqrt(pieces.length);
  // A sign test needs a run of wins, however little spread was seen. That takes about z² differing items.
  const byWins = test === "paired_t" ? 0 : (z ** 2 * width) / pieces.length;
  return Math.min(width, Math.max(bySpread, byWins));
}
