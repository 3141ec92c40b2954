import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openPlatform } from "../../src/platform/open.ts";
import { databaseFor, findPostgres, startCluster } from "./postgres.ts";

/** Starts the cluster for the suites' second run, with a migrated database that each test's own is a copy of. */
export default async function setup(project) {
  const cluster = await startCluster(findPostgres());
  const url = await databaseFor(cluster.url, "template");
  const dataDir = mkdtempSync(join(tmpdir(), "whetstone-test-"));
  await (await openPlatform({ dataDir, env: { WHETSTONE_DATABASE_URL: url } })).close();
  rmSync(dataDir, { recursive: true });
  project.provide("postgres", { clusterUrl: cluster.url, template: new URL(url).pathname.slice(1) });
  return cluster.remove;
}
