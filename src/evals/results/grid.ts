import { setImmediate } from "node:timers/promises";
import { chunksOf } from "../../core/chunks.ts";
import type { GridFilters } from "../../core/evals/grid-filters.ts";
import type { Grid, GridCell, GridRow } from "../../core/evals/items.ts";
import { MOST_COLUMNS } from "../../core/evals/results.ts";
import { isFailure, rangeOf, type Score, worstFirst } from "../../core/evals/scores.ts";
import { clip } from "../../core/format.ts";
import { numberIn } from "../../core/paging.ts";
import { inputGist, inputText } from "../../core/workspace/template.ts";
import { SYSTEM } from "../../operations/caller.ts";
import type { ReadContext } from "../../operations/define.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import { fromJson } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";
import type { StoredItem } from "../../workspace/index.ts";
import { leavesOf } from "../../workspace/items/search.ts";
import type { Services } from "../services.ts";
import { createLabelReader, type LabelReader } from "./answered-labels.ts";
import { type Cell, cellsOf, cutOffIn, itemScore, reasonIn, scoreIn, wholeText } from "./cells.ts";
import { asLabel, barePages, itemPages } from "./scan.ts";
import { type Column, type ResultsQuery, resolveOpenView, type View } from "./view.ts";

const EXCERPT = 300;
const PAGE_BYTES = 500_000;
const CELLS_PER_STEP = 1000;
const ITEMS_PER_READ = 50;
/** Weighted scores never agree exactly, so "differs" asks for this share of the score's range. */
const NOTABLE = 0.05;

export const SHOWN = ["scores", "cut_off", "preview", "reason", "error", "output_key", "output_generation"] as const;
export type ShownCell = Pick<Cell, (typeof SHOWN)[number] | "repeat">;

type Only = NonNullable<GridFilters["only"]>;
type Scored = Array<Pick<Cell, "scores" | "error">>;

export interface GridQuery extends ResultsQuery, GridFilters {
  cursor?: string;
  limit: number;
}

export const shownCells = (db: Db, view: View, column: Column, items: StoredItem[]): Promise<ShownCell[][]> =>
  cellsOf(db, view, column, items, SHOWN);

export const excerptOf = ({ id, input, expected }: StoredItem): Pick<GridRow, "item_id" | "input" | "expected"> => ({
  item_id: id,
  input: clip(inputGist(input), EXCERPT),
  expected: expected && clip(expected, EXCERPT),
});

/** The repeat that has most to teach: the worst score, or else an error. */
export function worstOf<C extends Pick<Cell, "scores">>(cells: C[], score: Score): C | undefined {
  return cells.toSorted((a, b) => worstFirst(score, scoreIn(a, score), scoreIn(b, score)))[0];
}

export function gridCell(cells: ShownCell[], score: Score): GridCell | null {
  const worst = worstOf(cells, score);
  if (!worst) return null;
  const value = itemScore(cells, score);
  const reason = reasonIn(worst, score);
  const error = cells.find((cell) => cell.error !== null)?.error ?? null;
  return {
    score: value,
    failed: isFailure(value, score),
    repeats: cells.length,
    cut_off: cutOffIn(cells),
    output: worst.preview && clip(fromJson(worst.preview), EXCERPT),
    reason: reason && clip(reason, EXCERPT),
    error: error && clip(fromJson(error).message, EXCERPT),
  };
}

export async function grid(services: Services, query: GridQuery, { db, caller, signal }: ReadContext): Promise<Grid> {
  const whole = await resolveOpenView(services, db, caller, query);
  const view = { ...whole, columns: whole.columns.slice(-MOST_COLUMNS) };
  const page: Grid = { run_configs: view.columns.map(({ config }) => config), items: [], next_cursor: null };
  let bytes = 0;
  let last = 0;
  for await (const { row, position } of matchingRows(services, db, view, query, signal)) {
    bytes += Buffer.byteLength(JSON.stringify(row));
    const full = page.items.length === query.limit || (bytes > PAGE_BYTES && page.items.length > 0);
    if (full) return { ...page, next_cursor: String(last) };
    page.items.push(row);
    last = position;
  }
  return page;
}

/** The positions of all the items that the grid would show under these filters. */
export async function matchingPositions(
  services: Services,
  view: View,
  query: ResultsQuery & GridFilters,
  { db, signal }: ReadContext,
): Promise<Set<number>> {
  const positions = new Set<number>();
  for await (const { position } of matchingRows(services, db, view, { ...query, limit: CELLS_PER_STEP }, signal))
    positions.add(position);
  return positions;
}

