import { inject } from "vitest";

const postgres = inject("postgres");

/** Whether this is the suites' second run, on Postgres. */
export const onPostgres = postgres !== undefined;

/** The environment that gives a data folder its database in this run. */
export async function databaseEnv(dataDir: string) {
  if (!postgres) return {};
  const { databaseFor } = await import("./postgres.ts");
  return { WHETSTONE_DATABASE_URL: await databaseFor(postgres.clusterUrl, dataDir, postgres.template) };
}
