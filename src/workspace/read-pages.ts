import { setImmediate } from "node:timers/promises";

const FIRST_PAGE_ROWS = 32;
const GROWTH = 4;
const MOST_PAGE_ROWS = 500;
const PAGE_CHARACTERS = 1_000_000;

/** Reads rows a page at a time, and lets other work run in between. Pages shrink where rows are large. */
export async function* readPages<Row extends object>(
  read: (last: Row | undefined, limit: number) => Promise<Row[]>,
  mostRows = MOST_PAGE_ROWS,
): AsyncGenerator<Row[]> {
  let last: Row | undefined;
  for (let limit = FIRST_PAGE_ROWS; ; ) {
    const rows = await read(last, limit);
    if (rows.length > 0) yield rows;
    if (rows.length < limit) return;
    last = rows.at(-1);
    const share = charactersIn(rows) / PAGE_CHARACTERS;
    limit = Math.min(mostRows, GROWTH * rows.length, Math.ceil(rows.length / share));
    // Don't yield after a small first page, because that adds latency to most listings.
    if (rows.length > FIRST_PAGE_ROWS || share > 0.1) await setImmediate();
  }
}

function charactersIn(rows: object[]): number {
  let characters = 1;
  for (const row of rows)
    for (const value of Object.values(row)) if (typeof value === "string") characters += value.length;
  return characters;
}
