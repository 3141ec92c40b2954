import { Readable } from "node:stream";
import { stringify } from "csv-stringify/sync";
import type { Download } from "../../operations/define.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import { JSON_CELLS, toSafeCells } from "../safe-cells.ts";

export type Rows = AsyncIterable<Array<Record<string, unknown>>>;

// A lone CR or LF ends a row for most readers, whatever the file's own line end is.
const toCsv = (rows: string[][]): string => stringify(rows, { record_delimiter: "\r\n", quoted_match: /[\r\n;\t]/ });

async function* csv(columns: string[], pages: Rows): AsyncGenerator<string> {
  // Without a byte-order mark, Excel reads UTF-8 as the system's own encoding.
  yield `\uFEFF${toCsv([[...columns, JSON_CELLS]])}`;
  for await (const rows of yieldBetween(pages)) yield toCsv(rows.map((row) => toSafeCells(columns, row)));
}

async function* jsonLines(columns: string[], pages: Rows): AsyncGenerator<string> {
  const toLine = (row: Record<string, unknown>): string =>
    `${JSON.stringify(Object.fromEntries(columns.map((column) => [column, row[column] ?? null])))}\n`;
  for await (const rows of yieldBetween(pages)) yield rows.map(toLine).join("");
}

export type RowFormat = "csv" | "jsonl" | "xlsx";

export async function downloadRows(name: string, format: RowFormat, columns: string[], pages: Rows): Promise<Download> {
  const filename = `${name}.${format}`;
  if (format === "xlsx") {
    const body = Readable.from([await (await import("./xlsx.ts")).toWorkbook(columns, pages)]);
    return { filename, contentType: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", body };
  }
  return format === "csv"
    ? { filename, contentType: "text/csv; charset=utf-8", body: csv(columns, pages) }
    : { filename, contentType: "application/jsonl; charset=utf-8", body: jsonLines(columns, pages) };
}
