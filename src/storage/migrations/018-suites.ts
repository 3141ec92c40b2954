import { type Migration, ownedBy, required } from "./migration.ts";

export const suites: Migration = async (schema) => {
  await schema
    .createTable("suites")
    .addColumn("task_id", "text", (column) => ownedBy("tasks")(column).primaryKey())
    .addColumn("source", "text", required)
    .addColumn("name", "text", required)
    .addColumn("run_config_id", "text")
    .addColumn("set_aside_task_id", "text")
    .execute();
  await schema
    .createTable("suite_rows")
    .addColumn("item_id", "text", (column) => ownedBy("items")(column).primaryKey())
    .addColumn("row_key", "text", required)
    .addColumn("fingerprint", "text", required)
    .addColumn("item_revision", "integer", required)
    .execute();
};
