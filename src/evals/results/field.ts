import { setImmediate } from "node:timers/promises";
import type { PairedComparison } from "../../core/evals/comparisons.ts";
import type { ResultSummary } from "../../core/evals/results.ts";
import { SCORE_RANGES } from "../../core/evals/scores.ts";
import { type LedgerEntry, lookFor, type TestResult } from "../../core/statistics/looks.ts";
import { type Contest, contest, decide, type Pair } from "../../core/statistics/paired.ts";
import type { Caller } from "../../operations/caller.ts";
import type { Db } from "../../storage/store.ts";
import type { StoredRunConfig } from "../../workspace/index.ts";
import { noteOn } from "../honesty/note.ts";
import { isSealed, requireTestTally, type TestTally } from "../honesty/seal.ts";
import type { Services } from "../services.ts";
import { allItems } from "./scan.ts";
import { type Tally, tally } from "./tally.ts";
import { type Column, subjectOf, type View } from "./view.ts";

interface Entrant {
  config: StoredRunConfig;
  summary: ResultSummary;
  /** Set where an agent reads it on test. */
  testResult: TestResult | undefined;
}

/** A view's first column is the baseline, and the others are its candidates. */
interface Field {
  baseline: Entrant;
  candidates: Array<Entrant & Contest & { quotesHeldOut: boolean }>;
}

/** Holds the items of only two columns at a time, however many there are. */
export async function measure(services: Services, db: Db, caller: Caller, view: View): Promise<Field | null> {
  const [first, ...rest] = view.columns;
  if (!first) return null;
  const count = isSealed(caller, view) ? requireTestTally : tally;
  const pages = await allItems(services, db, view);
  const base = await count(db, view, first, pages);
  const field: Field = { baseline: entrantOf(base), candidates: [] };
  const flags = await quoting(services, db, caller, rest);
  for (const column of rest) {
    const counted = await count(db, view, column, pages);
    const pairs = pairsOf(base, counted);
    await setImmediate();
    const tested = contest(pairs, counted.items.length, SCORE_RANGES[view.score.type]);
    const blocked = [base, counted].some(({ summary }) => summary.cut_off_blocks_verdict);
    field.candidates.push({
      ...entrantOf(counted),
      ...tested,
      result: blocked ? null : tested.result,
      quotesHeldOut: flags.has(column.config.prompt_id),
    });
  }
  return field;
}

const entrantOf = ({ column, summary, result }: Tally & Partial<TestTally>): Entrant => ({
  config: column.config,
  summary,
  testResult: result,
});

function pairsOf(base: Tally, other: Tally): Pair[] {
  const pairs: Pair[] = [];
  for (const [index, { item, value: baseline }] of base.items.entries()) {
    const candidate = other.items[index]?.value ?? null;
    if (baseline !== null && candidate !== null) pairs.push({ group: item.group, baseline, candidate });
  }
  return pairs;
}

/** The ids of those of the run configs' prompts that quote held-out items. */
async function quoting(
  { workspace }: Services,
  db: Db,
  caller: Caller,
  columns: Column[],
): Promise<Set<string | null>> {
  const ids = new Set(columns.flatMap(({ config }) => config.prompt_id ?? []));
  const prompts = await Promise.all([...ids].map((id) => workspace.prompts.get(db, id)));
  const quotes = prompts[0] ? await workspace.quotes.of(prompts[0].task_id, prompts, caller) : [];
  return new Set(prompts.filter((_, index) => quotes[index]?.flagged).map(({ id }) => id));
}

/** `entries` holds the ledger's entries of the baseline and the candidates, or none where no ledger applies. */
export function standings(
  view: View,
  field: Field | null,
  [baselineEntry, ...entries]: LedgerEntry[],
  margin: number | undefined,
) {
  const { split } = view;
  const about = { ...subjectOf(view), exploratory: split === "train" || split === "val", margin: margin ?? null };
  if (!field) return { ...about, comparisons: [] };
  const baseline = field.baseline.config;
  const contests = field.candidates.map((candidate, index) => {
    const entry = entries[index];
    const counted = baselineEntry && entry ? lookFor(baselineEntry, entry) : null;
    return { ...candidate, counted, look: counted?.look ?? 1 };
  });
  const comparisons = decide(contests, SCORE_RANGES[view.score.type], margin).map(
    ([{ config, summary, quotesHeldOut, counted }, outcome]): PairedComparison => ({
      ...outcome,
      baseline_id: baseline.id,
      candidate_id: config.id,
      candidate_name: config.name,
      gain_confirmed: outcome.verdict === "better" && split === "test" && !quotesHeldOut,
      note: noteOn(outcome, {
        scoreType: view.score.type,
        split,
        margin,
        quotesHeldOut,
        look: counted,
        sides: [field.baseline.summary, summary],
      }),
      look: counted?.look ?? null,
      quotes_held_out: quotesHeldOut,
      prompt_token_growth:
        config.prompt_tokens === null || baseline.prompt_tokens === null
          ? null
          : config.prompt_tokens - baseline.prompt_tokens,
    }),
  );
  return { ...about, comparisons };
}
