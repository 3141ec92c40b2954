import type { Migration } from "./migration.ts";

/** An output has one rating for each rater. Those that are stored become the first owner's. */
export const raters: Migration = async (schema) => {
  await schema
    .alterTable("ratings")
    .addColumn("rater_id", "text", (column) => column.notNull().defaultTo("owner"))
    .execute();
  await schema.alterTable("ratings").addColumn("rater_name", "text").execute();
  for (const index of ["ratings_by_output", "ratings_by_task"]) await schema.dropIndex(index).execute();
  const key = ["output_hash", "rater_id"];
  await schema
    .createIndex("ratings_by_output")
    .on("ratings")
    .columns(["item_id", ...key])
    .unique()
    .execute();
  await schema
    .createIndex("ratings_by_task")
    .on("ratings")
    .columns(["task_id", "position", ...key])
    .execute();
};
