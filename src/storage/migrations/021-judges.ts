import { key, type Migration } from "./migration.ts";

export const judges: Migration = async (schema) => {
  await schema.createTable("open_scorers").addColumn("fingerprint", "text", key).execute();
  await schema.alterTable("cells").addColumn("details", "text").execute();
};
