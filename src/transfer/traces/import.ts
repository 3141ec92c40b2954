import { chunksOf } from "../../core/chunks.ts";
import { invalid, UserError } from "../../core/errors.ts";
import type { TracesImported } from "../../core/traces/traces.ts";
import type { ReadOptions } from "../../core/transfer/imports.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import { decideNow } from "../../traces/hold-back.ts";
import type { Traces } from "../../traces/index.ts";
import type { Ingested } from "../../traces/ingest.ts";
import { readStore } from "../../traces/stores.ts";
import { type TraceFile, withTraceFile } from "./read.ts";

const TRACES_PER_WRITE = 100;

/** Stores a file's spans as if they had been sent, and decides its traces, since no more of them will come. */
export async function storeTraceFile(
  { store, ingest, upkeep }: Traces,
  projectId: string,
  file: TraceFile,
): Promise<Ingested> {
  const ingested = await ingest(projectId, file.spans, { wait: true }).catch((error: unknown) => {
    upkeep.hurry();
    if (!(error instanceof UserError)) throw error;
    throw new UserError(error.code, `${error.message} Spans before that may be stored, and won't be stored twice.`);
  });
  for await (const numbers of yieldBetween(chunksOf([...ingested.numbers], TRACES_PER_WRITE))) {
    await store.write((tx) => decideNow(tx, projectId, numbers));
  }
  return ingested;
}

/** The file itself is never stored, since it has not been masked. */
export function importTraces(
  traces: Traces,
  { name, project_id, ...options }: ReadOptions & { name: string; project_id?: string },
  bytes: AsyncIterable<Uint8Array>,
  signal: AbortSignal,
): Promise<TracesImported> {
  return withTraceFile(name, bytes, options, signal, async (file) => {
    if (!file) {
      throw invalid(
        `${name} is not an OTLP, Langfuse or LangSmith export of traces. Check that it has ids, times and names. To make items of a plain table's rows, import it into a task's dataset.`,
      );
    }
    const project = await traces.store.write((tx) => traces.workspace.projects.resolve(tx, project_id));
    const { added, duplicates, numbers, skipped } = await storeTraceFile(traces, project.id, file);
    const { bytes: size, settings } = await readStore(traces.store.db, project.id);
    const warning =
      size > settings.retention_mib * 2 ** 20
        ? `The project's traces were over their limit of ${settings.retention_mib} MiB, so those that arrived first were deleted. Raise the limit under Retention and masks.`
        : null;
    await traces.upkeep.run();
    return {
      project_id: project.id,
      traces: numbers.size,
      spans: added,
      already_present: duplicates,
      skipped,
      warning,
    };
  });
}
