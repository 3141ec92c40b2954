import { key, type Migration, ownedBy, required } from "./migration.ts";

export const results: Migration = async (schema) => {
  await schema
    .createTable("runs")
    .addColumn("id", "text", key)
    .addColumn("eval_config_id", "text", ownedBy("eval_configs"))
    .addColumn("run_config_id", "text", ownedBy("run_configs"))
    .addColumn("version", "integer", required)
    .addColumn("generation", "integer", required)
    .addUniqueConstraint("runs_pair", ["eval_config_id", "run_config_id"])
    .execute();
  await schema.createIndex("runs_by_run_config").on("runs").column("run_config_id").execute();

  const paidResults = (table: string) =>
    schema
      .createTable(table)
      .addColumn("key", "text", required)
      .addColumn("generation", "integer", required)
      .addColumn("cost_usd", "double precision")
      .addColumn("input_tokens", "bigint", required)
      .addColumn("output_tokens", "bigint", required)
      .addPrimaryKeyConstraint(`${table}_key`, ["key", "generation"]);
  await paidResults("outputs").addColumn("latency_ms", "integer").addColumn("output", "text", required).execute();
  await paidResults("scores").addColumn("verdict", "text", required).execute();

  // No foreign key to items: its index would be written at random for every cell, and readers join the item anyway.
  await schema
    .createTable("cells")
    .addColumn("run_id", "text", ownedBy("runs"))
    .addColumn("position", "bigint", required)
    .addColumn("repeat", "integer", required)
    .addColumn("generation", "integer", required)
    .addColumn("latest", "integer", required)
    .addColumn("version", "integer", required)
    .addColumn("item_id", "text", required)
    .addColumn("item_revision", "integer", required)
    .addColumn("scores", "text")
    .addColumn("cost_usd", "double precision")
    .addColumn("input_tokens", "bigint", required)
    .addColumn("output_tokens", "bigint", required)
    .addColumn("latency_ms", "integer")
    .addColumn("judge_cost_usd", "double precision")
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
    .addColumn("eval_config_id", "text", ownedBy("eval_configs"))
    .addColumn("rating_id", "text", ownedBy("ratings"))
    .addColumn("item_revision", "integer", required)
    .addColumn("scores", "text")
    .addColumn("reason", "text")
    .addColumn("error", "text")
    .addPrimaryKeyConstraint("calibration_cells_key", ["eval_config_id", "rating_id"])
    .execute();
  await schema.createIndex("calibration_cells_by_rating").on("calibration_cells").column("rating_id").execute();

  await schema
    .createTable("generations")
    .addColumn("id", "integer", key)
    .addColumn("last", "integer", required)
    .execute();
};
