import type { Migration } from "./migration.ts";

export const agents: Migration = async (schema) => {
  await schema.alterTable("run_configs").addColumn("described_tools", "text").execute();
  await schema.alterTable("run_configs").addColumn("simulated_user", "text").execute();
};
