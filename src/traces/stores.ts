import { notFound } from "../core/errors.ts";
import { DEFAULT_TRACE_SETTINGS, type TraceSettings } from "../core/traces/settings.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Db, Tx } from "../storage/store.ts";
import type { Tables } from "../storage/tables/index.ts";

export type TraceRow = Tables["traces"];
export type Totals = Pick<Tables["trace_stores"], "trace_count" | "span_count" | "bytes">;

/** A project's settings for traces, and how many it holds. */
export type TraceStore = Totals & { settings: TraceSettings };

export const NO_TOTALS: Totals = { trace_count: 0, span_count: 0, bytes: 0 };

export async function readStore(db: Db, projectId: string): Promise<TraceStore> {
  const row = await db.selectFrom("trace_stores").selectAll().where("project_id", "=", projectId).executeTakeFirst();
  return row ? { ...row, settings: fromJson(row.settings) } : { ...NO_TOTALS, settings: DEFAULT_TRACE_SETTINGS };
}

/** Makes others who would change the project's traces wait for `tx`. */
export async function lockStore(tx: Tx, project_id: string): Promise<TraceStore> {
  const project = await tx.selectFrom("projects").select("deleted").where("id", "=", project_id).executeTakeFirst();
  if (project?.deleted !== 0) throw notFound("project", project_id);
  const row = await tx
    .insertInto("trace_stores")
    .values({ project_id, settings: toJson(DEFAULT_TRACE_SETTINGS), ...NO_TOTALS })
    .onConflict((on) => on.column("project_id").doUpdateSet((eb) => ({ bytes: eb.ref("trace_stores.bytes") })))
    .returningAll()
    .executeTakeFirstOrThrow();
  return { ...row, settings: fromJson(row.settings) };
}

export async function addToTotals(tx: Tx, projectId: string, change: Totals): Promise<void> {
  await tx
    .updateTable("trace_stores")
    .set((eb) => ({
      trace_count: eb("trace_count", "+", change.trace_count),
      span_count: eb("span_count", "+", change.span_count),
      bytes: eb("bytes", "+", change.bytes),
    }))
    .where("project_id", "=", projectId)
    .execute();
}

export async function saveSettings(tx: Tx, projectId: string, changes: Partial<TraceSettings>): Promise<TraceSettings> {
  const settings = { ...(await lockStore(tx, projectId)).settings, ...changes };
  await tx
    .updateTable("trace_stores")
    .set({ settings: toJson(settings) })
    .where("project_id", "=", projectId)
    .execute();
  return settings;
}

/** Returns how many there were. */
export async function deleteTraces(tx: Tx, projectId: string, numbers: number[]): Promise<number> {
  if (numbers.length === 0) return 0;
  await lockStore(tx, projectId);
  const gone = await tx
    .deleteFrom("traces")
    .where("number", "in", numbers)
    .returning(["span_count", "bytes"])
    .execute();
  const lost = (field: "span_count" | "bytes"): number => gone.reduce((sum, row) => sum - row[field], 0);
  await addToTotals(tx, projectId, {
    trace_count: 0 - gone.length,
    span_count: lost("span_count"),
    bytes: lost("bytes"),
  });
  return gone.length;
}
