import { chunksOf } from "../core/chunks.ts";
import { invalid } from "../core/errors.ts";
import { formatAmount } from "../core/evals/figures.ts";
import { bestValue, directionOf, isBounded, merit, type Score, worstValue } from "../core/evals/scores.ts";
import { sum } from "../core/statistics/evidence.ts";
import { callsBehind } from "../core/workspace/outputs.ts";
import { inputGist } from "../core/workspace/template.ts";
import type { Services } from "../evals/services.ts";
import type { Slice } from "../jobs/index.ts";
import { noteCosts } from "./budget.ts";
import type { OptimisationParams } from "./params.ts";
import type { OptimisationRecord } from "./record.ts";
import { longestTokens, reflector } from "./reflector.ts";
import { noteCached, type Result, type Runner } from "./runner.ts";
import type { Environment, Settings, Trial, Variant } from "./search/search.ts";
import { indexInputs } from "./search/similar.ts";
import { closeRunnable } from "./subjects/index.ts";
import type { Runnable, SearchCase, Subject } from "./subjects/subject.ts";

/** The baseline, the leader, the tip, its parent and a new candidate. Each may hold tool servers open. */
const KEPT_OPEN = 5;
/** More than one bad candidate could cause. The executor's own count starts again with every small batch. */
const MOST_ERRORS_IN_A_ROW = 30;
/** Enough for the batch of failures to shrink to one, in case it was too long for the model. */
const MOST_FAILED_REWRITES = 5;
const INDEXED_CHARACTERS = 1500;
/** Four stars of five can still be improved, and a judge that is one star off disagrees. */
const PASS_AT = 0.8;

/** How much of a score's own scale one unit of `merit` is. */
export const spanOf = (score: Score): number => (isBounded(score) ? Math.abs(bestValue(score) - worstValue(score)) : 1);

export function settingsOf(params: OptimisationParams, { scores, callsPerItem }: Subject): Settings {
  const [main, ...guarded] = scores;
  return {
    ...params,
    callsPerItem,
    seeds: params.seeds.map((seed) => ({ ...seed, model: null })),
    margin: (params.margin ?? 0) / spanOf(main),
    guards: guarded.map((score, index) => ({
      name: score.name,
      margin: (params.guards[index]?.margin ?? 0) / spanOf(score),
    })),
    passAt: main.pass_at === undefined ? (isBounded(main) ? PASS_AT : null) : merit(main, main.pass_at),
  };
}

const callsFor = ({ output }: Result): number => (output ? callsBehind(output.value) : 1);

interface EnvironmentParts {
  params: OptimisationParams;
  record: OptimisationRecord;
  subject: Subject;
  slice: Slice;
  runner: Runner;
  affordableCalls(): number;
}

