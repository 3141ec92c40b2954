import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { codeOf, invalid, tooLarge } from "../../core/errors.ts";
import { isJsonObject, parseJson } from "../../core/json.ts";
import { checkUploadSize } from "../../core/limits.ts";
import type { Format, ReadOptions } from "../../core/transfer/imports.ts";
import { inMib, MAX_JSON_BYTES } from "../../core/transfer/limits.ts";
import type { ReadSpan } from "../../traces/span.ts";
import { toValue } from "../read/cells.ts";
import { quoteNonNumbers } from "../read/json.ts";
import { withTable } from "../read/open.ts";
import { badLine, noRows } from "../read/table.ts";
import { decode, peek, peekText } from "../read/text.ts";
import { formatOf, rowsIn, spansOfRow } from "./formats.ts";

type Bytes = AsyncIterable<Uint8Array>;

export interface TraceFile {
  /** As in "The file is …". */
  title: string;
  format: Format;
  /** The names of its first row's fields. */
  names: string[];
  spans: AsyncIterable<ReadSpan> | Iterable<ReadSpan>;
}

export const PROTOBUF_NAME = /\.(pb|binpb|bin|proto|protobuf)(\.gz)?$/i;
const LOOK_BYTES = 1024;

/** Reads a file once, from its start. `use` gets undefined for one that holds no traces. */
export async function withTraceFile<T>(
  name: string,
  file: Bytes,
  options: ReadOptions,
  signal: AbortSignal,
  use: (file: TraceFile | undefined) => Promise<T>,
): Promise<T> {
  const bytes = await unzipped(name, file);
  if (PROTOBUF_NAME.test(name)) {
    const { spansOfProtobuf } = await import("../../traces/otlp/protobuf.ts");
    return use({
      title: "an OTLP export",
      format: "json",
      names: [],
      spans: spansOfProtobuf(await whole(name, bytes)),
    });
  }
  const { start, all } = await peekBytes(bytes);
  const isJson = /^\s*[[{]/.test(
    new TextDecoder(options.encoding?.startsWith("utf-16") ? options.encoding : "utf-8").decode(start),
  );

  async function useRows(format: Format, rows: AsyncIterable<unknown>): Promise<T> {
    const { start, all } = await peek(rows, (first) => first.length > 0);
    if (start.length === 0) throw noRows(name);
    const names = isJsonObject(start[0]) ? Object.keys(start[0]) : [];
    const title = formatOf(names)?.title;
    async function* spans(): AsyncGenerator<ReadSpan> {
      for await (const row of all) {
        signal.throwIfAborted();
        yield* spansOfRow(row);
      }
    }
    return use(title === undefined ? undefined : { title, format, names, spans: spans() });
  }

  if (isJson) {
    const text = await peekText(decode({ name, size: 0, read: () => all }, options.encoding));
    return useRows(/\.(jsonl|ndjson)(\.gz)?$/i.test(name) ? "jsonl" : "json", jsonRows(name, text.all));
  }
  // The readers of tables go through a file more than once.
  const content = await whole(name, all);
  const source = { name: name.replace(/\.gz$/i, ""), size: content.length, read: () => Readable.from([content]) };
  return withTable(source, options, signal, (table) => {
    async function* rows(): AsyncGenerator<unknown> {
      for await (const batch of table.batches) {
        for (const { cells } of batch)
          yield Object.fromEntries(table.columns.map((it) => [it, toValue(cells.get(it) ?? null)]));
      }
    }
    return useRows(table.format, rows());
  });
}

async function peekBytes(bytes: Bytes): Promise<{ start: Buffer; all: Bytes }> {
  const { start, all } = await peek(
    bytes,
    (chunks) => chunks.reduce((size, { length }) => size + length, 0) >= LOOK_BYTES,
  );
  return { start: Buffer.concat(start), all };
}

export async function unzipped(name: string, file: Bytes): Promise<Bytes> {
  const { start, all } = await peekBytes(file);
  const isGzip = start[0] === 0x1f && start[1] === 0x8b;
  return (async function* () {
    let size = 0;
    try {
      // A failure reaches this loop through the last stream.
      for await (const chunk of isGzip ? pipeline(Readable.from(all), createGunzip(), () => {}) : all) {
        size += chunk.length;
        checkUploadSize(name, size);
        yield chunk;
      }
    } catch (error) {
      throw String(codeOf(error)).startsWith("Z_") ? invalid(`${name} is a damaged or cut-off gzip file.`) : error;
    }
  })();
}

const tooLargeAtOnce = (what: string) =>
  tooLarge(`${what} is over ${inMib(MAX_JSON_BYTES)}. Export the traces as JSON Lines.`);

async function whole(name: string, bytes: Bytes): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of bytes) {
    size += chunk.length;
    if (size > MAX_JSON_BYTES) throw tooLargeAtOnce(name);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

const parsed = (json: string): unknown =>
  parseJson(json.trim()) ?? (/NaN|Infinity/.test(json) ? parseJson(quoteNonNumbers(json)) : undefined);

/** JSON Lines if the first line is JSON by itself, and otherwise one value. An OTLP line can be far larger than a table's row. */
async function* jsonRows(name: string, text: AsyncIterable<string>): AsyncGenerator<unknown> {
  let [line, hasLines] = [0, false];
  let document: string[] | undefined;
  let size = 0;
  for await (const json of linesOf(name, text)) {
    line++;
    if (!document && json.trim() === "") continue;
    const value = document ? undefined : parsed(json);
    if (value !== undefined) {
      hasLines = true;
      yield* rowsIn(value);
    } else if (hasLines) throw badLine(name, line, "is not valid JSON. It may have been cut off.");
    else {
      document ??= [];
      document.push(json);
      size += json.length;
      if (size > MAX_JSON_BYTES) throw tooLargeAtOnce(name);
    }
  }
  if (!document) return;
  const value = parsed(document.join("\n"));
  if (value === undefined)
    throw invalid(`${name} is not valid JSON. Look for a comment, a trailing comma or a missing bracket.`);
  yield* rowsIn(value);
}

async function* linesOf(name: string, text: AsyncIterable<string>): AsyncGenerator<string> {
  let unfinished = "";
  for await (const piece of text) {
    // A last CR may be half of a CRLF, which then counts as two lines at worst.
    const [first = "", ...rest] = piece.split(/\r\n?|\n/);
    const lines = [unfinished + first, ...rest];
    unfinished = lines.pop() ?? "";
    yield* lines;
    if (unfinished.length > MAX_JSON_BYTES) throw tooLargeAtOnce(`A line of ${name}`);
  }
  yield unfinished;
}
