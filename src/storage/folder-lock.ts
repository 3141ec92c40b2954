import { join } from "node:path";
import { DatabaseSync, type DatabaseSyncInstance } from "@photostructure/sqlite";
import { conflict, invalid, messageOf } from "../core/errors.ts";

const SQLITE_BUSY = 5;
const SQLITE_NOTADB = 26;

/** SQLite's primary result code, if `error` came from it. */
const sqliteCodeOf = (error: unknown): number | undefined =>
  error instanceof Error && "errcode" in error ? Number(error.errcode) & 0xff : undefined;

/**
 * Makes this process the folder's owner until the returned function is called. The lock is SQLite's file lock, which
 * the system drops when a process dies, so none is ever stale.
 */
export function lockFolder(folder: string): () => void {
  const path = join(folder, "lock");
  let lock: DatabaseSyncInstance | undefined;
  try {
    lock = new DatabaseSync(path);
    lock.exec("pragma journal_mode = memory; begin exclusive");
    return () => lock?.close();
  } catch (error) {
    lock?.close();
    switch (sqliteCodeOf(error)) {
      case SQLITE_BUSY:
        throw conflict(
          `Another Whetstone process is using ${folder}. If it is a server, "whetstone open" prints its link. If it is a command, let it end: commands run side by side only while "whetstone serve" does. Or pass another --data folder.`,
        );
      case SQLITE_NOTADB:
        throw invalid(`${path} should be an empty file. Remove it, or pass another --data folder.`);
      default:
        throw invalid(
          `Could not lock ${path}: ${messageOf(error)}. Check that you may write to the folder, and that its disk has room.`,
        );
    }
  }
}
