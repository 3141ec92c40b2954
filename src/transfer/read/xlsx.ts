import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { codeOf, invalid, tooLarge } from "../../core/errors.ts";
import type { ReadOptions } from "../../core/transfer/imports.ts";
import { inMib, MAX_ROW_BYTES, MAX_XLSX_BYTES, MAX_XLSX_UNPACKED_BYTES } from "../../core/transfer/limits.ts";
import { JSON_CELLS, restoreCells } from "../safe-cells.ts";
import { type GridRow, nameCells, readHeader, SAMPLE_ROWS } from "./grid.ts";
import { fold } from "./names.ts";
import { noRows, type Reading, type Row, rowTooLarge, type Source, severalTables } from "./table.ts";
import { peek } from "./text.ts";
import workerSource from "./xlsx-worker.js?raw";

const WORKER_HEAP_MB = 1024;

interface Sheet {
  name: string;
  rows: number;
  columns: number;
}

/** The worker lives until `closed` aborts. */
export async function readXlsx(source: Source, options: ReadOptions, closed: AbortSignal): Promise<Reading> {
  const file = source.name;
  const overLimit = (limit: string): Error => tooLarge(`${file} ${limit}, the limit for xlsx. Save it as CSV.`);
  if (source.size > MAX_XLSX_BYTES) throw overLimit(`is over ${inMib(MAX_XLSX_BYTES)}`);
  const chunks: Uint8Array[] = [];
  for await (const chunk of source.read()) chunks.push(chunk);

  closed.throwIfAborted();
  const worker = new Worker(workerSource, {
    eval: true,
    execArgv: [],
    workerData: { bytes: Buffer.concat(chunks), from: import.meta.url, maxUnpacked: MAX_XLSX_UNPACKED_BYTES },
    resourceLimits: { maxOldGenerationSizeMb: WORKER_HEAP_MB },
  });
  closed.addEventListener("abort", () => void worker.terminate());
  async function reply<T>(): Promise<T> {
    try {
      return (await once(worker, "message", { signal: closed }))[0];
    } catch (error) {
      closed.throwIfAborted();
      if (codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY") throw overLimit(`needs over ${WORKER_HEAP_MB} MiB of memory`);
      throw invalid(`${file} is a damaged workbook, or another kind of archive. Save it again as .xlsx or CSV.`);
    }
  }

  const sheets = await reply<Sheet[] | null>();
  if (!sheets) throw overLimit(`unpacks to over ${inMib(MAX_XLSX_UNPACKED_BYTES)}`);
  const sheet = chooseSheet(file, sheets, options.sheet);
  const index = sheets.indexOf(sheet);

  async function* grids(): AsyncGenerator<GridRow[]> {
    for (;;) {
      worker.postMessage(index);
      const rows = await reply<GridRow[]>();
      if (rows.length === 0) return;
      const large = rows.find(({ cells }) => cells.reduce((size, cell) => size + cell.length, 0) > MAX_ROW_BYTES);
      if (large) throw rowTooLarge(file, large.line);
      yield rows;
    }
  }
  const { start, all } = await peek(grids(), (batches) => batches.flat().length >= SAMPLE_ROWS);
  const header = readHeader(file, start.flat().slice(0, SAMPLE_ROWS), options.header_row);
  const columns = header.names.filter((name) => name !== null);

  async function* batches(): AsyncGenerator<Row[]> {
    for await (const grid of all) {
      const rows = nameCells(file, header, grid);
      yield columns.includes(JSON_CELLS) ? rows.map((row) => restoreCells(file, row)) : rows;
    }
  }
  const others = sheets.filter((other) => other !== sheet && other.rows > 0).map(({ name }) => name);
  const unasked = options.sheet === undefined && others.length > 0;
  return {
    format: "xlsx",
    columns,
    batches: batches(),
    notes: [
      ...(unasked ? [`Only the sheet "${sheet.name}" was read, and not: ${others.join(", ")}.`] : []),
      ...header.notes,
    ],
    workbook: { sheets: sheets.map(({ name }) => name), sheet: sheet.name },
  };
}

/** Unless one is named, the one sheet that holds a table. Notes and cover sheets have a single column or row. */
function chooseSheet(file: string, sheets: Sheet[], wanted: string | undefined): Sheet {
  if (wanted !== undefined) {
    const named = sheets.find(({ name }) => name === wanted) ?? sheets.find(({ name }) => fold(name) === fold(wanted));
    if (named) return named;
    throw invalid(
      `${file} has no sheet ${JSON.stringify(wanted)}. Its sheets are: ${sheets.map(({ name }) => name).join(", ")}.`,
    );
  }
  const filled = sheets.filter(({ rows }) => rows > 1);
  const tables = filled.filter(({ columns }) => columns > 1);
  const [first, second] = tables.length > 0 ? tables : filled;
  if (!first) throw noRows(file);
  if (second)
    throw severalTables(
      file,
      "sheets with data",
      filled.map(({ name }) => name),
    );
  return first;
}
