import { setImmediate } from "node:timers/promises";
import { parquetMetadata, parquetReadObjects, parquetSchema } from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { LosslessNumber } from "lossless-json";
import { invalid, tooLarge } from "../../core/errors.ts";
import { inMib, MAX_PARQUET_BYTES, MAX_ROW_BYTES, MAX_ROWS } from "../../core/transfer/limits.ts";
import { type Cell, textOf } from "./cells.ts";
import { checkNames } from "./grid.ts";
import { type Reading, type Row, rowTooLarge, type Source, tooManyRows } from "./table.ts";

const BATCH_CHARACTERS = 64 * 1024;
const BINARY = "The file has binary values, such as images. They were read as empty.";

/** Gives the rows that JSON Lines of the same data would. A row's line is its number. */
export async function readParquet(source: Source): Promise<Reading> {
  const overLimit = (what: string): Error =>
    tooLarge(`${source.name} ${what} over ${inMib(MAX_PARQUET_BYTES)}, the limit for Parquet. Save it as JSON Lines.`);
  if (source.size > MAX_PARQUET_BYTES) throw overLimit("is");
  const bytes = new Uint8Array(source.size);
  let filled = 0;
  for await (const chunk of source.read()) {
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
  const file = bytes.buffer;

  // The library's own message could quote a row, which may be in the test split.
  async function decoded<T>(read: () => T | Promise<T>): Promise<T> {
    try {
      return await read();
    } catch {
      throw invalid(
        `${source.name} is a damaged or encrypted Parquet file. Download it again, or save it as JSON Lines.`,
      );
    }
  }
  const metadata = await decoded(() => parquetMetadata(file));
  const columns = await decoded(() => parquetSchema(metadata).children.map(({ element }) => element.name));
  checkNames(source.name, columns);
  if (metadata.num_rows > MAX_ROWS) throw tooManyRows(source.name);
  if (metadata.row_groups.some(({ total_byte_size }) => total_byte_size > MAX_PARQUET_BYTES)) {
    throw overLimit("has a row group that unpacks to");
  }
  const notes: string[] = [];

  function toCell(value: unknown): Cell {
    if (typeof value === "string" || typeof value === "boolean") return value;
    if (typeof value === "bigint" || Number.isFinite(value)) return new LosslessNumber(String(value));
    if (typeof value === "number") return String(value);
    if (typeof value !== "object" || value === null) return null;
    if (value instanceof Date) return value.toJSON();
    if (Array.isArray(value)) return value.map(toCell);
    if (!(value instanceof Uint8Array)) {
      return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, toCell(inner)]));
    }
    if (notes.length === 0) notes.push(BINARY);
    return null;
  }

  async function* batches(): AsyncGenerator<Row[]> {
    let rowStart = 0;
    for (const group of metadata.row_groups) {
      const rowEnd = rowStart + Number(group.num_rows);
      const options = { file, metadata, compressors, rowStart, rowEnd, utf8: false };
      let [rows, size]: [Row[], number] = [[], 0];
      for (const [index, values] of (await decoded(() => parquetReadObjects(options))).entries()) {
        const row = { line: rowStart + index + 1, cells: new Map(columns.map((name) => [name, toCell(values[name])])) };
        const length = [...row.cells.values()].reduce((sum: number, cell) => sum + textOf(cell).length + 8, 0);
        if (length > MAX_ROW_BYTES) throw rowTooLarge(source.name, row.line);
        rows.push(row);
        size += length;
        if (size < BATCH_CHARACTERS) continue;
        yield rows;
        [rows, size] = [[], 0];
        await setImmediate();
      }
      yield rows;
      rowStart = rowEnd;
    }
  }
  return { format: "parquet", columns: null, batches: batches(), notes };
}
