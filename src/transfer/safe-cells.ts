import { parseCell } from "./read/cells.ts";
import { badLine, type Row } from "./read/table.ts";

/**
 * The last column of an exported CSV file. It lists the row's cells that hold JSON in place of text, and marks the
 * file as one whose cells are guarded. In any other file a leading apostrophe is the user's own.
 */
export const JSON_CELLS = "whetstone_json";

/** Apostrophes count too, so that removing one always gives the original. */
const FORMULA = /^'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n])/;
const LONE_SURROGATE = /\p{Surrogate}/u;

const guard = (text: string): string => (FORMULA.test(text) ? `'${text}` : text);
const unguard = (text: string): string => (text.startsWith("'") && FORMULA.test(text) ? text.slice(1) : text);

/** A row's values as cells that no spreadsheet takes for a formula, and that `restoreCells` turns back exactly. */
export function toSafeCells(columns: string[], row: Record<string, unknown>): string[] {
  const asJson: string[] = [];
  const cells = columns.map((column) => {
    const value = row[column] ?? null;
    if (value === null) return "";
    if (typeof value === "number") return String(value);
    if (typeof value === "string" && value !== "" && !LONE_SURROGATE.test(value)) return guard(value);
    asJson.push(column);
    return JSON.stringify(value);
  });
  return [...cells, asJson.join(" ")];
}

/** What XML drops or changes, and what a workbook's readers take for its escape of that. */
const UNFIT_FOR_XML = /[^\P{Cc}\t\n]|[\p{Surrogate}\p{Noncharacter_Code_Point}\uFFFD]|_x[\da-f]{4}_/giu;

/** As `toSafeCells`. A workbook's text is never run as a formula, so only what `restoreCells` would change is guarded. */
export function toWorkbookCells(columns: string[], row: Record<string, unknown>): Array<string | number | null> {
  const escaped = (unfit: string): string =>
    unfit.replace(/^_|[^\w]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const asJson: string[] = [];
  const cells = columns.map((column) => {
    const value = row[column] ?? null;
    if (value === null || typeof value === "number") return value;
    if (typeof value === "string" && value.trim() !== "" && value.search(UNFIT_FOR_XML) < 0) {
      return value.startsWith("'") ? guard(value) : value;
    }
    asJson.push(column);
    return JSON.stringify(value).replace(UNFIT_FOR_XML, escaped);
  });
  return [...cells, asJson.join(" ") || null];
}

export function restoreCells(file: string, { line, cells }: Row): Row {
  const asJson = String(cells.get(JSON_CELLS) ?? "").split(" ");
  const restored: Row["cells"] = new Map();
  for (const [column, cell] of cells) {
    if (column === JSON_CELLS || typeof cell !== "string") continue;
    try {
      restored.set(column, cell === "" ? null : asJson.includes(column) ? parseCell(cell) : unguard(cell));
    } catch {
      throw badLine(
        file,
        line,
        `has no valid JSON in "${column}". Correct it, or remove that name from ${JSON_CELLS}.`,
      );
    }
  }
  return { line, cells: restored };
}
