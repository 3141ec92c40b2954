import type { LeftOut } from "../core/traces/traces.ts";
import type { SpanRecord } from "../storage/tables/traces.ts";

/** A span on its way in, from OTLP or from a file. */
export interface IncomingSpan {
  trace_id: string;
  id: string;
  parent_id: string | null;
  record: SpanRecord;
}

/** A span, or why one can't be read. The reason quotes nothing, since the span has not been masked. */
export type ReadSpan = IncomingSpan | { rejected: string };

/** Counts what is left out, by reason. */
export function createReasons() {
  const counts = new Map<string, number>();
  return {
    add: (message: string, count = 1): void => void counts.set(message, (counts.get(message) ?? 0) + count),
    list: (): LeftOut[] => Array.from(counts, ([message, count]) => ({ message, count })),
  };
}
export type Reasons = ReturnType<typeof createReasons>;
