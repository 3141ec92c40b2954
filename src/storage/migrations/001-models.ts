import type { SchemaModule } from "kysely";
import { key, type Migration, required } from "./migration.ts";

export const models: Migration = async (schema) => {
  for (const table of ["settings", "secrets"]) {
    await schema.createTable(table).addColumn("name", "text", key).addColumn("value", "text", required).execute();
  }
  await schema
    .createTable("providers")
    .addColumn("name", "text", key)
    .addColumn("base_url", "text")
    .addColumn("max_concurrency", "integer")
    .execute();
  await schema
    .createTable("model_overrides")
    .addColumn("model", "text", key)
    .addColumn("price", "text")
    .addColumn("context_window", "integer")
    .execute();
  await schema
    .createTable("grants")
    .addColumn("id", "text", key)
    .addColumn("parent_id", "text")
    .addColumn("root_id", "text", required)
    .addColumn("usd", "double precision")
    .addColumn("tokens", "bigint")
    .execute();
  await amounts(schema, "reservations")
    .addColumn("firm", "integer", required)
    .addColumn("updated_at", "bigint", required)
    .execute();
  await amounts(schema, "spend")
    .addColumn("unpriced_tokens", "bigint", required)
    .addColumn("unconfirmed_usd", "double precision", required)
    .addColumn("unconfirmed_tokens", "bigint", required)
    .execute();
  await schema.createIndex("grants_by_root").on("grants").column("root_id").execute();
  for (const column of ["root_id", "conversation_id", "job_id"]) {
    await schema.createIndex(`spend_by_${column}`).on("spend").column(column).execute();
  }
};

const amounts = (schema: SchemaModule, table: string) =>
  schema
    .createTable(table)
    .addColumn("id", "text", key)
    .addColumn("holder_id", "text", required)
    .addColumn("grant_id", "text")
    .addColumn("root_id", "text")
    .addColumn("conversation_id", "text")
    .addColumn("job_id", "text")
    .addColumn("usd", "double precision", required)
    .addColumn("tokens", "bigint", required);
