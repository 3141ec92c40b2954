import type { ColumnBuilderCallback, RawBuilder, SchemaModule } from "kysely";

/**
 * Both databases run the same migration, so it keeps to `text`, `integer` (also for booleans), `bigint` (times and
 * tokens), `double precision` and `types.bytes`. A released migration never changes.
 */
export type Migration = (
  schema: SchemaModule,
  types: { bytes: "blob" | "bytea" },
  /** Runs SQL on stored rows, and returns those that it selects. The tables' types are today's, so they aren't used. */
  execute: <Row>(query: RawBuilder<Row>) => Promise<Row[]>,
) => Promise<void>;

export const key: ColumnBuilderCallback = (column) => column.primaryKey().notNull();
export const required: ColumnBuilderCallback = (column) => column.notNull();

/** A row that is deleted with its owner. */
export const ownedBy =
  (table: string): ColumnBuilderCallback =>
  (column) =>
    column.notNull().references(`${table}.id`).onDelete("cascade");
