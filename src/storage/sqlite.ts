import { chmodSync, closeSync, openSync, statSync } from "node:fs";
import { DatabaseSync, type StatementSyncInstance } from "@photostructure/sqlite";
import { Mutex } from "async-mutex";
import {
  type CompiledQuery,
  type DatabaseConnection,
  type Driver,
  Kysely,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from "kysely";
import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { codeOf, messageOf, StorageError } from "../core/errors.ts";
import { manageSpace } from "./sqlite-space.ts";
import { createStore, type Store, storageFull } from "./store.ts";
import type { Tables } from "./tables/index.ts";

const CACHED_STATEMENTS = 300;
/** SQLite's fixed words, since the driver gives no result code where a statement returns rows. */
const NO_ROOM = /^(database or disk is full|disk I\/O error)/;
const DAMAGED = /^database disk image is malformed/;

/** `secure_delete = fast` zeroes deleted text in pages that stay in use. Freed pages are cut off the file instead. */
const WRITER_PRAGMAS =
  "pragma journal_mode = wal; pragma synchronous = full; pragma foreign_keys = on; pragma secure_delete = fast";

interface Prepared {
  statement: StatementSyncInstance;
  /** Set where the statement returns rows. */
  toRow: ReturnType<typeof rowMaker> | undefined;
}

type Handle = ReturnType<typeof openHandle>;

export function openSqlite(path: string, log: Logger): Store & { enableShrinking(): Promise<void> } {
  // The file holds API keys. SQLite gives new log files the same mode.
  closeSync(openSync(path, "a", 0o600));
  for (const file of [path, `${path}-wal`]) keepPrivate(file);
  // Only a new file can be made to shrink in steps without being rewritten.
  const isNew = statSync(path).size === 0;
  const writer = openHandle(path, `${isNew ? "pragma auto_vacuum = incremental;" : ""} ${WRITER_PRAGMAS}`);
  // Items and results are indexed by hash, so a batch of inserts touches more pages than the default 2 MiB holds.
  writer.exec("pragma cache_size = -8192");
  const reader = openHandle(path, "pragma query_only = on");
  const writeLock = new Mutex();
  const { space, growReserve, enableShrinking } = manageSpace(path, writer, writeLock, log);
  const db = new Kysely<Tables>({
    dialect: {
      createDriver: () => createDriver(writer, reader, writeLock, growReserve),
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (kysely) => new SqliteIntrospector(kysely),
    },
  });
  return { ...createStore("sqlite", db, db, space), enableShrinking };
}

/** A restored or unpacked file has whatever mode its journey gave it. */
function keepPrivate(path: string): void {
  try {
    chmodSync(path, 0o600);
  } catch (error) {
    // It is absent, is another user's to share, or is on a disk that has no modes.
    if (!["ENOENT", "EPERM", "ENOTSUP"].includes(String(codeOf(error)))) throw error;
  }
}

/**
 * Transactions take turns on one handle, and everything else reads from a second. As on Postgres,
 * a read therefore neither waits for an open transaction nor sees its writes.
 */
function createDriver(writer: Handle, reader: Handle, writeLock: Mutex, afterCommit: () => void): Driver {
  const releases = new Map<DatabaseConnection, () => void>();

  /** SQLite rolls back by itself on a full disk. If that error was caught, the next statements would each commit alone. */
  function stillWriting(): Handle {
    if (!writer.inTransaction()) throw storageFull("The transaction was rolled back");
    return writer;
  }

  return {
    init: async () => {},
    async acquireConnection() {
      const connection: DatabaseConnection = {
        async executeQuery(query) {
          if (!releases.has(connection)) return reader.run(query);
          return stillWriting().run(query);
        },
        streamQuery() {
          throw new Error("Read in pages: an open cursor would pin the write-ahead log");
        },
      };
      return connection;
    },
    async beginTransaction(connection) {
      releases.set(connection, await writeLock.acquire());
      writer.run({ sql: "begin immediate", parameters: [] });
    },
    async commitTransaction() {
      stillWriting().run({ sql: "commit", parameters: [] });
      afterCommit();
    },
    async rollbackTransaction() {
      if (writer.inTransaction()) writer.run({ sql: "rollback", parameters: [] });
    },
    async releaseConnection(connection) {
      releases.get(connection)?.();
      releases.delete(connection);
    },
    async destroy() {
      const release = await writeLock.acquire();
      reader.close();
      writer.close();
      release();
    },
  };
}

/**
 * The driver's own row objects are hash tables, and so is a wide row that grows from `{}`. Those take more
 * memory, and twice as long to make and to copy.
 */
function rowMaker(columns: string[]): (values: unknown[]) => unknown {
  const blank: Record<string, unknown> = Object.fromEntries(columns.map((column) => [column, null]));
  return (values) => {
    const row = { ...blank };
    columns.forEach((column, index) => {
      row[column] = values[index];
    });
    return row;
  };
}

function explained(error: unknown, path: string): unknown {
  if (DAMAGED.test(messageOf(error))) {
    const message = `${path} is damaged. Stop Whetstone, and restore a backup into an empty folder.`;
    return new StorageError("storage_unavailable", message, { cause: error });
  }
  return NO_ROOM.test(messageOf(error)) ? storageFull(error) : error;
}

function openHandle(path: string, pragmas: string) {
  const handle = new DatabaseSync(path, { timeout: 5000 });
  handle.exec(pragmas);
  const cache = new LRUCache<string, Prepared>({ max: CACHED_STATEMENTS });

  function prepare(sql: string): Prepared {
    let prepared = cache.get(sql);
    if (!prepared) {
      const statement = handle.prepare(sql);
      statement.setReturnArrays(true);
      const columns = statement.columns().map(({ name }) => name);
      prepared = { statement, toRow: columns.length > 0 ? rowMaker(columns) : undefined };
      cache.set(sql, prepared);
    }
    return prepared;
  }

  return {
    run<Row>({ sql, parameters }: Pick<CompiledQuery, "sql" | "parameters">): QueryResult<Row> {
      if (!handle.isOpen) throw new Error("The database is closed");
      try {
        const { statement, toRow } = prepare(sql);
        if (toRow) return { rows: statement.all(...parameters).map(toRow) as Row[] };
        return { rows: [], numAffectedRows: BigInt(statement.run(...parameters).changes) };
      } catch (error) {
        throw explained(error, path);
      }
    },
    exec(sql: string): void {
      try {
        if (handle.isOpen) handle.exec(sql);
      } catch (error) {
        throw explained(error, path);
      }
    },
    /** The value of a numeric pragma. Zero once the database is closed. */
    pragma: (name: string): number => (handle.isOpen ? Number(prepare(`pragma ${name}`).statement.all()[0][0]) : 0),
    inTransaction: (): boolean => handle.isOpen && handle.isTransaction,
    close(): void {
      cache.clear();
      if (handle.isOpen) handle.close();
    },
  };
}
