import type { Migration } from "./migration.ts";

export const transfer: Migration = async (schema) => {
  await schema
    .createTable("imports")
    .addColumn("task_id", "text", (column) => column.notNull().references("tasks.id").onDelete("cascade"))
    .addColumn("fingerprint", "text", (column) => column.notNull())
    .addColumn("source", "text", (column) => column.notNull())
    .addColumn("by_agent", "integer", (column) => column.notNull())
    .addColumn("shape", "text")
    .addPrimaryKeyConstraint("imports_key", ["task_id", "fingerprint"])
    .execute();
  await schema
    .createTable("file_readings")
    .addColumn("sha256", "text", (column) => column.primaryKey())
    .addColumn("options", "text", (column) => column.notNull())
    .execute();
};
