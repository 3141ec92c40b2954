import { sql } from "kysely";
import { conflict } from "../core/errors.ts";
import type { Db, Store, Tx } from "./store.ts";

/** Few enough for rows that hold a megabyte, and for Postgres's limit on parameters. */
const ROWS_PER_PAGE = 100;

/** Copies a SQLite database into an empty Postgres one, all or nothing. Both are migrated. Returns the row count. */
export async function copyDatabase(from: Store, to: Store): Promise<number> {
  // Tables were created, and rows inserted, after whatever they refer to, so that order satisfies the foreign keys.
  const { rows: tables } = await sql<{ name: string }>`
    select name from sqlite_schema
    where type = 'table' and name <> 'migrations' and name not like 'sqlite_%' order by rowid`.execute(from.db);
  return to.write(async (tx) => {
    for (const { name } of tables) {
      const { rows } = await sql`select 1 from ${sql.table(name)} limit 1`.execute(tx);
      if (rows.length > 0) throw conflict("That Postgres database already holds a workspace. Copy into an empty one.");
    }
    let copied = 0;
    for (const { name } of tables) copied += await copyTable(from.db, tx, name);
    return copied;
  });
}

async function copyTable(from: Db, to: Tx, name: string): Promise<number> {
  const table = sql.table(name);
  for (let after = 0, copied = 0; ; ) {
    const { rows } = await sql<{ _rowid: number }>`
      select rowid as _rowid, * from ${table} where rowid > ${after} order by rowid limit ${ROWS_PER_PAGE}`.execute(
      from,
    );
    const last = rows.at(-1);
    if (!last) return copied;
    const columns = Object.keys(last).slice(1).map(sql.ref);
    const values = rows.map((row) => sql`(${sql.join(Object.values(row).slice(1))})`);
    await sql`insert into ${table} (${sql.join(columns)}) values ${sql.join(values)}`.execute(to);
    after = last._rowid;
    copied += rows.length;
  }
}
