/** Text from a model or a file, without the control characters that would let it drive the terminal. */
export const plain = (text: string): string => text.replace(/\r\n/g, "\n").replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");

/** `JSON.stringify` leaves DEL and the C1 controls as they are, and some terminals obey those. */
export const plainJson = (value: unknown): string =>
  JSON.stringify(value, null, 2).replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);

/** A line for the person watching, kept out of what a script reads. */
export const note = (text: string): void => console.error(plain(text));

/** Columns padded to line up, the first two to the left and the figures to the right. */
export function table(header: string[], rows: string[][]): string {
  const widths = header.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column]?.length ?? 0)));
  const pad = (cell: string, column: number): string =>
    column < 2 ? cell.padEnd(widths[column] ?? 0) : cell.padStart(widths[column] ?? 0);
  return [header, ...rows].map((row) => row.map(pad).join("  ")).join("\n");
}
