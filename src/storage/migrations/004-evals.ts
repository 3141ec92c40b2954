import { key, type Migration, ownedBy, required } from "./migration.ts";

export const evals: Migration = async (schema) => {
  await schema
    .createTable("evals")
    .addColumn("id", "text", key)
    .addColumn("task_id", "text", ownedBy("tasks"))
    .addColumn("position", "integer", required)
    .addColumn("name", "text", required)
    .addColumn("filter", "text", required)
    .addColumn("scores", "text", required)
    .addColumn("default_eval_config_id", "text")
    .addColumn("author", "text", required)
    .addColumn("created_at", "bigint", required)
    .addUniqueConstraint("evals_in_order", ["task_id", "position"])
    .execute();

  await schema
    .createTable("eval_configs")
    .addColumn("id", "text", key)
    .addColumn("eval_id", "text", ownedBy("evals"))
    .addColumn("position", "integer", required)
    .addColumn("name", "text", required)
    .addColumn("judge", "text", required)
    .addColumn("parent_id", "text", (column) => column.references("eval_configs.id").onDelete("set null"))
    .addColumn("author", "text", required)
    .addColumn("created_at", "bigint", required)
    .addUniqueConstraint("eval_configs_in_order", ["eval_id", "position"])
    .execute();

  await schema
    .createTable("test_looks")
    .addColumn("task_id", "text", ownedBy("tasks"))
    .addColumn("test_set", "integer", required)
    .addColumn("number", "integer", required)
    .addColumn("look", "integer", required)
    .addColumn("eval_config_id", "text", required)
    .addColumn("run_config_id", "text", required)
    .addColumn("generation", "integer", required)
    .addColumn("repeats", "integer", required)
    .addColumn("output_schema", "text", required)
    .addColumn("baseline", "integer")
    .addColumn("candidate", "integer")
    .addColumn("created_at", "bigint", required)
    .addPrimaryKeyConstraint("test_looks_key", ["task_id", "test_set", "number"])
    .execute();

  await schema
    .createTable("comparisons")
    .addColumn("id", "text", key)
    .addColumn("task_id", "text", required)
    .addColumn("eval_id", "text", ownedBy("evals"))
    .addColumn("position", "integer", required)
    .addColumn("sealed", "integer", required)
    .addColumn("comparison", "text", required)
    .addUniqueConstraint("comparisons_in_order", ["task_id", "position"])
    .execute();
  await schema.createIndex("comparisons_by_eval").on("comparisons").column("eval_id").execute();
};
