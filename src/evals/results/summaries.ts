import { invalid } from "../../core/errors.ts";
import type { ResultSummary, Results } from "../../core/evals/results.ts";
import type { EvalRun } from "../../core/evals/scope.ts";
import { findEntry, type TestResult } from "../../core/statistics/looks.ts";
import type { Caller } from "../../operations/caller.ts";
import type { StagedContext } from "../../operations/define.ts";
import { isSealed, isWholeTest, refuseSealed, requireWholeTest } from "../../operations/seal.ts";
import type { Db } from "../../storage/store.ts";
import { enterResults, readLedger } from "../honesty/ledger.ts";
import { withReviews } from "../reviews/annotate.ts";
import type { Services } from "../services.ts";
import { createMemo } from "./memo.ts";
import { allItems, partition } from "./scan.ts";
import { breakDown, tally } from "./tally.ts";
import { requireTestTally, tallyTest } from "./test-tally.ts";
import { type ResultsQuery, resolveView, subjectOf, type View, viewOf } from "./view.ts";

/** An agent that reads a result on test has looked at it, whoever ran it. */
export async function getResults(
  services: Services,
  { by, ...query }: ResultsQuery & { by?: "tag" | "label" },
  { db, caller, commit }: StagedContext<Results>,
): Promise<Results> {
  const view = await resolveView(services, db, caller, query);
  if (!isSealed(caller, view))
    return withReviews(db, caller, { ...subjectOf(view), results: await openResults(services, db, view, by) });
  if (by) refuseSealed(caller, view);
  requireWholeTest(view.evaluation, view);
  if (!query.job_ids && !query.run_config_ids) {
    throw invalid("Each result that an agent reads on test counts as a look. Name the ones wanted in run_config_ids.");
  }

  const pages = await allItems(services, db, view);
  const answer: Results = { ...subjectOf(view), results: [] };
  const looked: TestResult[] = [];
  for (const column of view.columns) {
    const { summary, testResult } = await requireTestTally(db, view, column, pages);
    answer.results.push(summary);
    looked.push(testResult);
  }
  return commit(async (tx) => {
    await enterResults(services, tx, view.evaluation.task_id, looked);
    return withReviews(tx, caller, answer);
  });
}

const remembered = createMemo<Results["results"]>();

const openResults = (services: Services, db: Db, view: View, by?: "tag" | "label"): Promise<Results["results"]> =>
  remembered(services, db, view, by, async () => {
    const pages = await allItems(services, db, view);
    const members = by && (await partition(services, db, view, by));
    const results: Results["results"] = [];
    for (const column of view.columns) {
      const counted = await tally(db, view, column, pages);
      results.push({ ...counted.summary, ...(members && (await breakDown(counted, view.score, members))) });
    }
    return results;
  });

/** The figures of what one job ran. On sealed items an agent gets them only once they are whole and in the ledger. */
export async function summariseRun(
  services: Services,
  db: Db,
  caller: Caller,
  run: EvalRun,
): Promise<ResultSummary | null> {
  const view = await viewOf(services, db, {}, [run]);
  if (!isSealed(caller, view)) return (await openResults(services, db, view))[0] ?? null;
  const [column] = view.columns;
  if (!column || !isWholeTest(view.evaluation, view)) return null;
  const counted = await tallyTest(db, view, column, await allItems(services, db, view));
  const ledger = await readLedger(services, db, view.evaluation.task_id);
  return counted && findEntry(ledger, counted.testResult) ? counted.summary : null;
}
