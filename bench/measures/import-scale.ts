import type { Bench, Measure } from "../support/bench.ts";
import { ticketsFile } from "../support/evals.ts";
import { atMost, under } from "../support/figures.ts";
import { importTickets } from "../support/jobs.ts";
import { readDuring } from "../support/readers.ts";
import { byTurns, medianOf, timed } from "../support/samples.ts";
import { serve } from "../support/whetstone.ts";

/** Into a new server, which is asked for its jobs and its tasks all the while. */
async function importRows(bench: Bench, rows: number) {
  ticketsFile(bench, rows);
  const server = await serve(bench);
  const requests = { jobs: () => server.call("list_jobs", {}), tasks: () => server.call("list_tasks", {}) };
  await requests.jobs();
  const importing = timed(() => importTickets(bench, server, rows));
  const times = await readDuring(importing, requests);
  const { peakMib } = await server.usage();
  await server.stop();
  return { seconds: (await importing) / 1000, peakMib, slowestMs: Math.max(...[...times.values()].flat()) };
}

export const importScale: Measure = async function* (bench) {
  const [small, large] = await byTurns(
    3,
    () => importRows(bench, 10_000),
    () => importRows(bench, 100_000),
  );
  const name = "Import of 100,000 rows";
  const baseline = { name: "10,000 rows", value: medianOf(small, "seconds"), unit: "s" as const };
  yield atMost(`${name}: wall time`, medianOf(large, "seconds"), 12, baseline);
  yield under(`${name}: memory`, (Math.max(...large.map((run) => run.peakMib)) * 2 ** 20) / 1e6, 300, "MB");
  yield under(`${name}: slowest other request`, Math.max(...large.map((run) => run.slowestMs)), 100, "ms");
};
