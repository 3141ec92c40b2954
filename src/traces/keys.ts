import { hash, randomBytes } from "node:crypto";
import type { Clock } from "../core/clock.ts";
import { notFound } from "../core/errors.ts";
import { newId } from "../core/ids.ts";
import type { TraceKey } from "../core/traces/settings.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Db, Tx } from "../storage/store.ts";

/** Keys that can send traces to one project, and do nothing else. Only their hashes are stored. */
export const createKeys = (clock: Clock) => ({
  async create(tx: Tx, project_id: string, name: string): Promise<TraceKey & { key: string }> {
    const key = `whetstone_traces_${randomBytes(24).toString("hex")}`;
    const facts = { id: newId("tracekey"), project_id, last_characters: key.slice(-4), created_at: clock.now() };
    await tx
      .insertInto("trace_keys")
      .values({ ...facts, name: toJson(name), sha256: hash("sha256", key) })
      .execute();
    return { ...facts, name, key };
  },

  async list(db: Db, projectId: string): Promise<TraceKey[]> {
    const keys = db.selectFrom("trace_keys").selectAll().where("project_id", "=", projectId);
    return (await keys.orderBy("created_at").orderBy("id").execute()).map((row) => ({
      ...row,
      name: fromJson(row.name),
    }));
  },

  async remove(tx: Tx, id: string): Promise<void> {
    const { numDeletedRows } = await tx.deleteFrom("trace_keys").where("id", "=", id).executeTakeFirst();
    if (numDeletedRows === 0n) throw notFound("trace key", id);
  },

  /** Undefined for a text that is no key. */
  async projectOf(db: Db, key: string): Promise<string | undefined> {
    const row = db.selectFrom("trace_keys").select("project_id").where("sha256", "=", hash("sha256", key));
    return (await row.executeTakeFirst())?.project_id;
  },
});
