import { type Migration, ownedBy, required } from "./migration.ts";

export const optimiser: Migration = async (schema) => {
  await schema
    .createTable("optimisations")
    .addColumn("id", "text", (column) => ownedBy("jobs")(column).primaryKey())
    .addColumn("task_id", "text", ownedBy("tasks"))
    .addColumn("cases", "text", required)
    .addColumn("search", "text", required)
    .addColumn("progress", "text", required)
    .execute();
  await schema.createIndex("optimisations_by_task").on("optimisations").column("task_id").execute();

  await schema
    .createTable("optimisation_candidates")
    .addColumn("optimisation_id", "text", ownedBy("optimisations"))
    .addColumn("number", "integer", required)
    .addColumn("summary", "text", required)
    .addColumn("details", "text", required)
    .addPrimaryKeyConstraint("optimisation_candidates_key", ["optimisation_id", "number"])
    .execute();

  await schema
    .createTable("search_results")
    .addColumn("task_id", "text", ownedBy("tasks"))
    .addColumn("cache_table", "text", required)
    .addColumn("key", "text", required)
    .addPrimaryKeyConstraint("search_results_key", ["task_id", "cache_table", "key"])
    .execute();
};
