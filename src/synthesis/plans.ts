import { notFound } from "../core/errors.ts";
import { newId } from "../core/ids.ts";
import type { Job } from "../core/jobs/job.ts";
import type { Brief, DimensionCoverage, ItemPlan } from "../core/synthesis/item-plans.ts";
import { allDimensions, tagOf } from "../core/synthesis/outline.ts";
import type { Services } from "../evals/services.ts";
import { authorOf, type Caller } from "../operations/caller.ts";
import { seesTest } from "../operations/seal.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Db, Tx } from "../storage/store.ts";
import type { PlanContent } from "../storage/tables/synthesis.ts";
import { nextNumber } from "../workspace/sequence.ts";
import { lockTask } from "../workspace/tasks.ts";

export type StoredPlan = PlanContent & { id: string; task_id: string; created_at: number };

export const NOTHING_DROPPED = { near_copies: 0, misfits: 0 };

const livingPlans = (db: Db) =>
  db.selectFrom("item_plans").innerJoin("tasks", "tasks.id", "item_plans.task_id").where("tasks.deleted", "=", 0);

async function read(query: ReturnType<typeof livingPlans>): Promise<StoredPlan[]> {
  const rows = await query.select(["item_plans.id", "task_id", "item_plans.created_at", "content"]).execute();
  return rows.map(({ content, ...row }) => ({ ...fromJson(content), ...row }));
}

/** The newest first. */
export const listPlans = (db: Db, taskId: string): Promise<StoredPlan[]> =>
  read(livingPlans(db).where("task_id", "=", taskId).orderBy("item_plans.number", "desc"));

export async function getPlan(db: Db, id: string): Promise<StoredPlan> {
  const [plan] = await read(livingPlans(db).where("item_plans.id", "=", id));
  if (!plan) throw notFound("item plan", id);
  return plan;
}

/** Takes its task's turn, so that an edit and the start of a job can't cross. */
export async function lockPlan(tx: Tx, id: string): Promise<StoredPlan> {
  await lockTask(tx, (await getPlan(tx, id)).task_id);
  return getPlan(tx, id);
}

export async function insertPlan(tx: Tx, task_id: string, brief: Brief, caller: Caller, created_at: number) {
  const progress = { outline: null, samples: [], dropped: NOTHING_DROPPED, version: 1, next_seed: 0, job_id: null };
  const [id, content] = [newId("plan"), toJson<PlanContent>({ ...brief, ...progress, author: authorOf(caller) })];
  const number = await nextNumber(tx, "item_plans");
  await tx.insertInto("item_plans").values({ id, task_id, number, created_at, content }).execute();
  return id;
}

export async function savePlan(tx: Tx, plan: StoredPlan): Promise<StoredPlan> {
  const { id, task_id: _, created_at: __, ...content } = plan;
  await tx
    .updateTable("item_plans")
    .set({ content: toJson(content) })
    .where("id", "=", id)
    .execute();
  return plan;
}

export async function lastJobOf(
  { jobs }: Services,
  db: Db,
  { job_id }: StoredPlan,
  caller: Caller,
): Promise<Job | null> {
  const row = job_id && (await db.selectFrom("jobs").select("id").where("id", "=", job_id).executeTakeFirst());
  return row ? jobs.get(db, row.id, caller) : null;
}

/** Counted from tags, so it follows whatever becomes of the items. */
async function coverageOf(
  { workspace }: Services,
  db: Db,
  plan: StoredPlan,
  caller: Caller,
): Promise<DimensionCoverage[]> {
  if (!plan.outline || plan.next_seed === 0) return [];
  const counts = new Map((await workspace.datasets.tags(db, plan.task_id, caller)).map((it) => [it.tag, it.count]));
  return allDimensions(plan.outline).map(({ name, values }) => ({
    name,
    values: values.map((value) => ({ value, items: counts.get(tagOf(name, value)) ?? 0 })),
  }));
}

export async function describePlan(services: Services, db: Db, plan: StoredPlan, caller: Caller): Promise<ItemPlan> {
  return {
    ...plan,
    is_written: plan.next_seed > 0,
    coverage: await coverageOf(services, db, plan, caller),
    // A draft may have been dropped for being like a test item.
    dropped: seesTest(caller) ? plan.dropped : null,
    job: await lastJobOf(services, db, plan, caller),
  };
}
