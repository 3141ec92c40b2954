import { setImmediate } from "node:timers/promises";
import { type Expression, type Selectable, type SqlBool, sql } from "kysely";
import { joinReasons, type Score } from "../../core/evals/scores.ts";
import { perObject } from "../../core/per-object.ts";
import { average } from "../../core/statistics/evidence.ts";
import type { Item } from "../../core/workspace/items.ts";
import { type Output, plainOutput } from "../../core/workspace/outputs.ts";
import { fromJson } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";
import type { CellsTable } from "../../storage/tables/results.ts";
import { loggedText } from "../targets/logged.ts";
import type { Column, View } from "./view.ts";

/** What ties an item to its cells. */
export interface Placed {
  id: string;
  position: number;
  revision: number;
}

export type Cell = Selectable<CellsTable>;
type Keys = "repeat" | "generation" | "item_id" | "item_revision" | "output_key";

/** The id of a run config's run under a judge, as a subquery. */
export const runOf = (db: Db, judgeId: string, runConfigId: string) =>
  db.selectFrom("runs").select("id").where("eval_config_id", "=", judgeId).where("run_config_id", "=", runConfigId);

/**
 * Some fields of each item's cells in one column: one for each repeat, in order. They are all of one generation, the
 * column's pinned one or else the item's newest, so that a fresh run's repeats are never averaged with older ones.
 */
export async function cellsOf<Field extends keyof Cell>(
  db: Db,
  { judge }: Pick<View, "judge">,
  column: Column,
  items: readonly Placed[],
  fields: readonly Field[],
): Promise<Array<Array<Pick<Cell, Field | Keys>>>> {
  if (items.length === 0) return [];
  const { config, pin } = column;
  const inRun = db.selectFrom("cells").where("run_id", "=", runOf(db, judge.id, config.id));
  const query = inRun
    .select([...new Set(["repeat", "generation", "item_id", "item_revision", "output_key", ...fields] as const)])
    .where(among(items))
    .orderBy("position")
    .orderBy("repeat")
    .$castTo<Pick<Cell, Field | Keys>>();
  const pinned = pin && query.where("repeat", "<", pin.repeats).where("generation", "=", pin.generation);
  if (pinned) return byItem(items, await pinned.execute());

  const latest = byItem(items, await query.where("latest", "=", 1).execute()).map(newestOf);
  // A fresh run in which every call failed has no result to put in the place of the earlier ones.
  const known = generationsWithScores(column);
  async function hasScores(generation: number): Promise<boolean> {
    const scored = inRun.select("repeat").where("generation", "=", generation).where("scores", "is not", null);
    if (!known.has(generation)) known.set(generation, (await scored.limit(1).execute()).length > 0);
    return known.get(generation) ?? false;
  }
  async function failedAmong(cells: Array<Array<Pick<Cell, "generation">>>): Promise<number[]> {
    const failed: number[] = [];
    for (const generation of new Set(cells.flat().map((cell) => cell.generation))) {
      if (generation > 0 && !(await hasScores(generation))) failed.push(generation);
    }
    return failed;
  }
  if ((await failedAmong(latest)).length === 0) return latest;
  const all = byItem(items, await query.execute());
  const failed = await failedAmong(all);
  return all.map((cells) => {
    const others = cells.filter(({ generation }) => !failed.includes(generation));
    return newestOf(others.length > 0 ? others : cells);
  });
}

/** Finding that a generation has no score reads the whole run, so it is done once for all of a column's pages. */
const generationsWithScores = perObject((_: Column) => new Map<number, boolean>());

/** Leaves out the cells of an item that has been edited since. */
function byItem<C extends Pick<Cell, Keys>>(items: readonly Placed[], cells: C[]): C[][] {
  const slots = new Map(items.map(({ id, revision }) => [id, { revision, cells: [] as C[] }]));
  for (const cell of cells) {
    const slot = slots.get(cell.item_id);
    if (slot?.revision === cell.item_revision) slot.cells.push(cell);
  }
  return Array.from(slots.values(), (slot) => slot.cells);
}

/** Every run writes the first repeat, so a repeat of another request is left from before a schema or a tool changed. */
function newestOf<C extends Pick<Cell, Keys>>(cells: C[]): C[] {
  if (cells.length < 2) return cells;
  const newest = Math.max(...cells.map(({ generation }) => generation));
  const repeats = cells.filter(({ generation }) => generation === newest);
  const request = repeats[0]?.output_key?.split("-")[0] ?? "";
  return repeats.filter(({ output_key }) => output_key?.startsWith(request) ?? true);
}

/** A range is quicker to ask for than a list, unless most of what it holds is not wanted. */
function among(items: readonly Placed[]): Expression<SqlBool> {
  const positions = items.map(({ position }) => position);
  const [first, last] = [Math.min(...positions), Math.max(...positions)];
  const dense = last - first < 2 * positions.length;
  return dense ? sql`position between ${first} and ${last}` : sql`position in (${sql.join(positions)})`;
}

export const scoreIn = (cell: Pick<Cell, "scores">, { key }: Score): number | null =>
  (cell.scores && fromJson(cell.scores)[key]) ?? null;

/** The reason for one score, or without one, for them all. */
export function reasonIn(cell: Pick<Cell, "reason">, score?: Score): string | null {
  const stored = cell.reason && fromJson(cell.reason);
  if (stored === null || typeof stored === "string") return stored;
  return score ? (stored[score.key] ?? null) : joinReasons(stored);
}

/** An item's score: the mean of its scored repeats. */
export function itemScore(cells: ReadonlyArray<Pick<Cell, "scores">>, score: Score): number | null {
  const values = cells.map((cell) => scoreIn(cell, score)).filter((value) => value !== null);
  return values.length > 0 ? average(values) : null;
}

export const cutOffIn = (cells: ReadonlyArray<Pick<Cell, "cut_off">>): number =>
  cells.filter((cell) => cell.cut_off).length;

/** How much of an output its cell holds. */
export const PREVIEW_LENGTH = 300;

type LoggedItem = Pick<Item, "output" | "metadata">;
type OutputRef = Pick<Cell, "output_key" | "output_generation" | "preview">;

/** Null where generating failed. */
export async function outputOf(
  db: Db,
  cell: OutputRef,
  item: LoggedItem,
  { config }: Pick<Column, "config">,
): Promise<Output | null> {
  if (cell.output_key === null) {
    const logged = loggedText(item, config.output_column);
    return cell.preview === null || logged === null ? null : plainOutput(logged);
  }
  const row = await db
    .selectFrom("outputs")
    .select("output")
    .where("key", "=", cell.output_key)
    .where("generation", "=", cell.output_generation)
    .executeTakeFirst();
  return row ? fromJson(row.output) : null;
}

/** Reads the stored output only where the cell's preview may not be all of it. */
export async function wholeText(db: Db, cell: OutputRef, item: LoggedItem, column: Column): Promise<string | null> {
  const preview = cell.preview && fromJson(cell.preview);
  if (preview === null || preview.length < PREVIEW_LENGTH) return preview;
  await setImmediate();
  return (await outputOf(db, cell, item, column))?.text ?? preview;
}
