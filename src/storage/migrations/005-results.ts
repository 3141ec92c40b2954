import type { Migration } from "./migration.ts";

export const results: Migration = async (schema) => {
  await schema
    .createTable("runs")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("eval_config_id", "text", (column) => column.notNull().references("eval_configs.id").onDelete("cascade"))
    .addColumn("run_config_id", "text", (column) => column.notNull().references("run_configs.id").onDelete("cascade"))
    .addColumn("version", "integer", (column) => column.notNull())
    .addColumn("generation", "integer", (column) => column.notNull())
    .addUniqueConstraint("runs_pair", ["eval_config_id", "run_config_id"])
    .execute();
  await schema.createIndex("runs_by_run_config").on("runs").column("run_config_id").execute();

  const paidResults = (table: string) =>
    schema
      .createTable(table)
      .addColumn("key", "text", (column) => column.notNull())
      .addColumn("generation", "integer", (column) => column.notNull())
      .addColumn("cost_usd", "double precision")
      .addColumn("input_tokens", "bigint", (column) => column.notNull())
      .addColumn("output_tokens", "bigint", (column) => column.notNull())
      .addPrimaryKeyConstraint(`${table}_key`, ["key", "generation"]);
  await paidResults("outputs")
    .addColumn("latency_ms", "integer")
    .addColumn("output", "text", (column) => column.notNull())
    .execute();
  await paidResults("scores")
    .addColumn("verdict", "text", (column) => column.notNull())
    .execute();

  // No foreign key to items: its index would be written at random for every cell, and readers join the item anyway.
  await schema
    .createTable("cells")
    .addColumn("run_id", "text", (column) => column.notNull().references("runs.id").onDelete("cascade"))
    .addColumn("position", "bigint", (column) => column.notNull())
    .addColumn("repeat", "integer", (column) => column.notNull())
    .addColumn("generation", "integer", (column) => column.notNull())
    .addColumn("latest", "integer", (column) => column.notNull())
    .addColumn("version", "integer", (column) => column.notNull())
    .addColumn("item_id", "text", (column) => column.notNull())
    .addColumn("item_revision", "integer", (column) => column.notNull())
    .addColumn("score", "double precision")
    .addColumn("scores", "text")
    .addColumn("cost_usd", "double precision")
    .addColumn("input_tokens", "bigint", (column) => column.notNull())
    .addColumn("output_tokens", "bigint", (column) => column.notNull())
    .addColumn("latency_ms", "integer")
    .addColumn("judge_cost_usd", "double precision")
    .addColumn("judge_tokens", "bigint", (column) => column.notNull())
    .addColumn("output_key", "text")
    .addColumn("output_generation", "integer")
    .addColumn("score_key", "text")
    .addColumn("score_generation", "integer")
    .addColumn("error", "text")
    .addColumn("preview", "text")
    .addColumn("reason", "text")
    .addPrimaryKeyConstraint("cells_key", ["run_id", "position", "repeat", "generation"])
    .execute();

  await schema
    .createTable("calibration_cells")
    .addColumn("eval_config_id", "text", (column) => column.notNull().references("eval_configs.id").onDelete("cascade"))
    .addColumn("rating_id", "text", (column) => column.notNull().references("ratings.id").onDelete("cascade"))
    .addColumn("item_revision", "integer", (column) => column.notNull())
    .addColumn("scores", "text")
    .addColumn("reason", "text")
    .addColumn("error", "text")
    .addPrimaryKeyConstraint("calibration_cells_key", ["eval_config_id", "rating_id"])
    .execute();
  await schema.createIndex("calibration_cells_by_rating").on("calibration_cells").column("rating_id").execute();

  await schema
    .createTable("generations")
    .addColumn("id", "integer", (column) => column.primaryKey())
    .addColumn("last", "integer", (column) => column.notNull())
    .execute();
};
