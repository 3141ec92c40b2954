import type { Migration } from "./migration.ts";

export const jobState: Migration = async (schema) => {
  for (const table of ["jobs", "job_slices"]) {
    await schema.alterTable(table).addColumn("reused", "integer").execute();
    await schema.alterTable(table).addColumn("waiting", "text").execute();
  }
  await schema.alterTable("job_slices").addColumn("checkpoint", "text").execute();
  await schema
    .alterTable("job_slices")
    .addColumn("crashes", "integer", (column) => column.notNull().defaultTo(0))
    .execute();
  await schema.alterTable("jobs").addColumn("sequence_id", "text").execute();
  await schema
    .alterTable("jobs")
    .addColumn("sequence_index", "integer", (column) => column.notNull().defaultTo(0))
    .execute();
};
