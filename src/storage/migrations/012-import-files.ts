import type { Migration } from "./migration.ts";

export const importFiles: Migration = async (schema) => {
  await schema.alterTable("imports").addColumn("sha256", "text").execute();
};
