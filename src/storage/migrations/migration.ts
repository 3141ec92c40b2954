import type { ColumnBuilderCallback, SchemaModule } from "kysely";

/**
 * Both databases run the same migration, so it keeps to `text`, `integer` (also for booleans), `bigint` (times and
 * tokens), `double precision` and `types.bytes`. A released migration never changes.
 */
export type Migration = (schema: SchemaModule, types: { bytes: "blob" | "bytea" }) => Promise<void>;

export const key: ColumnBuilderCallback = (column) => column.primaryKey().notNull();
export const required: ColumnBuilderCallback = (column) => column.notNull();

/** A row that is deleted with its owner. */
export const ownedBy =
  (table: string): ColumnBuilderCallback =>
  (column) =>
    column.notNull().references(`${table}.id`).onDelete("cascade");
