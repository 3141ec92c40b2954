import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { DATABASE_FILE, openPlatform } from "../../src/platform/open.ts";
import { tempDir } from "./files.ts";

const postgres = inject("postgres");

/** Whether this is the suites' second run, on Postgres. */
export const onPostgres = postgres !== undefined;

/** The environment that gives a data folder its database in this run. */
export async function databaseEnv(dataDir: string) {
  if (!postgres) return {};
  const { databaseFor } = await import("./postgres.ts");
  return { WHETSTONE_DATABASE_URL: await databaseFor(postgres.clusterUrl, dataDir, postgres.template) };
}

let emptyDatabase: Promise<Buffer> | undefined;

async function migrateOnce() {
  const dataDir = tempDir();
  await (await openPlatform({ dataDir, env: {} })).close();
  return readFileSync(join(dataDir, DATABASE_FILE));
}

/** A new data folder. On SQLite it holds a copy of an empty database, since migrating takes longer than many tests do. */
export async function newDataDir() {
  const dataDir = tempDir();
  if (onPostgres) return dataDir;
  emptyDatabase ??= migrateOnce();
  writeFileSync(join(dataDir, DATABASE_FILE), await emptyDatabase, { mode: 0o600 });
  return dataDir;
}
