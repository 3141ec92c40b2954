import { join } from "node:path";
import { invalid, messageOf, StorageError, UserError } from "../core/errors.ts";
import { createLocalBus } from "../queue/bus.ts";
import { localTransport } from "../queue/local-transport.ts";
import { lockFolder } from "../storage/folder-lock.ts";
import { migrate } from "../storage/migrate.ts";
import { openSqlite } from "../storage/sqlite.ts";
import type { Backend, BackendContext } from "./backend.ts";

export const DATABASE_FILE = "whetstone.db";

export async function openOneMachine({ dataDir, log, onClose }: BackendContext): Promise<Backend> {
  const path = join(dataDir, DATABASE_FILE);
  try {
    onClose(lockFolder(dataDir));
    const store = openSqlite(path, log);
    onClose(store.close);
    await migrate(store);
    await store.enableShrinking();
    // With no other process to share with, a provider's own limiter is enough.
    const slots = { acquire: async () => () => {} };
    return { store, slots, bus: createLocalBus(), transport: localTransport };
  } catch (error) {
    if (error instanceof UserError || error instanceof StorageError) throw error;
    throw invalid(
      `Could not open ${path}: ${messageOf(error)}. Check the folder's permissions and free space. If the file is damaged, restore a backup.`,
    );
  }
}
