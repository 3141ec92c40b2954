import { conflict, forbidden } from "../../core/errors.ts";
import type { Eval } from "../../core/evals/evals.ts";
import type { EvalRun } from "../../core/evals/scope.ts";
import type { TestResult } from "../../core/statistics/looks.ts";
import { type Caller, seesTest } from "../../operations/caller.ts";
import type { Db } from "../../storage/store.ts";
import { cellsOf } from "../results/cells.ts";
import type { ScannedItem } from "../results/scan.ts";
import { type Tally, tally } from "../results/tally.ts";
import type { Column, View } from "../results/view.ts";

type Scope = Pick<EvalRun, "split" | "sample">;

/** Whether an agent is reaching for items that include the test split. */
export const isSealed = (caller: Caller, { split }: Pick<Scope, "split">): boolean =>
  !seesTest(caller) && split !== "train" && split !== "val";

/** For whatever shows items, or groups of them. */
export function refuseSealed(caller: Caller, scope: Pick<Scope, "split">): void {
  if (!isSealed(caller, scope)) return;
  throw forbidden(
    "The test split is sealed: an agent gets only its overall figures, from get_results and compare_run_configs. Use train or val here.",
  );
}

/** Figures for a part of test, or for test among other items, could be subtracted down to single items. */
export const isWholeTest = ({ filter }: Eval, { split, sample }: Scope): boolean =>
  split === "test" && sample === null && filter.tags.length === 0;

export function requireWholeTest(evaluation: Eval, scope: Scope): void {
  if (isWholeTest(evaluation, scope)) return;
  throw forbidden(
    'An agent may use the test split only by name and whole: pass split "test", no sample, and an eval with no tag filter.',
  );
}

/** A tally that an agent may be shown, once `result` is in the ledger. */
export interface TestTally extends Tally {
  result: TestResult;
}

/**
 * Null until one generation covers every item. Figures from a run still under way would show each item as it lands,
 * and let an agent stop when they look good.
 */
export async function tallyTest(db: Db, view: View, column: Column, pages: ScannedItem[][]): Promise<TestTally | null> {
  const pin = column.pin ?? (await newestPin(db, view, column, pages[0]?.slice(0, 1) ?? []));
  if (!pin) return null;
  const counted = await tally(db, view, { ...column, pin }, pages);
  if (counted.cells === 0 || counted.cells < counted.items.length * pin.repeats) return null;
  return { ...counted, result: { eval_config_id: view.judge.id, run_config_id: column.config.id, ...pin } };
}

async function newestPin(db: Db, view: View, column: Column, items: ScannedItem[]): Promise<Column["pin"]> {
  const generations = (await cellsOf(db, view, column, items, ["generation"])).flat().map((cell) => cell.generation);
  const generation = Math.max(...generations);
  const repeats = generations.filter((each) => each === generation).length;
  return repeats > 0 ? { generation, repeats } : null;
}

export async function requireTestTally(db: Db, view: View, column: Column, pages: ScannedItem[][]): Promise<TestTally> {
  const counted = await tallyTest(db, view, column, pages);
  if (counted) return counted;
  throw conflict(
    `"${column.config.name}" has not been run on the whole test split under this judge. Start run_eval with split "test", or wait for it to end.`,
  );
}
