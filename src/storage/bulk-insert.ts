import { type Compilable, type CompiledQuery, type Expression, sql } from "kysely";
import { chunksOf } from "../core/chunks.ts";
import type { Tx } from "./store.ts";

/** Bounds how many different statements are built and kept, and how large they are. */
const ROWS_PER_STATEMENT = 64;

export type Inserter<Row> = (tx: Tx, rows: Row[]) => Promise<void>;

/**
 * Inserts rows that all have the same columns. Building a statement costs more than running it, so the one for each
 * number of rows is built once. `build` may bind nothing but the rows' values, and one inserter serves one database.
 */
export function bulkInserter<Row extends object>(build: (tx: Tx, rows: Row[]) => Compilable): Inserter<Row> {
  const statements = new Map<number, { query: CompiledQuery; columns: Array<keyof Row> }>();
  return async (tx, all) => {
    for (const rows of chunksOf(all, ROWS_PER_STATEMENT)) {
      let statement = statements.get(rows.length);
      if (!statement) {
        statement = { query: build(tx, rows).compile(), columns: Object.keys(rows[0] ?? {}) as Array<keyof Row> };
        statements.set(rows.length, statement);
      }
      const parameters: unknown[] = [];
      for (const row of rows) for (const column of statement.columns) parameters.push(row[column]);
      await tx.executeQuery({ ...statement.query, parameters });
    }
  };
}

/** What an upsert of these rows sets: every column outside the key. */
export function replacing([row = {}]: object[], key: readonly string[]): Record<string, Expression<never>> {
  const columns = Object.keys(row).filter((column) => !key.includes(column));
  return Object.fromEntries(columns.map((column) => [column, sql.ref<never>(`excluded.${column}`)]));
}
