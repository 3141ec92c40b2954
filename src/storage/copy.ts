import { DatabaseSync } from "@photostructure/sqlite";
import { sql } from "kysely";
import { z } from "zod";
import { conflict } from "../core/errors.ts";
import type { Store, Tx } from "./store.ts";

/** One statement stays well under Postgres's limit on parameters, and small in memory. */
const MOST_VALUES = 20_000;
const MOST_BYTES = 4 * 2 ** 20;

const TABLES = `select name from sqlite_schema
  where type = 'table' and name <> 'migrations' and name not like 'sqlite_%' order by rowid`;

type Row = Record<string, unknown>;

/** Copies a SQLite file into an empty Postgres database, all or nothing. Both are migrated. Returns the row count. */
export async function copyDatabase(path: string, to: Store): Promise<number> {
  const from = new DatabaseSync(path, { readOnly: true });
  try {
    // Tables were created, and rows inserted, after whatever they refer to, so that order satisfies the foreign keys.
    const tables = from.prepare(TABLES).all();
    const names = tables.map(({ name }) => z.string().parse(name));
    return await to.write(async (tx) => {
      for (const name of names) await claimEmpty(tx, name);
      let copied = 0;
      for (const name of names) {
        const table = sql.table(name);
        const select = from.prepare(`select * from "${name}" not indexed`);
        for (const rows of inBatches(select.iterate())) {
          // Asked for inside the loop, because the driver crashes if a statement is collected before its iterator.
          const columns = select.columns().map((column) => sql.ref(column.name));
          const values = rows.map((row) => sql`(${sql.join(Object.values(row))})`);
          await sql`insert into ${table} (${sql.join(columns)}) values ${sql.join(values)}`.execute(tx);
          copied += rows.length;
        }
        // Until then Postgres would plan its queries for an empty table.
        await sql`analyze ${table}`.execute(tx);
      }
      return copied;
    });
  } finally {
    from.close();
  }
}

async function claimEmpty(tx: Tx, name: string): Promise<void> {
  await sql`lock table ${sql.table(name)} in exclusive mode`.execute(tx);
  const { rows } = await sql`select 1 from ${sql.table(name)} limit 1`.execute(tx);
  if (rows.length > 0) throw conflict("That Postgres database already holds a workspace. Copy into an empty one.");
}

function* inBatches(rows: Iterable<Row>): Generator<Row[]> {
  let batch: Row[] = [];
  let bytes = 0;
  for (const row of rows) {
    const values = Object.values(row);
    for (const value of values) bytes += typeof value === "string" || value instanceof Uint8Array ? value.length : 8;
    if (batch.push(row) * values.length < MOST_VALUES && bytes < MOST_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
