import { invalid, tooLarge } from "../../core/errors.ts";
import { MAX_COLUMN_NAME, MAX_COLUMNS } from "../../core/transfer/limits.ts";
import { isUsualName } from "./names.ts";
import { badLine, noRows, type Row } from "./table.ts";

/** A row of a CSV file or a sheet, before its cells have names. */
export interface GridRow {
  line: number;
  cells: string[];
}

export interface Header {
  /** 0 where the file has none. */
  line: number;
  /** By position; null for a column that is empty and has no name. */
  names: Array<string | null>;
  notes: string[];
}

/** How many rows decide where the header is. */
export const SAMPLE_ROWS = 100;
const MOST_TITLE_ROWS = 20;

const isFilled = (cell: string | undefined): boolean => cell !== undefined && cell.trim() !== "";
const fillOf = (row: GridRow): number => row.cells.filter(isFilled).length;
const hasUsualName = (row: GridRow): boolean => row.cells.some(isUsualName);
export const hasText = (row: GridRow): boolean => row.cells.some(isFilled);

/** The row of column names: the first one that isn't a title, a remark or a row of group names. */
export function findHeaderRow(sample: GridRow[]): GridRow | undefined {
  const rows = sample.filter(hasText);
  const fills = rows.map(fillOf).sort((a, b) => a - b);
  const usualFill = fills[Math.floor(fills.length / 2)] ?? 0;
  const top = rows.slice(0, MOST_TITLE_ROWS);

  const isAboveTable = (row: GridRow, index: number): boolean => {
    const below = top.slice(index + 1).find((other) => fillOf(other) > fillOf(row));
    if (!below) return false;
    if (fillOf(row) === 1 && hasUsualName(row)) return usualFill > 2 && hasUsualName(below);
    if (hasUsualName(below) && !hasUsualName(row) && fillOf(below) >= usualFill) {
      if (fillOf(row) < usualFill || fillOf(row) === 1) return true;
    }
    if (fillOf(row) >= usualFill) return false;
    // A data frame's index has no name.
    const lacksOnlyFirstName = !isFilled(row.cells[0]) && isFilled(below.cells[0]) && fillOf(row) === usualFill - 1;
    const standsApart = below.line - row.line > top.indexOf(below) - index;
    return !lacksOnlyFirstName && (fillOf(row) === 1 || (standsApart && !hasUsualName(row)));
  };
  return top.find((row, index) => !isAboveTable(row, index));
}

export function readHeader(file: string, sample: GridRow[], givenLine: number | undefined): Header {
  if (!sample.some(hasText)) throw noRows(file);
  const found = givenLine === undefined ? findHeaderRow(sample) : sample.find((row) => row.line === givenLine);
  const { line, cells } = givenLine === 0 ? { line: 0, cells: [] } : (found ?? { line: 0, cells: undefined });
  if (!cells) throw invalid(`No row of ${file} starts on line ${givenLine}. Set header_row to the line of its header.`);

  const data = sample.filter((row) => row.line > line && hasText(row));
  const width = line === 0 ? Math.max(...data.map((row) => row.cells.length)) : cells.length;
  const used = (at: number): number => data.filter((row) => isFilled(row.cells[at])).length;
  const names = Array.from({ length: width }, (_, at) => cells[at]?.trim() || (used(at) ? `column ${at + 1}` : null));
  checkNames(
    file,
    names.filter((name) => name !== null),
  );

  const firstNamed = cells.findIndex(isFilled);
  const gap = cells.findIndex((cell, at) => at > firstNamed && !isFilled(cell) && used(at) > data.length / 2);
  if (givenLine === undefined && gap >= 0) {
    const wayOut = "Name the column, or set header_row to the line that has the names.";
    throw badLine(file, line, `looks like the header, but gives column ${gap + 1} no name. ${wayOut}`);
  }
  const titled = givenLine === undefined && sample.some((row) => row.line < line && hasText(row));
  const notes = titled ? [`The header is on line ${line}. The lines above it were left out.`] : [];
  if (givenLine === undefined && looksLikeData(cells, data)) {
    notes.push(`Line ${line} was taken for the header, but looks like a row. If it is one, set header_row to 0.`);
  }
  return { line, names, notes };
}

/** A column's name is seldom a number, a sentence or one of its own values. */
function looksLikeData(header: string[], data: GridRow[]): boolean {
  if (header.some(isUsualName)) return false;
  const others = data.filter(({ cells }) => cells.join() !== header.join());
  const isValue = (cell: string, at: number): boolean =>
    /^[\d.,]+$|[.?!]$/.test(cell.trim()) || others.some(({ cells }) => cells[at] === cell);
  return header.some((cell, at) => isFilled(cell) && isValue(cell, at));
}

export function checkNames(file: string, names: string[]): void {
  if (names.length > MAX_COLUMNS) throw tooLarge(`${file} has over ${MAX_COLUMNS} columns. Remove those not needed.`);
  if (names.some((name) => name.includes("\0"))) {
    throw invalid(
      `${file} is not UTF-8 text: its header has NUL bytes. If it is UTF-16, set the encoding to utf-16le.`,
    );
  }
  if (names.some((name) => name.length > MAX_COLUMN_NAME)) {
    throw invalid(
      `${file} has a column name of over ${MAX_COLUMN_NAME} characters. If it has no header, add one, or set header_row to 0.`,
    );
  }
  const twice = names.find((name, at) => names.indexOf(name) !== at);
  if (twice !== undefined) throw invalid(`${file} has two columns named ${JSON.stringify(twice)}. Rename one of them.`);
}

/** Names the cells of the rows under the header, and drops the empty rows. */
export function nameCells(file: string, { line: headerLine, names }: Header, rows: GridRow[]): Row[] {
  const needed = names.findLastIndex((name) => name !== null) + 1;
  return rows
    .filter((row) => row.line > headerLine && hasText(row))
    .map(({ line, cells }) => {
      if (cells.length < needed || cells.slice(names.length).some(isFilled)) {
        const cause = "Look there for a missing cell, or for a separator or line break outside quotes.";
        throw badLine(
          file,
          line,
          `has ${cells.length} ${cells.length === 1 ? "cell" : "cells"}, but the header has ${needed}. ${cause}`,
        );
      }
      const named: Row["cells"] = new Map();
      for (const [at, cell] of cells.entries()) {
        const name = names[at] ?? (isFilled(cell) ? `column ${at + 1}` : null);
        if (name !== null) named.set(name, cell);
      }
      return { line, cells: named };
    });
}
