import { sql } from "kysely";
import { conflict } from "../core/errors.ts";
import { MIGRATIONS } from "./migrations/index.ts";
import type { Store } from "./store.ts";

const MIGRATION_LOCK = 0x57686574;

/** Applies the missing migrations in one transaction, so that a crash leaves the old format or the new one. */
export async function migrate(store: Store): Promise<void> {
  await store.write(async (tx) => {
    // Processes that start together take turns, and all but the first find nothing to do.
    if (store.engine === "postgres") await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK})`.execute(tx);
    await tx.schema
      .createTable("migrations")
      .ifNotExists()
      .addColumn("version", "integer", (column) => column.primaryKey())
      .execute();
    const applied = (await tx.selectFrom("migrations").select("version").execute()).length;
    if (applied > MIGRATIONS.length) {
      throw conflict(
        `This database was written by a newer Whetstone (format ${applied}; this one reads up to ${MIGRATIONS.length}). Upgrade Whetstone to open it.`,
      );
    }
    const bytes = store.engine === "postgres" ? "bytea" : "blob";
    for (const [index, migration] of MIGRATIONS.entries()) {
      if (index < applied) continue;
      await migration(tx.schema, { bytes }, async (query) => (await query.execute(tx)).rows);
      await tx
        .insertInto("migrations")
        .values({ version: index + 1 })
        .execute();
    }
  });
}
