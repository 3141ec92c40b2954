import { formatCount } from "../../src/core/format.ts";
import { COMMON_MASKS, type Mask } from "../../src/core/traces/settings.ts";
import type { Bench, Measure } from "../support/bench.ts";
import { timeToShow } from "../support/browser.ts";
import { atLeast, type Figure, under } from "../support/figures.ts";
import { newFolder } from "../support/processes.ts";
import { readDuring } from "../support/readers.ts";
import { expectCount, median, percentile, repeat, timed } from "../support/samples.ts";
import { sendSpans } from "../support/spans.ts";
import { serve } from "../support/whetstone.ts";

const SPANS = 1_000_000;
const SPANS_A_SECOND = 2000;
const MASKED_SHARE = 0.05;

/** Into a new server, which is asked for its tasks and its latest traces all the while. */
async function* receive(bench: Bench, dataDir: string, spans: number, masks: Mask[]): AsyncGenerator<Figure> {
  const server = await serve(bench, { dataDir });
  await server.call("update_trace_settings", { retention_mib: 100_000, masks });
  const requests = { tasks: () => server.call("list_tasks", {}), traces: () => server.call("list_traces", {}) };
  await requests.traces();
  const before = await server.usage();
  const sending = timed(() => sendSpans(server, spans));
  const times = [...(await readDuring(sending, requests)).values()].flat();
  const after = await server.usage();
  expectCount("spans", (await server.call("get_trace_overview", {})).stored?.span_count ?? 0, spans);
  await server.stop();

  const name = `Receiving ${formatCount(spans)} spans${masks.length > 0 ? ` with ${masks.length} masks` : ""}`;
  yield atLeast(`${name}: spans a second`, spans / ((await sending) / 1000), SPANS_A_SECOND);
  yield atLeast(
    `${name}: spans a second of the server's CPU`,
    spans / (after.cpuSeconds - before.cpuSeconds),
    SPANS_A_SECOND,
  );
  yield under(`${name}: p99 of other requests`, percentile(times, 0.99), 100, "ms");
  yield under(`${name}: longest stall`, after.stallMs, 100, "ms");
}

export const traces: Measure = async function* (bench) {
  const dataDir = newFolder(bench);
  const wholeTraces = (spans: number): number => Math.ceil(spans / 5) * 5;
  const spans = wholeTraces(bench.spans ?? SPANS);
  yield* receive(bench, dataDir, spans, []);
  yield* receive(bench, newFolder(bench), wholeTraces(spans * MASKED_SHARE), COMMON_MASKS);

  const name = `Traces page at ${formatCount(spans)} spans`;
  const times = await repeat(3, async () => {
    // A new server each time, so that it has nothing remembered.
    const server = await serve(bench, { dataDir });
    const ms = await timeToShow(server, "/traces", "table", "can I return these boots?");
    await server.stop();
    return ms;
  });
  yield under(`${name}: first rows`, median(times), 1000, "ms");

  const server = await serve(bench, { dataDir });
  await server.usage();
  const searchMs = await timed(() => server.call("list_traces", { search: "no trace says this" }));
  yield under(`${name}: a search that finds nothing`, searchMs / 1000, 10, "s");
  yield under(`${name}: longest stall in that search`, (await server.usage()).stallMs, 100, "ms");
};
