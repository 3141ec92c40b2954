import { forbidden, notFound } from "../../core/errors.ts";
import type { Comparison } from "../../core/evals/comparisons.ts";
import { badCursor, type Page, toPage } from "../../core/paging.ts";
import type { PeoplesCheck } from "../../core/reviews/checks.ts";
import type { Caller, Viewer } from "../../operations/caller.ts";
import { seesTest } from "../../operations/seal.ts";
import { fromJson, type Json, toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import { lockTask } from "../../workspace/tasks.ts";
import { nextPosition } from "../catalog.ts";
import { withReviews } from "../reviews/annotate.ts";

/** A comparison is kept as it was made, so that a card drawn from it shows what the agent was told. */
export async function storeComparison(tx: Tx, comparison: Comparison): Promise<Comparison> {
  const { id, task_id, eval_id, author, exploratory } = comparison;
  const isCounted = comparison.comparisons.some(({ look }) => look !== null);
  await lockTask(tx, task_id);
  await tx
    .insertInto("comparisons")
    .values((eb) => ({
      id,
      task_id,
      eval_id,
      position: eb.selectFrom("comparisons").select(nextPosition).where("task_id", "=", task_id),
      sealed: Number(author.kind === "person" && !exploratory && !isCounted),
      comparison: toJson(comparison),
    }))
    .execute();
  return comparison;
}

/** One that was stored before cut-off outputs were counted has no such fields. */
function readComparison(row: { comparison: Json<Comparison> }): Comparison {
  const comparison = fromJson(row.comparison);
  const uncounted = { cut_off: 0, cut_off_blocks_verdict: false };
  return { ...comparison, results: comparison.results.map((result) => ({ ...uncounted, ...result })) };
}

export async function getComparison(db: Db, caller: Caller, id: string): Promise<Comparison> {
  const row = await db
    .selectFrom("comparisons")
    .select(["sealed", "comparison"])
    .where("id", "=", id)
    .executeTakeFirst();
  if (!row) throw notFound("comparison", id);
  if (row.sealed && !seesTest(caller)) {
    throw forbidden("A person made this comparison on test items. Make your own with compare_run_configs.");
  }
  return withReviews(db, caller, readComparison(row));
}

const reviewed = (db: Db, viewer: Viewer, rows: Array<{ comparison: Json<Comparison> }>): Promise<Comparison[]> =>
  Promise.all(rows.map((row) => withReviews(db, viewer, readComparison(row))));

function visibleComparisons(db: Db, viewer: Viewer, taskId: string) {
  const all = db.selectFrom("comparisons").select("comparison").where("task_id", "=", taskId);
  return seesTest(viewer) ? all : all.where("sealed", "=", 0);
}

/** What people now say of a comparison's first candidate. Undefined too where it is gone or sealed. */
export async function peoplesCheckOf(
  db: Db,
  viewer: Viewer,
  taskId: string,
  id: string,
): Promise<PeoplesCheck | undefined> {
  const rows = await visibleComparisons(db, viewer, taskId).where("id", "=", id).execute();
  return (await reviewed(db, viewer, rows))[0]?.comparisons[0]?.people;
}

/** The oldest first. */
export const allComparisons = async (db: Db, viewer: Viewer, taskId: string): Promise<Comparison[]> =>
  reviewed(db, viewer, await visibleComparisons(db, viewer, taskId).orderBy("position").execute());

/** The newest first. */
export async function listComparisons(
  db: Db,
  caller: Caller,
  { task_id, cursor, limit }: { task_id: string; cursor?: string; limit: number },
): Promise<Page<Comparison>> {
  let query = visibleComparisons(db, caller, task_id);
  if (cursor !== undefined) {
    const last = await db.selectFrom("comparisons").select("position").where("id", "=", cursor).executeTakeFirst();
    if (!last) throw badCursor();
    query = query.where("position", "<", last.position);
  }
  const rows = await query
    .orderBy("position", "desc")
    .limit(limit + 1)
    .execute();
  return toPage(await reviewed(db, caller, rows), limit, ({ id }) => id);
}