async function* matchingRows(
  services: Services,
  db: Db,
  view: View,
  { only, tag, label, answered, search, cursor, limit }: GridQuery,
  signal: AbortSignal,
): AsyncGenerator<{ row: GridRow; position: number }> {
  const needle = search?.trim().toLowerCase();
  const after = numberIn(cursor);
  const pages = only ? passingItems(services, db, view, only, after) : itemPages(services, db, view, after);
  // Without a search every item makes a row, so no more cells are read than the page will hold.
  const step = Math.min(
    needle || answered ? CELLS_PER_STEP : limit + 1,
    Math.ceil(CELLS_PER_STEP / view.columns.length),
  );
  const reader = answered === undefined ? undefined : await createLabelReader(services, db, view);
  const labelOf = (item: StoredItem) => (reader ? reader.expectedOf(item) : asLabel(item.expected));
  let cellsThisTurn = 0;
  for await (const page of pages) {
    signal.throwIfAborted();
    const wanted = page.filter(
      (item) =>
        (tag === undefined || item.tags.includes(tag)) && (label === undefined || labelOf(item) === label.trim()),
    );
    for (const items of chunksOf(wanted, step)) {
      const columns = await Promise.all(view.columns.map((column) => shownCells(db, view, column, items)));
      for (const [index, item] of items.entries()) {
        const stored = columns.map((column) => column[index] ?? []);
        if (needle && !(await mentions(db, view, item, stored, needle))) continue;
        if (reader && !(await answersIn(reader, view, item, stored)).includes(answered?.trim())) continue;
        const cells = stored.map((repeats) => gridCell(repeats, view.score));
        yield { row: { ...excerptOf(item), split: item.split, cells }, position: item.position };
      }
      cellsThisTurn += items.length * view.columns.length;
      if (cellsThisTurn < CELLS_PER_STEP / 4) continue;
      cellsThisTurn = 0;
      await setImmediate();
    }
  }
}

const answersIn = (reader: LabelReader, { columns }: View, item: StoredItem, stored: ShownCell[][]) =>
  Promise.all(columns.flatMap((column, at) => (stored[at] ?? []).map((cell) => reader.answeredIn(cell, item, column))));

/** Filters on the scores alone, and reads only the items that pass. */
async function* passingItems(
  services: Services,
  db: Db,
  view: View,
  only: Only,
  after: number | undefined,
): AsyncGenerator<StoredItem[]> {
  for await (const page of barePages(services, db, view, after)) {
    const columns: Scored[][] = [];
    for await (const column of yieldBetween(view.columns)) {
      columns.push(await cellsOf(db, view, column, page, ["scores", "error"]));
    }
    const passing = page.filter((_, index) =>
      passes(
        only,
        columns.map((column) => column[index] ?? []),
        view.score,
      ),
    );
    do {
      const ids = passing.splice(0, ITEMS_PER_READ).map(({ id }) => id);
      yield (await services.workspace.items.getMany(db, ids, SYSTEM)).sort((a, b) => a.position - b.position);
    } while (passing.length > 0);
  }
}

function passes(only: Only, row: Scored[], score: Score): boolean {
  if (only === "errors") return row.some((repeats) => repeats.some((cell) => cell.error !== null));
  const values = row.map((repeats) => itemScore(repeats, score)).filter((value) => value !== null);
  if (only === "failures") return values.some((value) => isFailure(value, score));
  const [lowest, highest] = rangeOf(score, values);
  return Math.max(...values) - Math.min(...values) > NOTABLE * (highest - lowest);
}

async function mentions(db: Db, view: View, item: StoredItem, row: ShownCell[][], needle: string): Promise<boolean> {
  const has = (text: string | null): boolean => text?.toLowerCase().includes(needle) ?? false;
  if (has(inputText(item.input)) || has(item.expected) || leavesOf(item.metadata).some(has)) return true;
  for (const [index, column] of view.columns.entries()) {
    for (const cell of row[index] ?? []) {
      if (has(reasonIn(cell)) || has(cell.error && fromJson(cell.error).message)) return true;
      if (has(await wholeText(db, cell, item, column))) return true;
    }
  }
  return false;
}
