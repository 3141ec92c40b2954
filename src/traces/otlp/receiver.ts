import { promisify } from "node:util";
import { brotliDecompress, gunzip, inflate } from "node:zlib";
import { codeOf, invalid, StorageError, tooLarge, UserError } from "../../core/errors.ts";
import { plural } from "../../core/format.ts";
import type { JsonObject } from "../../core/json.ts";
import { inMib } from "../../core/transfer/limits.ts";
import type { Ingest } from "../ingest.ts";
import { MAX_EXPORT_BYTES, MAX_WAITING_BYTES, MAX_WAITING_EXPORTS } from "../limits.ts";
import type { ReadSpan } from "../span.ts";
import { encodeMessage, spansOfProtobuf } from "./protobuf.ts";
import { spansOfRequest } from "./request.ts";

const PROTOBUF = "application/x-protobuf";
const JSON_TYPE = "application/json";
const RETRY_AFTER_SECONDS = 2;

const DECOMPRESSORS = new Map([
  ["gzip", promisify(gunzip)],
  ["deflate", promisify(inflate)],
  ["br", promisify(brotliDecompress)],
]);

const headerOf = (request: Request, name: string): string =>
  request.headers.get(name)?.split(";")[0]?.trim().toLowerCase() ?? "";

const exportTooLarge = (): UserError =>
  tooLarge(`The export is over ${inMib(MAX_EXPORT_BYTES)}. Lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE.`);

/** OTLP over HTTP. It answers 200 only once the spans are committed. */
export function createReceiver(ingest: Ingest): (request: Request, projectId: string) => Promise<Response> {
  const waiting = { exports: 0, bytes: 0 };

  return async (request, projectId) => {
    const [type, encoding] = [headerOf(request, "content-type"), headerOf(request, "content-encoding") || "identity"];
    if (type !== PROTOBUF && type !== JSON_TYPE) {
      return failure(request, 415, `Send Content-Type ${PROTOBUF} or ${JSON_TYPE}.`);
    }
    if (encoding !== "identity" && !DECOMPRESSORS.has(encoding)) {
      return failure(request, 415, "Compress the export with gzip, deflate or br, or not at all.");
    }
    if (waiting.exports >= MAX_WAITING_EXPORTS || waiting.bytes >= MAX_WAITING_BYTES) {
      return failure(request, 429, "Spans are arriving faster than they can be stored. Send this export again.");
    }

    let held = 0;
    const hold = (bytes: number): void => {
      held += bytes;
      waiting.bytes += bytes;
    };
    waiting.exports++;
    try {
      const body = await decompress(await readBody(request, hold), encoding);
      if (encoding !== "identity") hold(body.length);
      const { skipped } = await ingest(projectId, type === PROTOBUF ? spansOfProtobuf(body) : spansOfJson(body));
      if (skipped.length === 0) return reply(request, 200, "Response", {});
      const rejected = skipped.reduce((sum, { count }) => sum + count, 0);
      const errorMessage = skipped.map(({ message, count }) => `${plural(count, "span")}: ${message}`).join(" ");
      return reply(request, 200, "Response", { partialSuccess: { rejectedSpans: String(rejected), errorMessage } });
    } finally {
      waiting.exports--;
      waiting.bytes -= held;
    }
  };
}

async function readBody(request: Request, hold: (bytes: number) => void): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > MAX_EXPORT_BYTES) throw exportTooLarge();
    hold(chunk.length);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function decompress(body: Buffer, encoding: string): Promise<Buffer> {
  try {
    return (await DECOMPRESSORS.get(encoding)?.(body, { maxOutputLength: MAX_EXPORT_BYTES })) ?? body;
  } catch (error) {
    if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") throw exportTooLarge();
    throw invalid(`The body is not compressed with ${encoding}, as its Content-Encoding says, or is cut off.`);
  }
}

function spansOfJson(body: Buffer): Iterable<ReadSpan> {
  let request: unknown;
  try {
    request = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(body) || "{}");
  } catch {
    throw invalid("The body is not valid JSON in UTF-8. Check its Content-Type and Content-Encoding.");
  }
  return spansOfRequest(request);
}

/** Exporters send again only after 429, 502, 503 and 504. A full disk may be emptied, so it gets one of those. */
export function failureFor(request: Request, error: unknown): Response {
  if (error instanceof StorageError) return failure(request, 503, error.message);
  if (error instanceof UserError) return failure(request, error.status, error.message);
  return failure(request, 500, "Whetstone failed unexpectedly. The server's log has the cause.");
}

function failure(request: Request, status: number, message: string): Response {
  const response = reply(request, status, "Status", { message });
  if (status === 429 || status === 503) response.headers.set("retry-after", String(RETRY_AFTER_SECONDS));
  return response;
}

/** In the encoding of the request. */
function reply(request: Request, status: number, name: "Response" | "Status", message: JsonObject): Response {
  if (headerOf(request, "content-type") !== PROTOBUF) return Response.json(message, { status });
  return new Response(new Uint8Array(encodeMessage(name, message)), { status, headers: { "content-type": PROTOBUF } });
}
