import type { Clock } from "../core/clock.ts";
import { bulkInserter } from "../storage/bulk-insert.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Tx } from "../storage/store.ts";
import type { Tables } from "../storage/tables/index.ts";
import type { TraceSummary } from "../storage/tables/traces.ts";
import { nextNumber } from "../workspace/sequence.ts";
import { copyHash } from "../workspace/split.ts";
import { canDecide, decide } from "./hold-back.ts";
import { MAX_SPANS_PER_TRACE, MAX_TRACE_BYTES } from "./limits.ts";
import { addToTotals, lockStore, NO_TOTALS, type TraceRow } from "./stores.ts";
import { type MeasuredSpan, mergeSummaries, totalUsage } from "./summary.ts";

type SpanRow = Tables["spans"];

export interface PreparedSpan {
  trace_id: string;
  row: Omit<SpanRow, "trace_number">;
  bytes: number;
  /** Of a trace that had only this span. */
  summary: TraceSummary;
}

/** A trace while spans are added to it. */
interface OpenTrace {
  stored: TraceRow | undefined;
  number: number;
  spans: Map<string, MeasuredSpan>;
  spanBytes: number;
  summary: TraceSummary;
}

/** Each write has this many numbers to itself, which is more than it has spans. */
const NUMBERS_PER_WRITE = 1024;

/** Returns the function that adds spans to their traces, and brings those traces and the project's totals up to date. */
export function createSpanWriter(clock: Clock) {
  const insertTraces = bulkInserter<TraceRow>((tx, rows) => tx.insertInto("traces").values(rows));
  const insertSpans = bulkInserter<SpanRow>((tx, rows) => tx.insertInto("spans").values(rows));

  function toRow(project_id: string, id: string, { stored, number, spans, spanBytes, summary }: OpenTrace): TraceRow {
    const summaryJson = toJson(summary);
    return {
      number,
      project_id,
      id,
      agent_access: stored?.agent_access ?? "undecided",
      bucket: stored?.bucket ?? null,
      session: summary.session && toJson(summary.session.value),
      copy_hash: summary.input && copyHash(summary.input.value),
      started_at: Math.floor(summary.start),
      received_at: stored?.received_at ?? clock.now(),
      touched_at: clock.now(),
      span_count: spans.size,
      bytes: spanBytes + Buffer.byteLength(summaryJson),
      ...totalUsage([...spans.values()]),
      summary: summaryJson,
    };
  }

  return async (tx: Tx, projectId: string, prepared: PreparedSpan[], wait: boolean) => {
    const { settings, bytes } = await lockStore(tx, projectId);
    const traces = await openStored(tx, projectId, prepared);
    const firstNumber = (await nextNumber(tx, "traces")) * NUMBERS_PER_WRITE;
    const changed = new Map<string, OpenTrace>();
    const spanRows: SpanRow[] = [];
    let [duplicates, overLimit] = [0, 0];

    for (const { trace_id, row, bytes, summary } of prepared) {
      const fresh = { stored: undefined, number: firstNumber + traces.size, spans: new Map(), spanBytes: 0, summary };
      const trace: OpenTrace = traces.get(trace_id) ?? fresh;
      traces.set(trace_id, trace);
      // The root comes last and says most, so a trace that is full still takes it.
      const isFirstRoot = summary.has_root && !trace.summary.has_root;
      const isFull = trace.spans.size >= MAX_SPANS_PER_TRACE || trace.spanBytes + bytes > MAX_TRACE_BYTES;
      if (trace.spans.has(row.id)) duplicates++;
      else if (isFull && !isFirstRoot) overLimit++;
      else {
        trace.spans.set(row.id, row);
        trace.spanBytes += bytes;
        trace.summary = mergeSummaries(trace.summary, summary);
        changed.set(trace_id, trace);
        spanRows.push({ trace_number: trace.number, ...row });
      }
    }

    const updates = Array.from(changed, ([id, trace]) => ({ ...trace, row: toRow(projectId, id, trace) }));
    const due = updates.filter(({ row, summary }) => !wait && row.bucket === null && canDecide(summary));
    await decide(
      tx,
      projectId,
      settings.held_back_percent,
      due.map(({ row }) => row),
    );

    const added = { ...NO_TOTALS, span_count: spanRows.length };
    for (const { stored, row } of updates) {
      added.bytes += row.bytes - (stored?.bytes ?? 0);
      const { number, project_id: _, id: __, ...columns } = row;
      if (stored) await tx.updateTable("traces").set(columns).where("number", "=", number).execute();
      else added.trace_count++;
    }
    await insertTraces(
      tx,
      updates.flatMap(({ stored, row }) => (stored ? [] : row)),
    );
    await insertSpans(tx, spanRows);
    await addToTotals(tx, projectId, added);
    return {
      added: spanRows.length,
      duplicates,
      overLimit,
      numbers: Array.from(traces.values(), ({ number }) => number),
      isOverSize: bytes + added.bytes > settings.retention_mib * 2 ** 20,
    };
  };
}

async function openStored(tx: Tx, projectId: string, prepared: PreparedSpan[]): Promise<Map<string, OpenTrace>> {
  const ids = [...new Set(prepared.map(({ trace_id }) => trace_id))];
  // Given the project as a condition, SQLite might walk all of its traces instead.
  const rows = await tx.selectFrom("traces").selectAll().where("id", "in", ids).execute();
  const traces = new Map<string, OpenTrace>();
  for (const stored of rows.filter(({ project_id }) => project_id === projectId)) {
    const spans = await tx
      .selectFrom("spans")
      .select(["id", "parent_id", "input_tokens", "output_tokens", "cost_usd"])
      .where("trace_number", "=", stored.number)
      .execute();
    traces.set(stored.id, {
      stored,
      number: stored.number,
      spans: new Map(spans.map((span) => [span.id, span])),
      spanBytes: stored.bytes - Buffer.byteLength(stored.summary),
      summary: fromJson(stored.summary),
    });
  }
  return traces;
}
