import type { Migration } from "./migration.ts";

export const targets: Migration = async (schema) => {
  await schema.alterTable("run_configs").addColumn("default_max_tokens", "integer").execute();
  await schema
    .alterTable("tool_servers")
    .addColumn("revision", "integer", (column) => column.notNull().defaultTo(0))
    .execute();
};
