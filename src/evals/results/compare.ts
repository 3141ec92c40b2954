import { setImmediate } from "node:timers/promises";
import { forbidden, invalid } from "../../core/errors.ts";
import type { Comparison, Leaderboard, PairedComparison } from "../../core/evals/comparisons.ts";
import type { ResultSummary } from "../../core/evals/results.ts";
import { SCORE_RANGES } from "../../core/evals/scores.ts";
import { newId } from "../../core/ids.ts";
import { type LedgerEntry, lookFor, type TestResult } from "../../core/statistics/looks.ts";
import type { Contest, Pair } from "../../core/statistics/paired.ts";
import { authorOf, type Caller } from "../../operations/caller.ts";
import type { ReadContext, StagedContext } from "../../operations/define.ts";
import type { Db } from "../../storage/store.ts";
import type { StoredRunConfig } from "../../workspace/index.ts";
import { enterResults } from "../honesty/ledger.ts";
import { noteOn } from "../honesty/note.ts";
import { isSealed, refuseSealed, requireWholeTest, type TestTally, tallyFor } from "../honesty/seal.ts";
import type { Services } from "../services.ts";
import { storeComparison } from "./comparisons.ts";
import { allItems, columnsWithResults } from "./scan.ts";
import type { Tally } from "./tally.ts";
import { type Address, resolveView, subjectOf, type View } from "./view.ts";

type Request = Omit<Address, "run_config_ids"> & { baseline_id?: string; margin?: number };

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

const statistics = () => import("../../core/statistics/paired.ts");

export async function compare(
  services: Services,
  request: Request & { candidate_ids?: string[] },
  { db, caller, commit }: StagedContext<Comparison>,
): Promise<Comparison> {
  const view = await viewToCompare(services, db, caller, request);
  const sealed = isSealed(caller, view);
  const field = await measure(services, db, caller, view);
  if (!field?.candidates.length) {
    throw invalid("A comparison needs two different run configs. Give baseline_id and candidate_ids, or job_ids.");
  }
  const entrants = [field.baseline, ...field.candidates];
  const taskId = view.evaluation.task_id;
  const { decide } = await statistics();

  return commit(async (tx) => {
    const results = entrants.flatMap(({ testResult }) => testResult ?? []);
    const entries = sealed ? await enterResults(services, tx, taskId, results, field.baseline.config.id) : [];
    return storeComparison(tx, {
      id: newId("cmp"),
      ...standings(decide, view, field, entries, request.margin),
      results: entrants.map(({ summary }) => summary),
      author: authorOf(caller),
      created_at: services.platform.clock.now(),
    });
  });
}

async function viewToCompare(
  services: Services,
  db: Db,
  caller: Caller,
  { baseline_id, candidate_ids = [], ...address }: Request & { candidate_ids?: string[] },
): Promise<View> {
  if (!address.job_ids && candidate_ids.length === 0)
    throw invalid("Say what to compare: give candidate_ids or job_ids.");
  const named = await resolveView(services, db, caller, { ...address, run_config_ids: candidate_ids });
  const task = await services.workspace.tasks.get(db, named.evaluation.task_id);
  const firstJob = address.job_ids && candidate_ids.length === 0 && named.columns.length > 1 ? named.columns[0] : null;
  const baselineId = baseline_id ?? firstJob?.config.id ?? task.default_run_config_id;
  if (baselineId === null) throw invalid(`The task "${task.name}" has no default run config, so give baseline_id.`);
  const view = await resolveView(services, db, caller, { ...address, run_config_ids: [baselineId, ...candidate_ids] });

  if (isSealed(caller, view)) {
    requireWholeTest(view.evaluation, view);
    // Otherwise an eval with twenty scores would be twenty tries for the price of one look.
    if (view.score !== view.evaluation.scores[0]) {
      throw forbidden("On test an agent compares only the eval's first score. Leave out score.");
    }
  }
  return view;
}

export async function leaderboard(
  services: Services,
  { baseline_id, margin, ...address }: Request,
  { db, caller }: ReadContext,
): Promise<Leaderboard> {
  const all = await resolveView(services, db, caller, address);
  refuseSealed(caller, all);
  const ran = await columnsWithResults(services, db, all);
  const task = await services.workspace.tasks.get(db, all.evaluation.task_id);
  const [chosen] = baseline_id
    ? (await resolveView(services, db, caller, { ...address, run_config_ids: [baseline_id] })).columns
    : ran.filter(({ config }) => config.id === task.default_run_config_id);
  const others = ran.filter(({ config }) => config.id !== chosen?.config.id);
  const view = { ...all, columns: chosen ? [chosen, ...others] : others };

  const field = await measure(services, db, caller, view);
  const entrants = field ? [field.baseline, ...field.candidates] : [];
  const results = entrants.map(({ summary, config: { model, prompt_tokens, parent_id, number, created_at } }) => ({
    ...summary,
    ...{ model, prompt_tokens, parent_id, number, created_at },
  }));
  return {
    ...standings((await statistics()).decide, view, field, [], margin),
    baseline_id: field?.baseline.config.id ?? null,
    results: results.sort((a, b) => (b.mean ?? -Number.MAX_VALUE) - (a.mean ?? -Number.MAX_VALUE)),
  };
}

/** Holds the items of only two columns at a time, however many there are. */
async function measure(services: Services, db: Db, caller: Caller, view: View): Promise<Field | null> {
  const [first, ...rest] = view.columns;
  if (!first) return null;
  const { contest } = await statistics();
  const pages = await allItems(services, db, view);
  const base = await tallyFor(caller, db, view, first, pages);
  const field: Field = { baseline: entrantOf(base), candidates: [] };
  const flags = await quoting(
    services,
    db,
    caller,
    rest.map(({ config }) => config),
  );
  for (const column of rest) {
    const counted = await tallyFor(caller, db, view, column, pages);
    const pairs = pairsOf(base, counted);
    await setImmediate();
    field.candidates.push({
      ...entrantOf(counted),
      ...contest(pairs, counted.items.length, SCORE_RANGES[view.score.type]),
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
    if (baseline !== null && candidate !== null) pairs.push({ group: item.input_hash, baseline, candidate });
  }
  return pairs;
}

/** The ids of those of the run configs' prompts that quote held-out items. */
async function quoting(
  { workspace }: Services,
  db: Db,
  caller: Caller,
  configs: StoredRunConfig[],
): Promise<Set<string | null>> {
  const ids = new Set(configs.flatMap(({ prompt_id }) => prompt_id ?? []));
  const prompts = await Promise.all([...ids].map((id) => workspace.prompts.get(db, id)));
  const quotes = prompts[0] ? await workspace.quotes.of(prompts[0].task_id, prompts, caller) : [];
  return new Set(prompts.filter((_, index) => quotes[index]?.flagged).map(({ id }) => id));
}

/** `entries` holds the ledger's entries of the baseline and the candidates, or none where no ledger applies. */
function standings(
  decide: Awaited<ReturnType<typeof statistics>>["decide"],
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
    ([{ config, quotesHeldOut, counted }, outcome]): PairedComparison => ({
      ...outcome,
      baseline_id: baseline.id,
      candidate_id: config.id,
      candidate_name: config.name,
      gain_confirmed: outcome.verdict === "better" && split === "test" && !quotesHeldOut,
      note: noteOn(outcome, { split, margin, quotesHeldOut, look: counted }),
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
