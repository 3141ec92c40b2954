import type { PairedComparison } from "../../core/evals/comparisons.ts";
import { isModelJudged } from "../../core/judges/index.ts";
import { UNCHECKED } from "../../core/reviews/checks.ts";
import { type LedgerEntry, lookFor } from "../../core/statistics/looks.ts";
import { AGENT_VIEWER, type Caller, SYSTEM } from "../../operations/caller.ts";
import { includesTest, isSealed } from "../../operations/seal.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import type { Db } from "../../storage/store.ts";
import { differenceInScenario } from "../../workspace/scenario.ts";
import type { Services } from "../services.ts";
import { noteOn, type SyntheticCounts } from "./note.ts";
import { decideOn, type ScoreTest, testItems } from "./paired-scores.ts";
import { allItems } from "./scan.ts";
import { type Tally, tally } from "./tally.ts";
import { requireTestTally, type TestTally } from "./test-tally.ts";
import { subjectOf, type View } from "./view.ts";

/** A run config's figures, without its items. `testResult` is set where an agent reads it on test. */
type Side = Pick<Tally, "column" | "summary"> & Partial<Pick<TestTally, "testResult">>;
type Candidate = Side & ScoreTest & { quotesHeldOut: boolean; synthetic: SyntheticCounts };

/** The baseline, and then each candidate with its test against that. Empty where the view has no column. */
export type Sides = [] | [baseline: Side, ...candidates: Candidate[]];

/** The view's first column is the baseline. Holds the items of only two columns at a time, however many there are. */
export async function testCandidates(services: Services, db: Db, caller: Caller, view: View): Promise<Sides> {
  const [first, ...rest] = view.columns;
  if (!first) return [];
  const count = isSealed(caller, view) ? requireTestTally : tally;
  const pages = await allItems(services, db, view);
  const { items: baselineItems, ...baseline } = await count(db, view, first, pages);
  const { prompts, quotes } = services.workspace;
  const texts = await Promise.all(rest.map(({ config }) => prompts.textOf(db, config)));
  // Any agent may read a comparison on train or val, and one that an agent makes on test is a counted look.
  const quoted = await quotes.of(view.evaluation.task_id, texts, includesTest(view.split) ? SYSTEM : AGENT_VIEWER);
  const scanned = pages.flat();
  const synthetic = {
    of: scanned.length,
    written: scanned.filter((item) => item.synthetic).length,
    labelled: scanned.filter((item) => item.modelLabelled).length,
  };
  const candidates: Candidate[] = [];
  for await (const [index, column] of yieldBetween(rest.entries())) {
    const { items, ...candidate } = await count(db, view, column, pages);
    const tested = testItems(baselineItems, items, view.score);
    const cutOff = [baseline, candidate].some(({ summary }) => summary.cut_off_blocks_verdict);
    const quotesHeldOut = quoted[index]?.flagged ?? false;
    candidates.push({ ...candidate, ...tested, result: cutOff ? null : tested.result, quotesHeldOut, synthetic });
  }
  return [baseline, ...candidates];
}

/** `entries` holds the ledger's entries of the baseline and the candidates, or none where no ledger applies. */
export function standings(
  view: View,
  [baseline, ...candidates]: Sides,
  [baselineEntry, ...entries]: LedgerEntry[],
  margin: number | undefined,
) {
  const { split, score } = view;
  const about = { ...subjectOf(view), exploratory: split === "train" || split === "val", margin: margin ?? null };
  if (!baseline) return { ...about, comparisons: [] };
  const tests = candidates.map((candidate, index) => {
    const entry = entries[index];
    const counted = baselineEntry && entry ? lookFor(baselineEntry, entry) : null;
    return { ...candidate, counted, look: counted?.look ?? 1 };
  });
  const isLlmJudged = isModelJudged(view.judge.judge, view.evaluation.scores, score);
  const comparisons = decideOn(tests, score, margin).map(
    ([{ column, summary, quotesHeldOut, weakenedByErrors, counted, synthetic }, statistics]): PairedComparison => {
      const [before, after] = [baseline.column.config.prompt_tokens, column.config.prompt_tokens];
      const sides = [baseline.summary, summary];
      const otherScenario = differenceInScenario(baseline.column.config, column.config);
      return {
        ...statistics,
        ...(score.format === "win_rate" && {
          ties: statistics.pairs - statistics.wins - statistics.losses,
          position_agreement: summary.pairwise?.position_agreement,
        }),
        baseline_id: baseline.summary.run_config_id,
        candidate_id: summary.run_config_id,
        candidate_name: summary.run_config_name,
        gain_confirmed: statistics.verdict === "better" && split === "test" && !quotesHeldOut && !otherScenario,
        people: statistics.verdict === "better" && isLlmJudged ? UNCHECKED : undefined,
        note: noteOn(statistics, {
          scale: score,
          split,
          failuresOf: view.failures?.of,
          margin,
          quotesHeldOut,
          otherScenario,
          weakenedByErrors,
          look: counted,
          sides,
          synthetic,
        }),
        look: counted?.look ?? null,
        ...(synthetic.written > 0 && { synthetic_items: synthetic.written }),
        quotes_held_out: quotesHeldOut,
        prompt_token_growth: before === null || after === null ? null : after - before,
      };
    },
  );
  return { ...about, comparisons };
}
