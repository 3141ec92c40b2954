import { key, type Migration, ownedBy, required } from "./migration.ts";

export const transfer: Migration = async (schema) => {
  await schema
    .createTable("imports")
    .addColumn("task_id", "text", ownedBy("tasks"))
    .addColumn("fingerprint", "text", required)
    .addColumn("source", "text", required)
    .addColumn("by_agent", "integer", required)
    .addColumn("shape", "text")
    .addPrimaryKeyConstraint("imports_key", ["task_id", "fingerprint"])
    .execute();
  await schema
    .createTable("imported_rows")
    .addColumn("task_id", "text", ownedBy("tasks"))
    .addColumn("page", "integer", required)
    .addColumn("fingerprint", "text", required)
    .addColumn("marks", "text", required)
    .addPrimaryKeyConstraint("imported_rows_key", ["task_id", "page"])
    .execute();
  await schema
    .createTable("file_readings")
    .addColumn("sha256", "text", key)
    .addColumn("options", "text", required)
    .execute();
};
