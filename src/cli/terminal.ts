import { escapeControls, replaceControls } from "../core/terminal-text.ts";

/** Text from a model or a file, without the control characters that would let it drive the terminal. */
export const plain = (text: string): string => replaceControls(text.replace(/\r\n/g, "\n"));

export const plainJson = (value: unknown): string => escapeControls(JSON.stringify(value, null, 2));

/** A line for the person watching, kept out of what a script reads. */
export const note = (text: string): void => console.error(plain(text));

/** Columns padded to line up, the first two to the left and the figures to the right. */
export function table(header: string[], rows: string[][]): string {
  const widths = header.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column]?.length ?? 0)));
  const pad = (cell: string, column: number): string =>
    column < 2 ? cell.padEnd(widths[column] ?? 0) : cell.padStart(widths[column] ?? 0);
  return [header, ...rows].map((row) => row.map(pad).join("  ")).join("\n");
}
