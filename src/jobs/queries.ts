import { type Expression, type SqlBool, sql } from "kysely";
import { notFound } from "../core/errors.ts";
import { hasEnded, type Job, type JobError, type JobStatus, type Waiting } from "../core/jobs/job.ts";
import { NO_SPEND, type Spend } from "../core/models/spend.ts";
import { type Page, placeIn, toPage } from "../core/paging.ts";
import type { PersonRef } from "../core/schemas.ts";
import type { Models } from "../models/index.ts";
import type { Viewer } from "../operations/caller.ts";
import { sealJob, seesTest } from "../operations/seal.ts";
import { fromJson } from "../storage/json.ts";
import type { Db } from "../storage/store.ts";
import type { JobsTable } from "../storage/tables/jobs.ts";
import { waitsForEarlierJob } from "./sequence.ts";

export type JobRow = JobsTable;

/** The `item_id` column of an error that is about no item. */
export const NO_ITEM = "";

const QUEUED: Waiting = { until: null, message: "Waiting for the jobs that were started before it." };

export const personIn = (column: JobRow["payer_person"]): PersonRef | undefined =>
  column ? fromJson(column) : undefined;

export const isWithheld = (row: JobRow, viewer: Viewer): boolean => row.sealed === 1 && !seesTest(viewer);

export interface Paging {
  cursor?: string;
  limit: number;
}

export interface JobFilter extends Paging {
  status?: JobStatus;
  type?: string;
  project_id?: string;
}

export async function readJob(db: Db, id: string): Promise<JobRow> {
  const row = await db.selectFrom("jobs").selectAll().where("id", "=", id).executeTakeFirst();
  if (!row) throw notFound("job", id);
  return row;
}

/** In the order asked. */
export async function readJobs(db: Db, ids: string[]): Promise<JobRow[]> {
  if (ids.length === 0) return [];
  const rows = await db.selectFrom("jobs").selectAll().where("id", "in", ids).execute();
  const byId = new Map(rows.map((row) => [row.id, row]));
  return ids.map((id) => {
    const row = byId.get(id);
    if (!row) throw notFound("job", id);
    return row;
  });
}

/** Newest first. */
export async function pageJobs(db: Db, { status, type, project_id, cursor, limit }: JobFilter): Promise<Page<JobRow>> {
  let query = db.selectFrom("jobs").selectAll();
  if (status) query = query.where("status", "=", status);
  if (type) query = query.where("type", "=", type);
  if (project_id) query = query.where("project_id", "=", project_id);
  if (cursor) {
    const { key, id } = placeIn(cursor);
    query = query.where((eb) => eb(eb.refTuple("number", "id"), "<", eb.tuple(key, id)));
  }
  const rows = await query
    .orderBy("number", "desc")
    .orderBy("id", "desc")
    .limit(limit + 1)
    .execute();
  return toPage(rows, limit, (row) => `${row.number}-${row.id}`);
}

export async function pageErrors(
  db: Db,
  job: JobRow,
  { cursor, limit }: Paging,
  viewer: Viewer,
  isOpen?: (itemId: Expression<string>) => Expression<SqlBool>,
): Promise<Page<JobError>> {
  let query = db.selectFrom("job_errors").select(["unit", "entry"]).where("job_id", "=", job.id);
  if (isWithheld(job, viewer)) query = query.where("item_id", "<>", NO_ITEM);
  if (isOpen && !seesTest(viewer)) {
    query = query.where((eb) => eb.or([eb("item_id", "=", NO_ITEM), isOpen(sql.ref("job_errors.item_id"))]));
  }
  if (cursor) query = query.where("unit", ">", cursor);
  const rows = await query
    .orderBy("unit")
    .limit(limit + 1)
    .execute();
  const page = toPage(rows, limit, (row) => row.unit);
  return { ...page, items: page.items.map((row) => fromJson(row.entry)) };
}

export function createViews(models: Models) {
  const spendOf = (db: Db, rows: JobRow[]) =>
    models.spending.byJob(
      db,
      rows.map((row) => row.id),
    );
  return {
    one: async (db: Db, row: JobRow, viewer: Viewer): Promise<Job> => toJob(db, row, await spendOf(db, [row]), viewer),
    async many(db: Db, rows: JobRow[], viewer: Viewer): Promise<Job[]> {
      if (rows.length === 0) return [];
      const spend = await spendOf(db, rows);
      return Promise.all(rows.map((row) => toJob(db, row, spend, viewer)));
    },
  };
}
export type Views = ReturnType<typeof createViews>;

async function waitingOf(db: Db, row: JobRow): Promise<Waiting | null> {
  if (row.waiting && !hasEnded(row.status)) return fromJson(row.waiting);
  return (await waitsForEarlierJob(db, row)) ? QUEUED : null;
}

async function toJob(db: Db, row: JobRow, spend: Map<string, Spend>, viewer: Viewer): Promise<Job> {
  const job: Job = {
    id: row.id,
    type: row.type,
    status: row.status,
    project_id: row.project_id,
    progress: { total: row.total, success: row.success, error: row.error },
    reused: row.reused,
    waiting: await waitingOf(db, row),
    properties: fromJson(row.properties),
    pause_reason: row.pause_reason,
    message: row.message && fromJson(row.message),
    cause: row.cause && fromJson(row.cause),
    spent: spend.get(row.id) ?? NO_SPEND,
    remaining_ms: row.remaining_ms,
    concurrency: row.concurrency,
    can_pause: row.can_pause === 1,
    started_by: { kind: row.started_by, conversation_id: row.conversation_id, person: personIn(row.started_by_person) },
    charged_to: { kind: row.payer, conversation_id: row.payer_conversation_id, person: personIn(row.payer_person) },
    created_at: row.created_at,
    ended_at: row.ended_at,
    version: row.version,
  };
  return isWithheld(row, viewer) ? sealJob(job) : job;
}
