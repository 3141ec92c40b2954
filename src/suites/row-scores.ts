import type { RowScores } from "../core/suites/row-scores.ts";
import { cellsOf, itemScore } from "../evals/results/cells.ts";
import { allItems, itemPages } from "../evals/results/scan.ts";
import { type ResultsQuery, resolveView, type View } from "../evals/results/view.ts";
import type { ReadContext } from "../operations/define.ts";
import { yieldBetween } from "../platform/yield-between.ts";
import type { Db } from "../storage/store.ts";
import type { Transfer } from "../transfer/index.ts";
import { createRowKeys } from "./row-keys.ts";
import { itemsWithRows } from "./sync-items.ts";

export async function rowScores(services: Transfer, query: ResultsQuery, context: ReadContext): Promise<RowScores> {
  const { db, caller } = context;
  const view = await resolveView(services.evals.services, db, caller, query);
  const { scores } = view.evaluation;
  const pages = await allItems(services.evals.services, db, view);
  const keys = await keysOf(services, db, view);

  const results: RowScores["results"] = [];
  for (const column of view.columns) {
    const lists = scores.map((score) => ({ score, values: [] as (number | null)[] }));
    for await (const page of yieldBetween(pages)) {
      for (const cells of await cellsOf(db, view, column, page, ["scores"])) {
        for (const { score, values } of lists) values.push(itemScore(cells, score));
      }
    }
    results.push(Object.fromEntries(lists.map(({ score, values }) => [score.key, values])));
  }
  const rows = pages.flat().map(({ id, cluster }) => ({ key: keys.get(id) ?? id, item_id: id, cluster }));
  return { scores, rows, results };
}

/** By item. Those of a task that follows no suite are named as its rows would be. */
async function keysOf(services: Transfer, db: Db, view: View): Promise<Map<string, string>> {
  const keys = new Map<string, string>();
  for await (const page of itemsWithRows(services, db, view.evaluation.task_id)) {
    for (const { id, key } of page) if (key !== null) keys.set(id, key);
  }
  if (keys.size > 0) return keys;
  const names = createRowKeys();
  const pages = () => itemPages(services.evals.services, db, { ...view, sample: null });
  for await (const page of pages()) for (const item of page) names.count(item);
  for await (const page of pages()) for (const item of page) keys.set(item.id, names.keyOf(item));
  return keys;
}
