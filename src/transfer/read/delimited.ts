import { setImmediate } from "node:timers/promises";
import { CsvError, type Options, Parser } from "csv-parse";
import { parse } from "csv-parse/sync";
import { invalid } from "../../core/errors.ts";
import type { ReadOptions } from "../../core/transfer/imports.ts";
import { MAX_ROW_BYTES } from "../../core/transfer/limits.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import { JSON_CELLS, restoreCells } from "../safe-cells.ts";
import { findHeaderRow, type GridRow, hasText, nameCells, readHeader, SAMPLE_ROWS } from "./grid.ts";
import { isUsualName } from "./names.ts";
import { badLine, type Reading, type Row, rowTooLarge } from "./table.ts";
import { countBreaks, peekText } from "./text.ts";

/** A separator, or one with the space that people type after it and then without. */
type Separator = string | [spaced: string, bare: string];

const SEPARATORS: Separator[] = [[", ", ","], ["; ", ";"], ",", ";", "\t", "|"];
/** A noncharacter, so that a file of one column keeps its commas. */
const NO_SEPARATOR = "\uFFFF";
const EXCEL_HINT = /^"?sep=(.)"?(?=[\r\n])/i;

const dialect = (separator: Separator): Options => ({
  delimiter: separator,
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_column_count: true,
  // As spreadsheets do, take the quote in `5" disk` for text.
  relax_quotes: true,
});

export async function readDelimited(file: string, text: AsyncIterable<string>, options: ReadOptions): Promise<Reading> {
  if (options.separator && /["\r\n]/.test(options.separator)) {
    throw invalid("The separator can't be a quote or a line break.");
  }
  const { start, ended, all } = await peekText(text);
  const hint = EXCEL_HINT.exec(start.join(""));
  const opening = start.join("").slice(hint?.[0].length);
  const samples = new Map<Separator, GridRow[]>();
  function sampleBy(separator: Separator): GridRow[] {
    const sample = samples.get(separator) ?? sampleOf(opening, separator, ended);
    samples.set(separator, sample);
    return sample;
  }
  const present = SEPARATORS.filter((it) => opening.includes(Array.isArray(it) ? it[0] : it));
  const separator = options.separator ?? hint?.[1] ?? findSeparator(present, sampleBy, options.header_row);
  const header = readHeader(file, sampleBy(separator), options.header_row);
  const columns = header.names.filter((name) => name !== null);
  const exported = columns.includes(JSON_CELLS);
  await setImmediate();

  async function* batches(): AsyncGenerator<Row[]> {
    // The parser takes the first row's length for the norm, and builds an error for each row that differs.
    const from = Math.max(header.line, hint ? 2 : 1);
    for await (const grid of parseRows(file, from > 1 ? dropLines(all, from - 1) : all, separator, from)) {
      const rows = nameCells(file, header, grid);
      yield exported ? rows.map((row) => restoreCells(file, row)) : rows;
    }
  }
  return { format: separator === "\t" ? "tsv" : "csv", columns, batches: batches(), notes: header.notes };
}

const linesIn = (cells: string[]): number => cells.reduce((lines, cell) => lines + countBreaks(cell), 1);

function sampleOf(opening: string, separator: Separator, whole: boolean): GridRow[] {
  const records = parse(opening, { ...dialect(separator), to: SAMPLE_ROWS, skip_records_with_error: true });
  let next = 1;
  const rows = records.map((cells) => {
    const line = next;
    next += linesIn(cells);
    return { line, cells };
  });
  const cutOff = !whole && rows.length > 1 && next > countBreaks(opening) + 1;
  return cutOff ? rows.slice(0, -1) : rows;
}

/**
 * Parses the sample with each separator, and takes the one whose rows are as long as its header. The parser's
 * own `delimiter_auto` throws on any character outside ASCII, and picks a letter in a file of one column.
 */
function findSeparator(
  separators: Separator[],
  sampleBy: (separator: Separator) => GridRow[],
  headerLine: number | undefined,
): Separator {
  const trials = separators.flatMap((separator) => {
    const rows = sampleBy(separator).filter(hasText);
    const header = headerLine === undefined ? findHeaderRow(rows) : rows.find((row) => row.line >= headerLine);
    if (!header || header.cells.length < 2) return [];
    const data = rows.filter((row) => row.line > header.line);
    const fit = data.length ? data.filter((row) => row.cells.length === header.cells.length).length / data.length : 1;
    if (Array.isArray(separator) && !isSpaced(sampleBy(separator[1]), header.line)) return [];
    const doubtful = header !== rows[0] && !header.cells.some(isUsualName);
    return doubtful && fit < 0.9 ? [] : [{ separator, fit, line: header.line, width: header.cells.length }];
  });
  trials.sort(
    (a, b) => Number(b.fit >= 0.5) - Number(a.fit >= 0.5) || a.line - b.line || b.fit - a.fit || b.width - a.width,
  );
  return trials[0]?.separator ?? NO_SEPARATOR;
}

/** Whether the header and most rows have a space after their separators. In any other file it is part of a value. */
function isSpaced(sample: GridRow[], headerLine: number): boolean {
  const [header, ...data] = sample.filter((row) => row.line >= headerLine && hasText(row));
  const spaced = data.filter(({ cells }) => cells.slice(1).some((cell) => cell.startsWith(" ")));
  return (header?.cells.slice(1).every((cell) => /^( |$)/.test(cell)) ?? false) && spaced.length >= data.length / 2;
}

/** The lines to drop lie in the sample, so joining its pieces keeps a CRLF from being counted twice. */
async function* dropLines(text: AsyncIterable<string>, count: number): AsyncGenerator<string> {
  const lines = new RegExp(`^(?:[^\\r\\n]*(?:\\r\\n|\\r(?!\\n)|\\n)){${count}}`);
  const { start, all } = await peekText(text);
  yield start.splice(0).join("").replace(lines, "");
  yield* all;
}

async function* parseRows(
  file: string,
  text: AsyncIterable<string>,
  separator: Separator,
  firstLine: number,
): AsyncGenerator<GridRow[]> {
  const rows: GridRow[] = [];
  let line = firstLine;
  const openQuote = (): Error =>
    badLine(file, line, 'opens a quote that it doesn\'t close. Close it, and write a quote inside a cell as "".');

  const parser = new Parser({ ...dialect(separator), raw: true, max_record_size: MAX_ROW_BYTES });
  parser.on("error", () => {});
  function collect(): void {
    for (let next = parser.read(); next !== null; next = parser.read()) {
      const { record: cells, raw }: { record: string[]; raw: string } = next;
      const lines = linesIn(cells);
      // Leniency must end at the line: a quote left open would swallow the rows up to the next quote.
      if (lines > 1 && cells.some(mayHaveRunOn) && !isWellQuoted(raw, separator)) throw openQuote();
      rows.push({ line, cells });
      line += lines;
    }
    const error = parser.errored;
    if (error instanceof CsvError) throw error.code === "CSV_MAX_RECORD_SIZE" ? rowTooLarge(file, line) : openQuote();
    if (error) throw error;
  }

  for await (const piece of yieldBetween(text)) {
    parser.write(piece);
    collect();
    yield rows.splice(0);
  }
  await new Promise((ended) => parser.end(ended));
  collect();
  yield rows;
}

const mayHaveRunOn = (cell: string): boolean => cell.startsWith('"') && countBreaks(cell) > 0;

function isWellQuoted(raw: string, separator: Separator): boolean {
  try {
    parse(raw, { ...dialect(separator), relax_quotes: false });
    return true;
  } catch {
    return false;
  }
}