/** Connects the search to the executor. Close it after use. */
export async function createEnvironment(
  { platform, models }: Services,
  { params, record, subject, slice, runner, affordableCalls }: EnvironmentParts,
): Promise<Environment & { close(): Promise<void> }> {
  const { db } = platform.store;
  const { cases, progress, state } = record;
  const [score] = subject.scores;
  const rewriter = await reflector(models, params, longestTokens(subject.baseline.texts));
  const open = new Map<string, Runnable>();
  let errorsInARow = 0;
  let failedRewrites = 0;
  let index: ReturnType<typeof indexInputs> | undefined;
  let carrier: SearchCase | undefined;

  async function runnableOf({ texts, model }: Variant): Promise<Runnable> {
    const key = JSON.stringify([texts, model]);
    const runnable = open.get(key) ?? (await subject.prepare(db, { texts, model }));
    open.delete(key);
    open.set(key, runnable);
    for (const [oldKey, old] of [...open].slice(0, -KEPT_OPEN)) {
      open.delete(oldKey);
      await closeRunnable(old);
    }
    return runnable;
  }

  async function evaluate(runnable: Runnable, wanted: SearchCase[], counted = subject.counted): Promise<Result[]> {
    const done: Result[] = [];
    await runner({
      ...runnable,
      counted,
      cases: (async function* () {
        yield wanted;
      })(),
      onResults(results) {
        done.push(...results);
        const success = Math.max(progress.calls.search, state.calls);
        return { success, write: (tx) => noteCached(tx, params.task_id, results) };
      },
    });
    for (const { error } of done) {
      errorsInARow = error ? errorsInARow + 1 : 0;
      if (error) Object.assign(progress, { errors: progress.errors + 1, lastError: error.message });
    }
    if (errorsInARow >= MOST_ERRORS_IN_A_ROW) pause(`${errorsInARow} calls in a row have failed.`);
    return done;
  }

  function pause(problem: string): void {
    const message = `${problem} Resume once the cause is gone.`;
    slice.pause({ reason: "provider", message, cause: progress.lastError ?? undefined });
    slice.stopping.throwIfAborted();
  }

  async function run(variant: Variant, ids: string[]): Promise<Trial[]> {
    const found = await subject.find(db, ids);
    carrier ??= found[0];
    const paidBefore = progress.calls.search;
    const results = await evaluate(await runnableOf(variant), found);
    // Such as a second try at a verdict, or the baseline's output for a pairwise judge.
    let extra = Math.max(0, progress.calls.search - paidBefore - sum(results.map(callsFor)));
    if (state.calls === 0 && results.every((result) => subject.scoresOf(result) === null)) {
      throw invalid(`The baseline could not be scored on any of its first items. ${progress.lastError ?? ""}`);
    }
    noteCosts(progress, results);
    const byId = new Map(results.map((result) => [result.testCase.id, result]));
    return ids.map((item_id) => {
      const result = byId.get(item_id);
      // An item that has been deleted or moved still counts, so that a search for failures comes to an end.
      if (!result) return { item_id, scores: null, feedback: "", example: null, calls: 1 };
      const calls = callsFor(result) + Number(extra-- > 0);
      return { item_id, calls, scores: subject.scoresOf(result), ...subject.describe(result) };
    });
  }

  /** Made on first use, since it reads all of train. */
  async function indexTrain() {
    const inputs = new Map<string, string>();
    for (const ids of chunksOf(cases.train)) {
      const found = new Map((await subject.find(db, ids)).map(({ id, item }) => [id, item]));
      for (const id of ids) {
        const item = found.get(id);
        if (item) inputs.set(id, inputGist(item.input).slice(0, INDEXED_CHARACTERS));
      }
    }
    return indexInputs(inputs);
  }

  async function reflect(input: string, attempt: number): ReturnType<Environment["reflect"]> {
    // The executor runs items, so an open one carries the request.
    carrier ??= (await subject.find(db, cases.val.slice(0, 100)))[0];
    if (!rewriter || !carrier) throw invalid("The val items of this optimisation are gone. Start another.");
    const request = { ...carrier, item: { ...carrier.item, input }, repeat: attempt };
    const [{ output, error } = {}] = await evaluate({ target: rewriter, judges: [] }, [request], "target");
    failedRewrites = error ? failedRewrites + 1 : 0;
    if (failedRewrites >= MOST_FAILED_REWRITES)
      pause(`The reflection model has failed ${failedRewrites} times in a row.`);
    const failure = error && `The reflection model failed: ${error.message}`;
    return { text: output?.value.text ?? "", problem: failure ?? output?.value.flaw?.message ?? null };
  }

  return {
    ...cases,
    run,
    reflect,
    async similarTo(id, most) {
      index ??= await indexTrain();
      return index(id, most);
    },
    affordableCalls,
    present: (value) => (isBounded(score) ? worstValue(score) : 0) + value * spanOf(score) * directionOf(score),
    describeGap: (difference) => formatAmount(score, difference * spanOf(score)),
    async close() {
      await Promise.all([...open.values()].map(closeRunnable));
    },
  };
}
