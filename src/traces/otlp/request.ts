import { z } from "zod";
import { invalid, tooLarge } from "../../core/errors.ts";
import { formatCount } from "../../core/format.ts";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import { MAX_JSON_DEPTH } from "../../core/limits.ts";
import { MAX_SPANS_PER_EXPORT } from "../limits.ts";
import type { ReadSpan } from "../span.ts";

// Protobuf's JSON mapping reads null as a field that is absent.
const listOf = <Entry extends z.ZodType>(entry: Entry) =>
  z
    .array(entry)
    .nullish()
    .transform((list) => list ?? []);
const Attributes = listOf(z.unknown());

const ScopeSpans = listOf(z.object({ spans: listOf(z.unknown()) }));
const Request = z.object({
  resourceSpans: listOf(z.object({ resource: z.object({ attributes: Attributes }).nullish(), scopeSpans: ScopeSpans })),
});

const Bytes = z.union([z.string(), z.instanceof(Uint8Array)]).nullish();
const Nanoseconds = z.coerce
  .number()
  .min(0)
  .max(2 ** 64)
  .default(0);
const Span = z.object({
  traceId: Bytes,
  spanId: Bytes,
  parentSpanId: Bytes,
  name: z.string().nullish(),
  startTimeUnixNano: Nanoseconds,
  endTimeUnixNano: Nanoseconds,
  attributes: Attributes,
  events: listOf(z.object({ name: z.string().nullish(), attributes: Attributes })),
  status: z.object({ code: z.union([z.number(), z.string()]).nullish(), message: z.string().nullish() }).nullish(),
});

const FAILED: unknown[] = [2, "STATUS_CODE_ERROR"];

/**
 * Throws at once if the request as a whole is wrong. Its spans are read only as they are asked for, each through
 * `decode`, which gives undefined for one that is broken.
 */
export function spansOfRequest(value: unknown, decode = (span: unknown): unknown => span): Iterable<ReadSpan> {
  const { data, error } = Request.safeParse(value);
  if (error) {
    const path = error.issues[0]?.path.join(".") || "the top level";
    throw invalid(`This is not an OTLP trace export: ${path} has the wrong type. Expected {"resourceSpans": […]}.`);
  }
  const scopes = data.resourceSpans.flatMap(({ scopeSpans }) => scopeSpans);
  if (scopes.reduce((count, { spans }) => count + spans.length, 0) > MAX_SPANS_PER_EXPORT) {
    throw tooLarge(`One export holds at most ${formatCount(MAX_SPANS_PER_EXPORT)} spans. Send smaller batches.`);
  }
  return (function* () {
    for (const { resource, scopeSpans } of data.resourceSpans) {
      const attributes = objectOf(resource?.attributes);
      for (const { spans } of scopeSpans) for (const span of spans) yield readSpan(decode(span), attributes);
    }
  })();
}

function readSpan(value: unknown, resource: JsonObject): ReadSpan {
  if (value === undefined) return { rejected: "The span is not valid protobuf, or is nested too deeply." };
  const { data: span, error } = Span.safeParse(value);
  if (error) return { rejected: `The span's ${String(error.issues[0]?.path[0] ?? "value")} has the wrong type.` };
  const [trace_id, id] = [hexOf(span.traceId, 16), hexOf(span.spanId, 8)];
  if (!trace_id) return { rejected: "The span's traceId is not 32 hex digits, or is all zeros." };
  if (!id) return { rejected: "The span's spanId is not 16 hex digits, or is all zeros." };

  const events = span.events.map(({ name, attributes }) => ({ name: name ?? "", attributes: objectOf(attributes) }));
  const exception = events.findLast(({ name }) => name === "exception")?.attributes["exception.message"];
  const cause = span.status?.message || (typeof exception === "string" && exception) || "Failed";
  const start = span.startTimeUnixNano / 1e6;
  return {
    trace_id,
    id,
    parent_id: hexOf(span.parentSpanId, 8),
    record: {
      name: span.name ?? "",
      start,
      end: Math.max(start, span.endTimeUnixNano / 1e6),
      error: FAILED.includes(span.status?.code) ? cause : null,
      attributes: objectOf(span.attributes),
      resource,
      events,
    },
  };
}

/** OTLP's JSON has ids in hex. A file that protobuf's own JSON printer wrote has them in base64. */
function hexOf(id: string | Uint8Array | null | undefined, length: number): string | null {
  if (!id) return null;
  const bytes = typeof id === "string" ? Buffer.from(id, id.endsWith("=") ? "base64" : "hex") : Buffer.from(id);
  return bytes.length === length && bytes.some((byte) => byte !== 0) ? bytes.toString("hex") : null;
}

function objectOf(pairs: unknown, depth = 0): JsonObject {
  if (!Array.isArray(pairs)) return {};
  return Object.fromEntries(
    pairs.filter(isJsonObject).map(({ key, value }) => [String(key ?? ""), plain(value, depth)]),
  );
}

function plain(value: unknown, depth: number): unknown {
  if (!isJsonObject(value)) return null;
  if (depth > MAX_JSON_DEPTH / 2) return "[nested too deeply]";
  const { stringValue, boolValue, intValue, doubleValue, arrayValue, kvlistValue, bytesValue } = value;
  if (typeof stringValue === "string") return stringValue;
  if (typeof boolValue === "boolean") return boolValue;
  const number = intValue ?? doubleValue;
  if (typeof number === "string" || typeof number === "number") {
    // An id of 64 bits would lose digits as a number, and JSON has no NaN.
    const fits = intValue === number ? Number.isSafeInteger(Number(number)) : Number.isFinite(Number(number));
    return fits ? Number(number) : String(number);
  }
  if (isJsonObject(kvlistValue)) return objectOf(kvlistValue.values, depth + 1);
  if (isJsonObject(arrayValue)) {
    return Array.isArray(arrayValue.values) ? arrayValue.values.map((inner) => plain(inner, depth + 1)) : [];
  }
  // No mask could see into encoded bytes.
  return bytesValue === undefined ? null : "[bytes]";
}
