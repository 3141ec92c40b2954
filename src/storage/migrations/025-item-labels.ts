import { sql } from "kysely";
import type { Migration } from "./migration.ts";

export const itemLabels: Migration = async (schema, _types, execute) => {
  const items = schema.alterTable("items");
  await items.addColumn("also_accepted", "text").execute();
  for (const flag of ["synthetic", "confirmed"]) {
    await items.addColumn(flag, "integer", (column) => column.notNull().defaultTo(0)).execute();
  }
  await execute(sql`update items set synthetic = 1 where origin = 'agent'`);
};
