import { type Migration, required } from "./migration.ts";

export const providers: Migration = async (schema) => {
  await schema.alterTable("providers").addColumn("timeout_seconds", "integer").execute();
  // Null in the rows that are there already, which may be compatible servers under names that are now built in.
  await schema.alterTable("providers").addColumn("built_in", "integer").execute();
  await schema
    .createTable("server_adaptations")
    .addColumn("address", "text", required)
    .addColumn("model", "text", required)
    .addColumn("name", "text", required)
    .addPrimaryKeyConstraint("server_adaptations_key", ["address", "model", "name"])
    .execute();
};
