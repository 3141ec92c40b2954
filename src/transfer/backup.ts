import { closeSync, existsSync, fsyncSync, mkdtempSync, openSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { conflict, invalid, messageOf, StorageError } from "../core/errors.ts";
import type { ToolSecrets } from "../core/workspace/tools.ts";
import { toJson } from "../storage/json.ts";

const NO_SECRETS = toJson<ToolSecrets>({});

/** The assistant's extra headers often hold a gateway's key. */
const REMOVE_HEADERS = `
  update settings set value = json_remove(value, '$.extra_headers') where name like '%_parameters';
  update conversations set control = json_remove(control, '$.parameters.extra_headers') where control like '%extra_headers%';
  update conversation_events set event = json_remove(event, '$.parameters.extra_headers') where type = 'parameters_changed'`;

/**
 * Copies a SQLite workspace as it was at one moment, less its secrets, and returns the copy's size. It is meant for
 * a process of its own: it blocks that one, while a server on the same file goes on reading and writing.
 */
export function backUp(database: string, target: string): number {
  if (existsSync(target)) throw conflict(`${target} exists already. Remove it, or choose another name.`);
  if (!existsSync(dirname(target))) throw invalid(`There is no folder ${dirname(target)}. Make it first.`);

  const scratch: string[] = [];
  const fileBeside = (path: string): string => {
    const folder = mkdtempSync(join(dirname(path), ".whetstone-backup-"));
    scratch.push(folder);
    closeSync(openSync(join(folder, "copy"), "w", 0o600));
    return join(folder, "copy");
  };
  try {
    // The first copy has the keys, so it stays in the data folder. The second has no trace of them in its free pages.
    const [snapshot, clean] = [fileBeside(database), fileBeside(target)];
    copy(database, snapshot);
    copy(
      snapshot,
      clean,
      `delete from secrets; update tool_servers set secrets = ${literal(NO_SECRETS)}; ${REMOVE_HEADERS}`,
    );
    flush(clean);
    renameSync(clean, target);
    return statSync(target).size;
  } catch (cause) {
    const message = `${database} could not be copied to ${target}: ${messageOf(cause)}. Check that it is a Whetstone database, and the disk's space and permissions.`;
    throw new StorageError("storage_full", message, { cause });
  } finally {
    for (const folder of scratch) rmSync(folder, { recursive: true, force: true });
  }
}

const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** It binds no parameter: a prepared statement keeps its file open until it is collected, and Windows removes none such. */
function copy(from: string, to: string, first = ""): void {
  const handle = new DatabaseSync(from, { timeout: 5000 });
  try {
    handle.exec(`${first}; vacuum into ${literal(to)}`);
  } finally {
    handle.close();
  }
}

function flush(path: string): void {
  const file = openSync(path, "r+");
  fsyncSync(file);
  closeSync(file);
}
