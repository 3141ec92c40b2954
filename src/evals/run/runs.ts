import { sql } from "kysely";
import { conflict, type UserError } from "../../core/errors.ts";
import type { EvalRun } from "../../core/evals/scope.ts";
import { newId } from "../../core/ids.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { RunsTable } from "../../storage/tables/results.ts";

type Pair = Pick<EvalRun, "eval_config_id" | "run_config_id">;

export const runDeleted = (): UserError => conflict("Its eval, judge or run config has been deleted.");

export const requireRun = (db: Db, { eval_config_id, run_config_id }: Pair): Promise<RunsTable> =>
  db
    .selectFrom("runs")
    .selectAll()
    .where("eval_config_id", "=", eval_config_id)
    .where("run_config_id", "=", run_config_id)
    .executeTakeFirstOrThrow(runDeleted);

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
