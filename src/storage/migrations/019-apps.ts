import { key, type Migration, ownedBy, required } from "./migration.ts";

export const apps: Migration = async (schema) => {
  await schema
    .createTable("apps")
    .addColumn("id", "text", key)
    .addColumn("number", "integer", required)
    .addColumn("name", "text", required)
    .addColumn("program", "text", required)
    .addColumn("version", "text", required)
    .addColumn("max_cost_usd", "double precision")
    .addColumn("prompts", "text", required)
    .addColumn("open_to_agents", "integer", required)
    .addColumn("created_at", "bigint", required)
    .execute();
  await schema.alterTable("run_configs").addColumn("app", "text").execute();
  await schema.alterTable("prompts").addColumn("app_prompt", "text").execute();

  await schema
    .createTable("label_moves")
    .addColumn("number", "integer", key)
    .addColumn("task_id", "text", ownedBy("tasks"))
    .addColumn("label", "text", required)
    .addColumn("run_config_id", "text")
    .addColumn("note", "text", required)
    .addColumn("author", "text", required)
    .addColumn("moved_at", "bigint", required)
    .execute();
  await schema.createIndex("label_moves_by_label").on("label_moves").columns(["label", "task_id", "number"]).execute();
};
