import { Kysely, PostgresDialect } from "kysely";
import pg from "pg";
import { createStore, type Store } from "./store.ts";
import type { Tables } from "./tables/index.ts";

/** A process that freezes inside a transaction would hold its row locks, and so its work, for good. */
const FROZEN_AFTER_MS = 10_000;
const CONNECT_TIMEOUT_MS = 30_000;

export function openPostgres(url: string): Store {
  const types = new pg.TypeOverrides();
  // Times, tokens and sums all fit a double, and SQLite returns them as numbers too.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  const pool = new pg.Pool({
    connectionString: url,
    application_name: "whetstone",
    idle_in_transaction_session_timeout: FROZEN_AFTER_MS,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    types,
  });
  // A lost connection fails the query that uses it, and the pool replaces it. Unheard, the event would end the process.
  const ignore = (): void => {};
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  return createStore("postgres", new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) }));
}
