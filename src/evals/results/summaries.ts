import { invalid } from "../../core/errors.ts";
import type { ResultSummary, Results } from "../../core/evals/results.ts";
import type { EvalRun } from "../../core/evals/scope.ts";
import { findEntry, type TestResult } from "../../core/statistics/looks.ts";
import type { Caller } from "../../operations/caller.ts";
import type { StagedContext } from "../../operations/define.ts";
import type { Db } from "../../storage/store.ts";
import { enterResults, readLedger } from "../honesty/ledger.ts";
import { isSealed, isWholeTest, refuseSealed, requireWholeTest, tallyFor, tallyTest } from "../honesty/seal.ts";
import type { Services } from "../services.ts";
import { allItems } from "./scan.ts";
import { breakDown, tally } from "./tally.ts";
import { type Address, resolveView, subjectOf, viewOf } from "./view.ts";

/** An agent that reads a result on test has looked at it, whoever ran it. */
export async function getResults(
  services: Services,
  { by, ...address }: Address & { by?: "tag" | "label" },
  { db, caller, commit }: StagedContext<Results>,
): Promise<Results> {
  const view = await resolveView(services, db, caller, address);
  const sealed = isSealed(caller, view);
  if (by) refuseSealed(caller, view);
  if (sealed) requireWholeTest(view.evaluation, view);
  if (sealed && !address.job_ids && !address.run_config_ids) {
    throw invalid("Each result that an agent reads on test counts as a look. Name the ones wanted in run_config_ids.");
  }

  const pages = await allItems(services, db, view);
  const answer: Results = { ...subjectOf(view), results: [] };
  const looked: TestResult[] = [];
  for (const column of view.columns) {
    const counted = await tallyFor(caller, db, view, column, pages);
    if (counted.result) looked.push(counted.result);
    answer.results.push({ ...counted.summary, ...(by && (await breakDown(counted, view.score, by))) });
  }
  if (!sealed) return answer;
  return commit(async (tx) => {
    await enterResults(services, tx, view.evaluation.task_id, looked);
    return answer;
  });
}

/** The figures of what one job ran. On sealed items an agent gets them only once they are whole and in the ledger. */
export async function summariseRun(
  services: Services,
  db: Db,
  caller: Caller,
  run: EvalRun,
): Promise<ResultSummary | null> {
  const view = await viewOf(services, db, {}, [run]);
  const [column] = view.columns;
  const sealed = isSealed(caller, view);
  if (!column || (sealed && !isWholeTest(view.evaluation, view))) return null;
  const pages = await allItems(services, db, view);
  if (!sealed) return (await tally(db, view, column, pages)).summary;
  const counted = await tallyTest(db, view, column, pages);
  const ledger = await readLedger(services, db, view.evaluation.task_id);
  return counted && findEntry(ledger, counted.result) ? counted.summary : null;
}
