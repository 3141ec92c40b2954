import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { conflict } from "../core/errors.ts";
import { sqliteCodeOf } from "./sqlite.ts";

const SQLITE_BUSY = 5;

/**
 * Makes this process the folder's owner until the returned function is called. The lock is SQLite's file lock, which
 * the system drops when a process dies, so none is ever stale.
 */
export function lockFolder(folder: string): () => void {
  const lock = new DatabaseSync(join(folder, "lock"));
  try {
    lock.exec("pragma journal_mode = memory; begin exclusive");
  } catch (error) {
    lock.close();
    if (sqliteCodeOf(error) !== SQLITE_BUSY) throw error;
    throw conflict(
      `Another Whetstone process is using ${folder}. Run "whetstone open" for its link, stop it, or pass another --data folder.`,
    );
  }
  return () => lock.close();
}
