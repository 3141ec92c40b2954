import { sql } from "kysely";
import { key, type Migration, ownedBy, required } from "./migration.ts";

export const traces: Migration = async (schema) => {
  await schema
    .createTable("trace_stores")
    .addColumn("project_id", "text", (column) => ownedBy("projects")(column).primaryKey())
    .addColumn("settings", "text", required)
    .addColumn("trace_count", "bigint", required)
    .addColumn("span_count", "bigint", required)
    .addColumn("bytes", "bigint", required)
    .execute();
  await schema
    .createTable("trace_keys")
    .addColumn("id", "text", key)
    .addColumn("project_id", "text", ownedBy("projects"))
    .addColumn("name", "text", required)
    .addColumn("sha256", "text", (column) => column.notNull().unique())
    .addColumn("last_characters", "text", required)
    .addColumn("created_at", "bigint", required)
    .execute();

  await schema
    .createTable("traces")
    .addColumn("number", "bigint", key)
    .addColumn("project_id", "text", ownedBy("projects"))
    .addColumn("id", "text", required)
    .addColumn("agent_access", "text", required)
    .addColumn("bucket", "integer")
    .addColumn("session", "text")
    .addColumn("copy_hash", "text")
    .addColumn("started_at", "bigint", required)
    .addColumn("received_at", "bigint", required)
    .addColumn("touched_at", "bigint", required)
    .addColumn("span_count", "integer", required)
    .addColumn("bytes", "bigint", required)
    .addColumn("input_tokens", "bigint")
    .addColumn("output_tokens", "bigint")
    .addColumn("cost_usd", "double precision")
    .addColumn("summary", "text", required)
    .execute();
  const index = (name: string, columns: string[]) => schema.createIndex(name).on("traces").columns(columns);
  await index("traces_by_id", ["id", "project_id"]).unique().execute();
  await index("traces_by_arrival", ["project_id", "number"]).execute();
  await index("traces_by_start", ["project_id", "started_at", "number"]).execute();
  await index("traces_by_session", ["project_id", "session", "agent_access"])
    .where("session", "is not", null)
    .execute();
  await index("traces_by_copy", ["project_id", "copy_hash", "agent_access"])
    .where("copy_hash", "is not", null)
    .execute();
  await index("traces_undecided", ["touched_at"]).where(sql.ref("bucket"), "is", null).execute();

  await schema
    .createTable("spans")
    .addColumn("trace_number", "bigint", (column) => column.notNull().references("traces.number").onDelete("cascade"))
    .addColumn("id", "text", required)
    .addColumn("parent_id", "text")
    .addColumn("input_tokens", "bigint")
    .addColumn("output_tokens", "bigint")
    .addColumn("cost_usd", "double precision")
    .addColumn("record", "text", required)
    .addPrimaryKeyConstraint("spans_key", ["trace_number", "id"])
    .execute();

  await schema
    .createTable("trace_items")
    .addColumn("item_id", "text", (column) => ownedBy("items")(column).primaryKey())
    .addColumn("task_id", "text", required)
    .addColumn("trace_id", "text", required)
    .execute();
  await schema.createIndex("trace_items_by_trace").on("trace_items").column("trace_id").execute();
};
