import { type Compilable, type CompiledQuery, type Expression, sql } from "kysely";
import type { Tx } from "./store.ts";

/** Every statement is kept, here and in the database, so rows go in runs of only a few lengths. */
const ROWS_PER_STATEMENT = [64, 32, 16, 8, 4, 2, 1];

export type Inserter<Row> = (tx: Tx, rows: Row[]) => Promise<void>;

/**
 * Inserts rows that all have the same columns. Building a statement costs more than running it, so the one for each
 * number of rows is built once. `build` may bind nothing but the rows' values, and one inserter serves one database.
 */
export function bulkInserter<Row extends object>(build: (tx: Tx, rows: Row[]) => Compilable): Inserter<Row> {
  const statements = new Map<number, { query: CompiledQuery; columns: Array<keyof Row> }>();
  return async (tx, all) => {
    for (const rows of inRuns(all)) {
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

function* inRuns<Row>(rows: Row[]): Generator<Row[]> {
  let start = 0;
  for (const length of ROWS_PER_STATEMENT) {
    for (; start + length <= rows.length; start += length) yield rows.slice(start, start + length);
  }
}

/** What an upsert of these rows sets: every column outside the key. */
export function replacing([row = {}]: object[], key: readonly string[]): Record<string, Expression<never>> {
  const columns = Object.keys(row).filter((column) => !key.includes(column));
  return Object.fromEntries(columns.map((column) => [column, sql.ref<never>(`excluded.${column}`)]));
}
