import { forbidden, invalid } from "../../core/errors.ts";
import { type Comparison, defaultBaseline, type Leaderboard } from "../../core/evals/comparisons.ts";
import { bestFirst, limitsOf } from "../../core/evals/scores.ts";
import { newId } from "../../core/ids.ts";
import { pairwiseIn } from "../../core/judges/index.ts";
import { authorOf, type Caller } from "../../operations/caller.ts";
import type { ReadContext, StagedContext } from "../../operations/define.ts";
import { isSealed, requireWholeTest } from "../../operations/seal.ts";
import type { Db, Tx } from "../../storage/store.ts";
import { storeComparison } from "../honesty/comparisons.ts";
import { enterResults } from "../honesty/ledger.ts";
import { refuseWiderMargin } from "../honesty/margin.ts";
import { withReviews } from "../reviews/annotate.ts";
import type { Services } from "../services.ts";
import { createMemo } from "./memo.ts";
import { columnsWithResults } from "./scan.ts";
import { type ResultsQuery, resolveOpenView, resolveView, type View } from "./view.ts";

type Request = Omit<ResultsQuery, "run_config_ids"> & { baseline_id?: string; margin?: number };

/** It brings in the distributions, which a server should not wait for at its start. */
const loadCandidates = () => import("./candidates.ts");

export async function compare(
  services: Services,
  request: Request & { candidate_ids?: string[] },
  { db, caller, commit }: StagedContext<Comparison>,
): Promise<Comparison> {
  const view = await viewToCompare(services, db, caller, request);
  checkMargin(view, request.margin);
  if (view.columns.length < 2) {
    throw invalid("A comparison needs two different run configs. Give baseline_id and candidate_ids, or job_ids.");
  }
  const enter = await prepareComparison(services, db, caller, view, request.margin);
  return commit(async (tx) => {
    const { comparison, entries } = await enter(tx);
    const firstSeen = Math.min(...entries.slice(1).map((entry) => entry.created_at));
    if (entries.length > 0) await refuseWiderMargin(tx, comparison, firstSeen);
    return withReviews(tx, caller, await storeComparison(tx, comparison));
  });
}

/** Tests a view's columns against its first. The write that it returns counts any look, and leaves the storing undone. */
export async function prepareComparison(services: Services, db: Db, caller: Caller, view: View, margin?: number) {
  const { testCandidates, standings } = await loadCandidates();
  const sides = await testCandidates(services, db, caller, view);
  const looked = sides.flatMap(({ testResult }) => testResult ?? []);

  return async (tx: Tx) => {
    const entries = await enterResults(services, tx, view.evaluation.task_id, looked, looked[0]?.run_config_id);
    const comparison: Comparison = {
      id: newId("cmp"),
      ...standings(view, sides, entries, margin),
      results: sides.map(({ summary }) => summary),
      author: authorOf(caller),
      created_at: services.platform.clock.now(),
    };
    return { comparison, entries };
  };
}

/** Notes speak of points, so 3 is easily given for 0.03, and anything at all would then be as good. */
export function checkMargin({ score }: Pick<View, "score">, margin: number | undefined): void {
  const [lowest, highest] = limitsOf(score);
  if (margin === undefined || margin < highest - lowest) return;
  throw invalid(
    `"${score.name}" runs from ${lowest} to ${highest}, so every result is within a margin of ${margin}. Give a smaller one on that scale, such as ${0.03 * (highest - lowest)} for 3% of it.`,
  );
}

async function viewToCompare(
  services: Services,
  db: Db,
  caller: Caller,
  { baseline_id, candidate_ids = [], ...query }: Request & { candidate_ids?: string[] },
): Promise<View> {
  if (!query.job_ids && candidate_ids.length === 0)
    throw invalid("Say what to compare: give candidate_ids or job_ids.");
  const named = await resolveView(services, db, caller, { ...query, run_config_ids: candidate_ids });
  const task = await services.workspace.tasks.get(db, named.evaluation.task_id);
  const firstJob = query.job_ids && candidate_ids.length === 0 && named.columns.length > 1 ? named.columns[0] : null;
  const baselineId =
    baseline_id ?? firstJob?.config.id ?? pairwiseIn(named.judge.judge)?.baseline_id ?? task.default_run_config_id;
  if (baselineId === null) throw invalid(`The task "${task.name}" has no default run config, so give baseline_id.`);
  const view = await resolveView(services, db, caller, { ...query, run_config_ids: [baselineId, ...candidate_ids] });

  if (isSealed(caller, view)) {
    requireWholeTest(view.evaluation, view);
    // Otherwise an eval with twenty scores would be twenty tries for the price of one look.
    if (view.score !== view.evaluation.scores[0]) {
      throw forbidden("On test an agent compares only the eval's first score. Leave out score.");
    }
  }
  return view;
}

const remembered = createMemo<Leaderboard>();

export async function leaderboard(
  services: Services,
  { baseline_id, margin, ...query }: Request,
  { db, caller }: ReadContext,
): Promise<Leaderboard> {
  const all = await resolveOpenView(services, db, caller, query);
  checkMargin(all, margin);
  const task = await services.workspace.tasks.get(db, all.evaluation.task_id);
  const default_run_config_id = pairwiseIn(all.judge.judge)?.baseline_id ?? task.default_run_config_id;
  const named = baseline_id && (await resolveView(services, db, caller, { ...query, run_config_ids: [baseline_id] }));

  const board = await remembered(services, db, all, [baseline_id, default_run_config_id, margin], async () => {
    const ran = await columnsWithResults(services, db, all);
    const first = named ? named.columns[0] : defaultBaseline(ran, ({ config }) => config.id === default_run_config_id);
    const others = ran.filter(({ config }) => config.id !== first?.config.id);
    const view = { ...all, columns: first ? [first, ...others] : [] };
    const { testCandidates, standings } = await loadCandidates();
    const sides = await testCandidates(services, db, caller, view);
    const results = sides.map(({ summary, column }) => ({ ...column.config, ...summary }));
    return {
      ...standings(view, sides, [], margin),
      baseline_id: first?.config.id ?? null,
      results: results.sort((a, b) => bestFirst(view.score, a.mean, b.mean)),
    };
  });
  return withReviews(db, caller, board);
}
