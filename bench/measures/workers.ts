import { databaseFor, findPostgres, startCluster } from "../../tests/support/postgres.ts";
import type { Bench, Measure } from "../support/bench.ts";
import { againstModel } from "../support/evals.ts";
import { timesAsFast } from "../support/figures.ts";
import { importTickets, runJob } from "../support/jobs.ts";
import { newFolder, start, stopAll } from "../support/processes.ts";
import { repeat, timed } from "../support/samples.ts";
import { TEMPLATE } from "../support/tickets.ts";
import { serve, whetstone } from "../support/whetstone.ts";

const ITEMS = 2400;
const CALLS_PER_WORKER = 16;

/** The same job each time, in a new database. The server takes no work itself. */
async function secondsWith(bench: Bench, clusterUrl: string, count: number): Promise<number> {
  const env = { WHETSTONE_DATABASE_URL: await databaseFor(clusterUrl, `${count} workers`) };
  const server = await serve(bench, { env: { ...env, WHETSTONE_WORKER_CONCURRENCY: "0" } });
  await repeat(count, () => {
    const args = whetstone(bench, "worker", "--data", newFolder(bench), "--concurrency", String(CALLS_PER_WORKER));
    return start(bench, args, { env }).printed(/taking work/);
  });
  const task_id = await importTickets(bench, server, ITEMS);
  const evaluation = await server.call("create_eval", { task_id, name: "Accuracy", judge: { type: "exact" } });
  const ms = await againstModel(bench, ITEMS, async (base_url) => {
    const config = await server.call("create_run_config", {
      task_id,
      model: "custom/slow",
      base_url,
      template: TEMPLATE,
    });
    const run = { eval_id: evaluation.id, run_config_id: config.id, concurrency: 3 * CALLS_PER_WORKER };
    return timed(() => runJob(server, run));
  });
  await stopAll();
  return ms / 1000;
}

export const workers: Measure = async function* (bench) {
  const initdb = findPostgres();
  if (!initdb) throw new Error("This measure needs Postgres.");
  const cluster = await startCluster(initdb, { durable: true });
  try {
    const one = await secondsWith(bench, cluster.url, 1);
    const three = await secondsWith(bench, cluster.url, 3);
    const name = "Three workers on Postgres, 2,400 items at 200 ms";
    yield timesAsFast(name, three, 2.5, { name: "one worker", value: one, unit: "s" });
  } finally {
    await stopAll();
    await cluster.remove();
  }
};
