import type { SchemaModule } from "kysely";

/**
 * Both databases run the same migration, so it keeps to `text`, `integer` (also for booleans), `bigint` (times and
 * tokens), `double precision` and `types.bytes`. A released migration never changes.
 */
export type Migration = (schema: SchemaModule, types: { bytes: "blob" | "bytea" }) => Promise<void>;
