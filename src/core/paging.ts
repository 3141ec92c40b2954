import { z } from "zod";
import { invalid, type UserError } from "./errors.ts";
import { Id } from "./ids.ts";

export const LARGEST_PAGE = 500;
const MAX_INT32 = 2 ** 31 - 1;

/** Spread into the input of a listing. */
export const paging = {
  cursor: Id.optional().describe("`next_cursor` of the previous page."),
  limit: z.number().int().min(1).max(LARGEST_PAGE).default(50).describe("Most entries to return."),
};

export const pageOf = <T extends z.ZodType>(item: T) =>
  z.object({
    items: z.array(item).describe("The entries of this page."),
    next_cursor: z.string().nullable().describe("Pass as `cursor` for the next page; null on the last."),
  });

export interface Page<T> {
  items: T[];
  next_cursor: string | null;
}

/** Makes a page from a query that asked for `limit + 1` rows. */
export function toPage<T>(rows: T[], limit: number, cursorOf: (row: T) => string): Page<T> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next_cursor: rows.length > limit && last !== undefined ? cursorOf(last) : null };
}

export const badCursor = (): UserError => invalid("That cursor is not from this listing. Pass its last next_cursor.");

export function numberIn(cursor: string | undefined): number | undefined {
  if (cursor === undefined) return undefined;
  if (!/^\d{1,15}$/.test(cursor)) throw badCursor();
  return Number(cursor);
}

/** Reads `KEY-ID`. Such a cursor holds its own place, so deleting its entry doesn't break it. */
export function placeIn(cursor: string, largestKey: number = MAX_INT32): { key: number; id: string } {
  const [, key, id] = /^(\d+)-(.+)$/.exec(cursor) ?? [];
  if (!id || Number(key) > largestKey) throw badCursor();
  return { key: Number(key), id };
}

/** A page of a listing that is short enough to read whole. */
export function pageFrom<T>(all: T[], { cursor, limit }: { cursor?: string; limit: number }): Page<T> {
  const from = numberIn(cursor) ?? 0;
  return toPage(all.slice(from, from + limit + 1), limit, () => String(from + limit));
}

/** Every entry of a listing. */
export async function allOf<T>(list: (cursor?: string) => Promise<Page<T>>): Promise<T[]> {
  const entries: T[] = [];
  let cursor: string | undefined;
  do {
    const page = await list(cursor);
    entries.push(...page.items);
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  return entries;
}
