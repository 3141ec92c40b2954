import type { SchemaModule } from "kysely";
import type { Migration } from "./migration.ts";

export const models: Migration = async (schema) => {
  for (const table of ["settings", "secrets"]) {
    await schema
      .createTable(table)
      .addColumn("name", "text", (column) => column.primaryKey())
      .addColumn("value", "text", (column) => column.notNull())
      .execute();
  }
  await schema
    .createTable("providers")
    .addColumn("name", "text", (column) => column.primaryKey())
    .addColumn("base_url", "text")
    .addColumn("max_concurrency", "integer")
    .execute();
  await schema
    .createTable("model_overrides")
    .addColumn("model", "text", (column) => column.primaryKey())
    .addColumn("price", "text")
    .addColumn("context_window", "integer")
    .execute();
  await schema
    .createTable("grants")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("parent_id", "text")
    .addColumn("root_id", "text", (column) => column.notNull())
    .addColumn("usd", "double precision")
    .addColumn("tokens", "bigint")
    .execute();
  await amounts(schema, "reservations")
    .addColumn("firm", "integer", (column) => column.notNull())
    .addColumn("updated_at", "bigint", (column) => column.notNull())
    .execute();
  await amounts(schema, "spend")
    .addColumn("unpriced_tokens", "bigint", (column) => column.notNull())
    .addColumn("unconfirmed_usd", "double precision", (column) => column.notNull())
    .addColumn("unconfirmed_tokens", "bigint", (column) => column.notNull())
    .execute();
  await schema.createIndex("grants_by_root").on("grants").column("root_id").execute();
  for (const column of ["root_id", "conversation_id", "job_id"]) {
    await schema.createIndex(`spend_by_${column}`).on("spend").column(column).execute();
  }
};

const amounts = (schema: SchemaModule, table: string) =>
  schema
    .createTable(table)
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("holder_id", "text", (column) => column.notNull())
    .addColumn("grant_id", "text")
    .addColumn("root_id", "text")
    .addColumn("conversation_id", "text")
    .addColumn("job_id", "text")
    .addColumn("usd", "double precision", (column) => column.notNull())
    .addColumn("tokens", "bigint", (column) => column.notNull());
