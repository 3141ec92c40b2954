import { isFailure, type Score } from "../../core/evals/scores.ts";
import { average } from "../../core/statistics/evidence.ts";
import type { PairedStatistics } from "../../core/statistics/paired.ts";
import type { RowScores } from "../../core/suites/row-scores.ts";
import { decideOn, testItems } from "../../evals/results/paired-scores.ts";
import type { SuiteBaseline } from "./baseline-file.ts";

type Values = Array<number | null>;

/** What a target's rows are held against, or why there is nothing. `undecided` where there should have been. */
type Reference =
  | { type: "scores"; name: string; values: Array<number | null | undefined>; rowsGone: number }
  | { type: "skipped" | "undecided"; why: string };

export interface Change extends PairedStatistics {
  type: "change";
  /** "the baseline", or the first target's name in quotes. */
  against: string;
  before: number | null;
  after: number | null;
  /** The keys of the rows that passed and now fail. */
  regressions: string[];
  /** Rows that only one side has, and that are not compared. */
  rows_added: number;
  rows_gone: number;
}

export type TargetComparison = Change | Exclude<Reference, { type: "scores" }>;

export interface SuiteScores extends RowScores {
  targets: string[];
  /** Undefined without `--baseline`, and null where that file lacks this suite. */
  baseline: SuiteBaseline | null | undefined;
}

const SAVE_AGAIN = "Write it again with --save-baseline.";

function referenceOf({ rows, results, targets, baseline }: SuiteScores, index: number, { key }: Score): Reference {
  if (baseline === undefined) {
    return index === 0
      ? { type: "skipped", why: "There is nothing to compare it with. Give --baseline FILE." }
      : { type: "scores", name: `"${targets[0]}"`, values: results[0]?.[key] ?? [], rowsGone: 0 };
  }
  if (baseline === null) return { type: "undecided", why: `The baseline has no suite of this name. ${SAVE_AGAIN}` };
  const saved = new Map(Object.entries(baseline));
  // An unnamed target goes by its model, and changing that is just what a baseline is for.
  const [only] = saved.size === 1 && targets.length === 1 ? saved.values() : [];
  const scores = only ?? saved.get(targets[index] ?? "");
  if (!scores) {
    return [...saved.keys()].every((name) => targets.includes(name)) && saved.size > 0
      ? { type: "skipped", why: "The target is new since the baseline." }
      : { type: "undecided", why: `The baseline's targets are: ${[...saved.keys()].join(", ")}. ${SAVE_AGAIN}` };
  }
  if (!scores[key]) return { type: "undecided", why: `The baseline has no score "${key}". ${SAVE_AGAIN}` };
  const byRow = new Map(Object.entries(scores[key]));
  const values = rows.map((row) => byRow.get(row.key));
  const shared = values.filter((value) => value !== undefined).length;
  if (shared === 0) return { type: "undecided", why: `None of these rows is in the baseline. ${SAVE_AGAIN}` };
  return { type: "scores", name: "the baseline", values, rowsGone: byRow.size - shared };
}

function meanOf(values: Values): number | null {
  const known = values.filter((value) => value !== null);
  return known.length > 0 ? average(known) : null;
}

/** Each target against its scores in the baseline file, or without one against the first target. */
export function compareTargets(suite: SuiteScores, score: Score, margin?: number): TargetComparison[] {
  const references = suite.targets.map((_, index) => referenceOf(suite, index, score));
  const tests = references.flatMap((reference, index) => {
    if (reference.type !== "scores") return [];
    const pairs = suite.rows.flatMap((item, at) => {
      const before = reference.values[at];
      return before === undefined ? [] : { item, before, after: suite.results[index]?.[score.key]?.[at] ?? null };
    });
    const side = (name: "before" | "after") =>
      pairs.map((pair) => ({ item: pair.item, value: pair[name], failedShare: 0 }));
    const regressed = pairs.filter(
      ({ before, after }) => before !== null && !isFailure(before, score) && isFailure(after, score),
    );
    const about = {
      against: reference.name,
      before: meanOf(pairs.map(({ before }) => before)),
      after: meanOf(pairs.map(({ after }) => after)),
      regressions: regressed.map(({ item }) => item.key),
      rows_added: suite.rows.length - pairs.length,
      rows_gone: reference.rowsGone,
    };
    return { ...testItems(side("before"), side("after"), score), index, about };
  });
  const changes = new Map(
    decideOn(tests, score, margin).map(([{ index, about }, statistics]) => [index, { ...about, ...statistics }]),
  );
  return references.flatMap((reference, index): TargetComparison | [] => {
    const change = changes.get(index);
    return reference.type !== "scores" ? reference : change ? { type: "change", ...change } : [];
  });
}
