import type { Migration } from "./migration.ts";

export const evals: Migration = async (schema) => {
  await schema
    .createTable("evals")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("task_id", "text", (column) => column.notNull().references("tasks.id").onDelete("cascade"))
    .addColumn("position", "integer", (column) => column.notNull())
    .addColumn("name", "text", (column) => column.notNull())
    .addColumn("filter", "text", (column) => column.notNull())
    .addColumn("scores", "text", (column) => column.notNull())
    .addColumn("default_eval_config_id", "text")
    .addColumn("author", "text", (column) => column.notNull())
    .addColumn("created_at", "bigint", (column) => column.notNull())
    .addUniqueConstraint("evals_in_order", ["task_id", "position"])
    .execute();

  await schema
    .createTable("eval_configs")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("eval_id", "text", (column) => column.notNull().references("evals.id").onDelete("cascade"))
    .addColumn("position", "integer", (column) => column.notNull())
    .addColumn("name", "text", (column) => column.notNull())
    .addColumn("judge", "text", (column) => column.notNull())
    .addColumn("parent_id", "text", (column) => column.references("eval_configs.id").onDelete("set null"))
    .addColumn("author", "text", (column) => column.notNull())
    .addColumn("created_at", "bigint", (column) => column.notNull())
    .addUniqueConstraint("eval_configs_in_order", ["eval_id", "position"])
    .execute();

  await schema
    .createTable("test_looks")
    .addColumn("task_id", "text", (column) => column.notNull().references("tasks.id").onDelete("cascade"))
    .addColumn("test_set", "integer", (column) => column.notNull())
    .addColumn("number", "integer", (column) => column.notNull())
    .addColumn("look", "integer", (column) => column.notNull())
    .addColumn("eval_config_id", "text", (column) => column.notNull())
    .addColumn("run_config_id", "text", (column) => column.notNull())
    .addColumn("generation", "integer", (column) => column.notNull())
    .addColumn("repeats", "integer", (column) => column.notNull())
    .addColumn("output_schema", "text", (column) => column.notNull())
    .addColumn("baseline", "integer")
    .addColumn("candidate", "integer")
    .addColumn("created_at", "bigint", (column) => column.notNull())
    .addPrimaryKeyConstraint("test_looks_key", ["task_id", "test_set", "number"])
    .execute();

  await schema
    .createTable("comparisons")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("task_id", "text", (column) => column.notNull())
    .addColumn("eval_id", "text", (column) => column.notNull().references("evals.id").onDelete("cascade"))
    .addColumn("position", "integer", (column) => column.notNull())
    .addColumn("sealed", "integer", (column) => column.notNull())
    .addColumn("comparison", "text", (column) => column.notNull())
    .addUniqueConstraint("comparisons_in_order", ["task_id", "position"])
    .execute();
  await schema.createIndex("comparisons_by_eval").on("comparisons").column("eval_id").execute();
};
