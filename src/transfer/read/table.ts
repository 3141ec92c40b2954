import { InvalidFieldsError, invalid, tooLarge, type UserError } from "../../core/errors.ts";
import { formatCount } from "../../core/format.ts";
import type { Format } from "../../core/transfer/imports.ts";
import { inMib, MAX_ROW_BYTES, MAX_ROWS } from "../../core/transfer/limits.ts";
import type { Cell } from "./cells.ts";

/** A file that can be read more than once. */
export interface Source {
  name: string;
  size: number;
  read(): AsyncIterable<Uint8Array>;
}

export interface Row {
  /** Where the row starts, as an editor or a spreadsheet counts. */
  line: number;
  cells: Map<string, Cell>;
}

/** One pass over a file. Each batch is small enough to handle without holding up the event loop. */
export interface Reading {
  format: Format;
  /** Null where each row names its own. */
  columns: string[] | null;
  batches: AsyncIterable<Row[]>;
  /** What was passed over or assumed. */
  notes: string[];
  workbook?: { sheets: string[]; sheet: string };
}

/** No message about a line quotes it: an agent may be reading, and the line may be in the test split. */
export const badLine = (file: string, line: number, problem: string): UserError =>
  invalid(`Line ${line} of ${file} ${problem}`);

export const rowTooLarge = (file: string, line: number): UserError =>
  tooLarge(
    `Line ${line} of ${file} starts a row of over ${inMib(MAX_ROW_BYTES)}. Shorten it, or close a quote that it leaves open.`,
  );

export const tooManyRows = (file: string): UserError =>
  tooLarge(`${file} has over ${formatCount(MAX_ROWS)} rows. Import it in parts.`);

/** `kind` is what the file has several of, such as "arrays". A form can offer the names to choose from. */
export const severalTables = (file: string, kind: string, names: string[]): UserError =>
  new InvalidFieldsError([
    {
      path: "sheet",
      problem: `Must be set, because ${file} has several ${kind}: ${names.join(", ")}.`,
      choices: names,
    },
  ]);

export const noRows = (file: string): UserError => invalid(`${file} has no rows to import.`);
