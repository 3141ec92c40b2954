import { setImmediate } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { formatCount } from "../core/format.ts";
import type { LeftOut } from "../core/traces/traces.ts";
import { inMib } from "../core/transfer/limits.ts";
import { MAX_GROUP_LENGTH } from "../core/workspace/items.ts";
import type { Models } from "../models/index.ts";
import type { Platform } from "../platform/platform.ts";
import { toJson } from "../storage/json.ts";
import { fingerprintOf } from "../workspace/hash.ts";
import { contentOf, sessionOf } from "./conventions/index.ts";
import { MAX_SPAN_BYTES, MAX_SPANS_PER_TRACE, MAX_TRACE_BYTES } from "./limits.ts";
import { createMasker, type Masker } from "./mask.ts";
import { createUsageReader } from "./prices.ts";
import { createReasons, type IncomingSpan, type ReadSpan } from "./span.ts";
import { readStore } from "./stores.ts";
import { summaryOf } from "./summary.ts";
import { createSpanWriter, type PreparedSpan } from "./write.ts";

/** A transaction, and the work of preparing it, stay short enough not to hold up other requests. */
const SPANS_PER_WRITE = 128;
const BYTES_PER_WRITE = 2 ** 20;
const WORK_BETWEEN_TURNS_MS = 5;

const SPAN_TOO_LARGE = `The span is over ${inMib(MAX_SPAN_BYTES)}. Set OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT, or leave images out.`;
const TRACE_TOO_LARGE = `Its trace has ${formatCount(MAX_SPANS_PER_TRACE)} spans or ${inMib(MAX_TRACE_BYTES)} already. Start a trace for each request.`;

export interface Ingested {
  added: number;
  duplicates: number;
  skipped: LeftOut[];
  /** Of the traces that the spans belong to. */
  numbers: Set<number>;
}

export interface IngestOptions {
  /** Leaves every new trace undecided, for a file, in which any span may still follow. */
  wait?: boolean;
}

/** Masks spans and stores them. It resolves once they are committed, and a span that is stored already is passed over. */
export type Ingest = (
  projectId: string,
  spans: Iterable<ReadSpan> | AsyncIterable<ReadSpan>,
  options?: IngestOptions,
) => Promise<Ingested>;

export function createIngest(platform: Platform, models: Models, onOverSize: () => void): Ingest {
  const { store } = platform;
  const usageOf = createUsageReader(platform, models);
  const writeSpans = createSpanWriter(platform.clock);
  // A pattern gets quicker as it is used, since it builds its automaton on the way.
  const maskers = new LRUCache<string, Masker>({ max: 20 });
  // Each waiting export would otherwise do its share of work between two turns of every other request.
  const oneAtATime = pLimit(1);
  const inTurn = <T>(work: () => Promise<T>): Promise<T> => oneAtATime(() => setImmediate().then(work));

  async function prepare(sent: IncomingSpan, mask: Masker): Promise<PreparedSpan> {
    const span = { ...sent, record: mask.span(sent.record) };
    const content = contentOf(span.record);
    const record = toJson(span.record);
    return {
      trace_id: span.trace_id,
      row: { id: span.id, parent_id: span.parent_id, ...(await usageOf(content)), record },
      bytes: Buffer.byteLength(record),
      summary: summaryOf(span, content, sessionName(sessionOf(sent.record), mask)),
    };
  }

  return async (projectId, spans, { wait = false } = {}) => {
    const { masks } = (await readStore(store.db, projectId)).settings;
    // In turn, so that exports which arrive together compile the masks once, and don't all start decoding at once.
    const mask = await inTurn(async () => {
      const masker = maskers.get(toJson(masks)) ?? (await createMasker(masks));
      maskers.set(toJson(masks), masker);
      return masker;
    });
    const reasons = createReasons();
    const total = { added: 0, duplicates: 0, numbers: new Set<number>() };

    async function save(batch: IncomingSpan[]): Promise<void> {
      const prepared: PreparedSpan[] = [];
      let turnedAt = performance.now();
      for (const span of batch) {
        prepared.push(await prepare(span, mask));
        if (performance.now() - turnedAt > WORK_BETWEEN_TURNS_MS)
          turnedAt = await setImmediate().then(() => performance.now());
      }
      await setImmediate();
      const written = await store.write((tx) => writeSpans(tx, projectId, prepared, wait));
      total.added += written.added;
      total.duplicates += written.duplicates;
      for (const number of written.numbers) total.numbers.add(number);
      if (written.overLimit > 0) reasons.add(TRACE_TOO_LARGE, written.overLimit);
      if (written.isOverSize && !wait) onOverSize();
    }

    let [batch, read, bytes]: [IncomingSpan[], number, number] = [[], 0, 0];
    for await (const span of spans) {
      const size = "rejected" in span ? 0 : Buffer.byteLength(JSON.stringify(span.record));
      if ("rejected" in span) reasons.add(span.rejected);
      else if (size > MAX_SPAN_BYTES) reasons.add(SPAN_TOO_LARGE);
      else batch.push(span);
      bytes += size;
      if (++read < SPANS_PER_WRITE && bytes < BYTES_PER_WRITE) continue;
      await (batch.length > 0 ? inTurn(() => save(batch)) : setImmediate());
      [batch, read, bytes] = [[], 0, 0];
    }
    if (batch.length > 0) await inTurn(() => save(batch));
    return { ...total, skipped: reasons.list() };
  };
}

/** Sessions that are named by an address would all be masked to one. A hash keeps them apart. */
function sessionName(session: string | undefined, mask: Masker): string | undefined {
  if (session === undefined) return undefined;
  const fits = session.length <= MAX_GROUP_LENGTH && mask.text(session) === session;
  return fits ? session : `session-${fingerprintOf(session).slice(0, 16)}`;
}
