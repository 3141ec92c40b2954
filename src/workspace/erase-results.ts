import { type DeleteResult, sql } from "kysely";
import { chunksOf } from "../core/chunks.ts";
import { yieldBetween } from "../platform/yield-between.ts";
import type { Db, Store, Tx } from "../storage/store.ts";
import { readPages } from "./read-pages.ts";

const ROWS_PER_DELETE = 250;
const CACHE_TABLES = ["outputs", "scores"] as const;

type Keys = Record<(typeof CACHE_TABLES)[number], Set<string>>;
/** Repeats a deletion, a transaction at a time, until it finds nothing. */
type Drain = (deleteSome: (tx: Tx) => Promise<DeleteResult>) => Promise<void>;

/**
 * Deletes the results of deleted tasks, with the cached outputs and verdicts that no other task's results use. The
 * cells go last, because they are how a sweep that was cut off finds the rest again.
 */
export async function eraseResults(store: Store, taskIds: string[], drain: Drain): Promise<void> {
  const { db } = store;
  const runs = await db
    .selectFrom("runs")
    .innerJoin("run_configs", "run_configs.id", "runs.run_config_id")
    .select(["runs.id", "run_configs.task_id"])
    .execute();
  const deleted = runs.filter((run) => taskIds.includes(run.task_id));
  const kept = runs.filter((run) => !taskIds.includes(run.task_id));

  const unused: Keys = { outputs: new Set(), scores: new Set() };
  for (const { id } of deleted) await forEachKey(db, id, (table, key) => unused[table].add(key));
  for (const task_id of taskIds) await forEachSearchKey(db, task_id, (table, key) => unused[table].add(key));
  if (unused.outputs.size + unused.scores.size > 0) {
    for (const { id } of kept) await forEachKey(db, id, (table, key) => unused[table].delete(key));
    const searching = db.selectFrom("optimisations").select("task_id").distinct().where("task_id", "not in", taskIds);
    for (const { task_id } of await searching.execute()) {
      await forEachSearchKey(db, task_id, (table, key) => unused[table].delete(key));
    }
  }
  for (const table of CACHE_TABLES) {
    for await (const keys of yieldBetween(chunksOf([...unused[table]], ROWS_PER_DELETE))) {
      await store.write((tx) => tx.deleteFrom(table).where("key", "in", keys).execute());
    }
    // With no task left, even the entries that no result points to can only be those of deleted tasks.
    const some = db.selectFrom(table).select("key").limit(ROWS_PER_DELETE);
    const liveTasks = db.selectFrom("tasks").select("id").where("deleted", "=", 0);
    await drain((tx) =>
      tx
        .deleteFrom(table)
        .where("key", "in", some)
        .where(({ not, exists }) => not(exists(liveTasks)))
        .executeTakeFirst(),
    );
  }

  for (const { id } of deleted) {
    const some = db.selectFrom("cells").select("position").where("run_id", "=", id).limit(ROWS_PER_DELETE);
    await drain((tx) =>
      tx.deleteFrom("cells").where("run_id", "=", id).where("position", "in", some).executeTakeFirst(),
    );
  }
}

async function forEachKey(db: Db, runId: string, visit: (table: keyof Keys, key: string) => void): Promise<void> {
  const cells = db
    .selectFrom("cells")
    .select(["position", "repeat", "generation", "output_key", "baseline_key", "score_key"])
    .where("run_id", "=", runId)
    .orderBy("position")
    .orderBy("repeat")
    .orderBy("generation");
  const pages = readPages<Awaited<ReturnType<typeof cells.execute>>[number]>((last, limit) => {
    if (!last) return cells.limit(limit).execute();
    const { position, repeat, generation } = last;
    return cells
      .where((eb) => eb(eb.refTuple("position", "repeat", "generation"), ">", eb.tuple(position, repeat, generation)))
      .limit(limit)
      .execute();
  });
  for await (const page of pages) {
    for (const { output_key, baseline_key, score_key } of page) {
      for (const key of [output_key, baseline_key]) if (key !== null) visit("outputs", key);
      for (const key of score_key?.split(" ") ?? []) visit("scores", key);
    }
  }
}

/** What an optimisation's search has paid for has no cell. */
async function forEachSearchKey(db: Db, taskId: string, visit: (table: keyof Keys, key: string) => void) {
  for (const table of CACHE_TABLES) {
    const keys = db
      .selectFrom("search_results")
      .select("key")
      .where("task_id", "=", taskId)
      .where("cache_table", "=", table);
    const pages = readPages<{ key: string }>((last, limit) =>
      keys
        .where("key", ">", last?.key ?? "")
        .orderBy("key")
        .limit(limit)
        .execute(),
    );
    for await (const page of pages) for (const { key } of page) visit(table, key);
  }
}

/** A task's jobs stay, for their spend. Their error logs and causes go, since those may quote its items. */
export async function eraseJobErrors(tx: Tx, taskId: string): Promise<void> {
  const jobs = tx
    .selectFrom("jobs")
    .select("id")
    .where(sql<boolean>`properties like ${`%"task_id":"${taskId}"%`}`);
  await tx.deleteFrom("job_errors").where("job_id", "in", jobs).execute();
  await tx.updateTable("jobs").set({ cause: null }).where("id", "in", jobs).execute();
}
