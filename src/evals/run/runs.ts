import { sql } from "kysely";
import { conflict, type UserError } from "../../core/errors.ts";
import type { EvalRun } from "../../core/evals/scope.ts";
import { newId } from "../../core/ids.ts";
import { bulkInserter, replacing } from "../../storage/bulk-insert.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { CellsTable, RunsTable } from "../../storage/tables/results.ts";
import type { Generations } from "./paid.ts";

type Pair = Pick<EvalRun, "eval_config_id" | "run_config_id">;

export type NewCell = Omit<CellsTable, "run_id" | "latest" | "version">;

export const runDeleted = (): UserError => conflict("Its eval, judge or run config has been deleted.");

export const findRun = (db: Db, { eval_config_id, run_config_id }: Pair): Promise<RunsTable | undefined> =>
  db
    .selectFrom("runs")
    .selectAll()
    .where("eval_config_id", "=", eval_config_id)
    .where("run_config_id", "=", run_config_id)
    .executeTakeFirst();

/** Makes sure that the pair has a run, which has reached at least this generation. Returns its id. */
export async function openRun(tx: Tx, { eval_config_id, run_config_id }: Pair, generation: number): Promise<string> {
  const highest = sql<number>`case when runs.generation > excluded.generation then runs.generation else excluded.generation end`;
  const { id } = await tx
    .insertInto("runs")
    .values({ id: newId("run"), eval_config_id, run_config_id, version: 0, generation })
    .onConflict((on) => on.columns(["eval_config_id", "run_config_id"]).doUpdateSet({ generation: highest }))
    .returning("id")
    .executeTakeFirstOrThrow();
  return id;
}

/** The newest generation that any judge has asked of a run config. */
export async function currentGeneration(db: Db, runConfigId: string): Promise<number> {
  const runs = db.selectFrom("runs").select("generation").where("run_config_id", "=", runConfigId);
  return (await runs.orderBy("generation", "desc").limit(1).executeTakeFirst())?.generation ?? 0;
}

/** A generation that no stored result has. */
export async function nextGeneration(tx: Tx): Promise<number> {
  const { last } = await tx
    .insertInto("generations")
    .values({ id: 1, last: 1 })
    .onConflict((on) => on.column("id").doUpdateSet((eb) => ({ last: eb("generations.last", "+", 1) })))
    .returning("last")
    .executeTakeFirstOrThrow();
  return last;
}

/** Names one repeat of an item. Names sort in the order of the items. */
export const unitName = (position: number, part: number | string): string =>
  `${String(position).padStart(16, "0")}-${String(part).padStart(3, "0")}`;

export type CellState = Pick<CellsTable, "item_revision" | "version" | (typeof SUBSTANCE)[number]>;

/** Two cells of an item that agree in these say the same. */
export const SUBSTANCE = [
  "generation",
  "scores",
  "output_key",
  "output_generation",
  "score_key",
  "score_generation",
] as const;

const positionsOf = (placed: Array<{ position: number }>): number[] => [
  ...new Set(placed.map(({ position }) => position)),
];

/** The newest cells of these items within the generations, by `unitName`. */
export async function cellStates(
  db: Db,
  runId: string,
  items: Array<{ position: number }>,
  { first, last }: Generations,
): Promise<Map<string, CellState>> {
  const rows = await db
    .selectFrom("cells")
    .select(["position", "repeat", "item_revision", "version", ...SUBSTANCE])
    .where("run_id", "=", runId)
    .where("position", "in", positionsOf(items))
    .where("generation", ">=", first)
    .where("generation", "<=", last)
    .orderBy("position")
    .orderBy("repeat")
    .orderBy("generation")
    .execute();
  return new Map(rows.map((row) => [unitName(row.position, row.repeat), row]));
}

const KEY = ["run_id", "position", "repeat", "generation"] as const;

/** A job that read an output before a fresh job replaced it must not put the old one back. */
const NOT_OLDER = sql<boolean>`not coalesce(
  cells.output_key = excluded.output_key and cells.output_generation > excluded.output_generation, false)`;

/** Returns the function that stores cells in a run, in place of any that they have superseded. */
export function cellStorer(runId: string): (tx: Tx, cells: NewCell[]) => Promise<void> {
  const insert = bulkInserter<CellsTable>((tx, rows) =>
    tx
      .insertInto("cells")
      .values(rows)
      .onConflict((on) => on.columns(KEY).doUpdateSet(replacing(rows, KEY)).where(NOT_OLDER)),
  );
  return async (tx, cells) => {
    const run = await tx
      .updateTable("runs")
      .set((eb) => ({ version: eb("version", "+", 1) }))
      .where("id", "=", runId)
      .returning(["version", "generation"])
      .executeTakeFirst();
    if (!run) throw runDeleted();
    await insert(
      tx,
      cells.map((cell) => ({ run_id: runId, latest: 1, version: run.version, ...cell })),
    );
    if (run.generation > 0) await markSuperseded(tx, runId, positionsOf(cells));
  };
}

async function markSuperseded(tx: Tx, runId: string, positions: number[]): Promise<void> {
  await tx
    .updateTable("cells")
    .set({ latest: 0 })
    .where("run_id", "=", runId)
    .where("position", "in", positions)
    .where("latest", "=", 1)
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("cells as newer")
          .select("newer.generation")
          .whereRef("newer.run_id", "=", "cells.run_id")
          .whereRef("newer.position", "=", "cells.position")
          .whereRef("newer.repeat", "=", "cells.repeat")
          .whereRef("newer.generation", ">", "cells.generation"),
      ),
    )
    .execute();
}
