import { key, type Migration, required } from "./migration.ts";

/** In every new column, null stands for the first owner, who made all that was stored before. */
export const people: Migration = async (schema) => {
  await schema
    .createTable("people")
    .addColumn("id", "text", key)
    .addColumn("number", "integer", required)
    .addColumn("name", "text", required)
    .addColumn("role", "text", required)
    .addColumn("token_hash", "text", (column) => column.unique())
    .addColumn("monthly_ceiling", "text")
    .addColumn("revoked_at", "bigint")
    .execute();
  for (const table of ["conversations", "reservations", "spend"]) {
    await schema.alterTable(table).addColumn("person_id", "text").execute();
  }
  await schema.alterTable("spend").addColumn("month", "text").execute();
  await schema.createIndex("spend_by_person").on("spend").columns(["person_id", "month"]).execute();
  for (const column of ["started_by_person", "payer_person"]) {
    await schema.alterTable("jobs").addColumn(column, "text").execute();
  }
};
