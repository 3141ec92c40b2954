import { conflict } from "../../core/errors.ts";
import type { TestResult } from "../../core/statistics/looks.ts";
import type { Db } from "../../storage/store.ts";
import { cellsOf } from "./cells.ts";
import type { ScannedItem } from "./scan.ts";
import { type Tally, tally } from "./tally.ts";
import type { Column, View } from "./view.ts";

/** A tally that an agent may be shown, once `testResult` is in the ledger. */
export interface TestTally extends Tally {
  testResult: TestResult;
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
  // It tells what the right answers on test are like.
  counted.summary.form_failures = undefined;
  return { ...counted, testResult: { eval_config_id: view.judge.id, run_config_id: column.config.id, ...pin } };
}

async function newestPin(db: Db, view: View, column: Column, items: ScannedItem[]): Promise<Column["pin"]> {
  const [cells = []] = await cellsOf(db, view, column, items, []);
  return cells[0] ? { generation: cells[0].generation, repeats: cells.length } : null;
}

export async function requireTestTally(db: Db, view: View, column: Column, pages: ScannedItem[][]): Promise<TestTally> {
  const counted = await tallyTest(db, view, column, pages);
  if (counted) return counted;
  throw conflict(
    `"${column.config.name}" has not been run on the whole test split under this judge. Start run_eval with split "test", or wait for it to end.`,
  );
}
