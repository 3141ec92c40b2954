import writeXlsx from "write-excel-file/node";
import { tooLarge } from "../../core/errors.ts";
import { formatCount } from "../../core/format.ts";
import type { JsonObject } from "../../core/json.ts";
import { JSON_CELLS, toWorkbookCells } from "../safe-cells.ts";

/** Excel's own limit. */
const MOST_CELL_CHARACTERS = 32_767;
/** A workbook is built in memory. */
const MOST_ROWS = 50_000;
const MOST_CHARACTERS = 32_000_000;

/** Made whole before anything is sent, so that what a workbook can't hold is refused and never cut. */
export async function toWorkbook(columns: string[], pages: AsyncIterable<JsonObject[]>): Promise<Uint8Array> {
  const refuse = (problem: string): Error => tooLarge(`${problem} Export fewer rows, or use CSV or JSON Lines.`);
  const header = [...columns, JSON_CELLS];
  const rows: Array<Array<string | number | null>> = [];
  let characters = 0;
  for await (const page of pages) {
    for (const row of page) {
      const cells = toWorkbookCells(columns, row);
      const lengths = cells.map((cell) => String(cell ?? "").length);
      const long = header[lengths.findIndex((length) => length > MOST_CELL_CHARACTERS)];
      if (long) {
        throw refuse(
          `The ${long} of row ${rows.length + 1} has over ${formatCount(MOST_CELL_CHARACTERS)} characters, which no Excel cell holds.`,
        );
      }
      characters += lengths.reduce((sum, length) => sum + length);
      if (rows.push(cells) > MOST_ROWS || characters > MOST_CHARACTERS) {
        throw refuse(
          `An xlsx export holds ${formatCount(MOST_ROWS)} rows and ${formatCount(MOST_CHARACTERS)} characters.`,
        );
      }
    }
  }
  const titles = header.map((value) => ({ value, fontWeight: "bold" as const }));
  const widths = header.map((name) => ({ width: ["input", "expected", "output", "reason"].includes(name) ? 50 : 16 }));
  return writeXlsx([titles, ...rows], { stickyRowsCount: 1, columns: widths }).toBuffer();
}
