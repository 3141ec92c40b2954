import { Socket } from "node:net";
import { type CompiledQuery, Kysely, PostgresDialect } from "kysely";
import pg from "pg";
import { codeOf, messageOf, StorageError } from "../core/errors.ts";
import { createStore, type Db, type Store, storageFull } from "./store.ts";
import type { Tables } from "./tables/index.ts";

/** Postgres ends the sessions of a process that is silent this long, which frees its locks and so its work. */
export const FROZEN_AFTER_MS = 10_000;
/** It covers the wait for a place in a pool too. */
const CONNECT_TIMEOUT_MS = 30_000;
const READERS = 4;
const WRITERS = 6;

const DISK_FULL = "53100";
/** A broken connection, a shutdown, a session ended as frozen, or a server that has become a standby. */
const SESSION_LOST = /^(08|57P|25P03|25006)/;

/** All of this process's connections to Postgres. */
export interface Link {
  config: pg.ClientConfig;
  /** Breaks every one. A query to a server that has vanished would otherwise wait until TCP gives up, if it ever does. */
  hangUp(): void;
}

export function linkTo(url: string): Link {
  const sockets = new Set<Socket>();
  return {
    config: {
      connectionString: url,
      application_name: "whetstone",
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: FROZEN_AFTER_MS,
      stream() {
        const socket: Socket = new Socket().once("close", () => sockets.delete(socket));
        sockets.add(socket);
        return socket;
      },
    },
    hangUp() {
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** `setUp` is SQL for each new connection. Settings are made there, since PgBouncer refuses them in a start-up packet. */
export function openPool(config: pg.PoolConfig, setUp = ""): pg.Pool {
  const onConnect = (client: pg.ClientBase) =>
    client.query(`set idle_in_transaction_session_timeout = ${FROZEN_AFTER_MS}; ${setUp}`);
  // A lost connection fails the query that uses it, and the pool replaces it. Unheard, the event would end the process.
  const ignore = (): void => {};
  return new pg.Pool({ ...config, onConnect })
    .on("error", ignore)
    .on("connect", (client) => client.on("error", ignore));
}

/** Readers have a pool of their own, or a transaction that reads could wait for those that wait for its locks. */
export const openPostgres = (link: Link): Store =>
  createStore("postgres", openDb(link, READERS), openDb(link, WRITERS));

function openDb({ config }: Link, max: number): Db {
  const types = new pg.TypeOverrides();
  // Times, tokens and sums all fit a double, and SQLite returns them as numbers too.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  const pool = openPool({ ...config, types, max });

  const dialect = new PostgresDialect({
    pool: {
      connect: () => pool.connect().catch((error: unknown) => Promise.reject(unavailable(error))),
      end: () => pool.end(),
    },
    async onCreateConnection(connection) {
      const execute = connection.executeQuery.bind(connection);
      connection.executeQuery = <Row>(query: CompiledQuery) =>
        execute<Row>(query).catch((error: unknown) => Promise.reject(explained(error)));
    },
  });
  return new Kysely<Tables>({ dialect });
}

function explained(error: unknown): unknown {
  if (!(error instanceof pg.DatabaseError)) return error instanceof TypeError ? error : unavailable(error);
  if (error.code === DISK_FULL) return storageFull(error);
  return SESSION_LOST.test(error.code ?? "") ? unavailable(error) : error;
}

export function unavailable(cause: unknown): StorageError {
  // A name with several addresses fails with one error for each, and no message of its own.
  const reason = cause instanceof AggregateError ? codeOf(cause) : messageOf(cause);
  return new StorageError(
    "storage_unavailable",
    `Postgres can't be used: ${reason}. Check that it is running and that WHETSTONE_DATABASE_URL is right, then try again.`,
    { cause },
  );
}
