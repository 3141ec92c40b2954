import { z } from "zod";
import type { Invocation } from "../../core/conversation/calls.ts";
import { isJsonObject } from "../../core/json.ts";
import type { Operation } from "../../operations/define.ts";
import type { CallOptions, Dispatcher } from "../../operations/dispatcher.ts";
import { fits } from "./clip.ts";

/** The fields of a listing's entries that say nothing while they have these values, and those that never do. */
const UNSAID: Record<string, (field: string, value: unknown) => boolean> = {
  list_items: (field, value) => field === "task_id" || field === "revision" || isBlank(value),
  list_item_results: (field, value) => isUsualInCell(field, value),
  get_wins_and_losses: (field, value) => isUsualInCell(field, value),
};

const isBlank = (value: unknown): boolean =>
  value === null || value === false || (typeof value === "object" && Object.keys(value).length === 0);

const isUsualInCell = (field: string, value: unknown): boolean =>
  (field === "repeats" && value === 1) || (field === "cut_off" && value === 0) || (field === "error" && value === null);

/** An operation's answer as a model reads it. It pays for each field again in every later round. */
export function shownOutput(name: string, output: unknown, note?: string): unknown {
  if (!isJsonObject(output)) return output;
  const isUnsaid = Object.hasOwn(UNSAID, name) ? UNSAID[name] : undefined;
  if (!isUnsaid) return note ? { ...output, note } : output;
  function shorten(value: unknown): unknown {
    if (Array.isArray(value)) return value.map(shorten);
    if (!isJsonObject(value)) return value;
    const said = Object.entries(value).filter(([field, inner]) => !isUnsaid?.(field, inner));
    return Object.fromEntries(said.map(([field, inner]) => [field, USERS_OWN.has(field) ? inner : shorten(inner)]));
  }
  return Object.fromEntries(Object.entries(output).map(([field, value]) => [field, shorten(value)]));
}

/** What these hold is data, in which an empty value may matter. */
const USERS_OWN = new Set(["input", "metadata", "checks", "rating"]);

export const isListing = ({ effect, input }: Operation): boolean =>
  effect === "read" && "limit" in input.shape && "cursor" in input.shape;

const Page = z.looseObject({ items: z.array(z.unknown()), next_cursor: z.string().nullable() });
/** Left for the cursor, which a shorter page gains. */
const CURSOR_CHARS = 80;

/**
 * Reads a page of a listing that fits in `room`. One that is too long is read again with a lower limit, since a clipped
 * page would have a cursor that skips what was cut, or none.
 */
export async function readFittingPage(
  dispatcher: Dispatcher,
  { name, input }: Invocation,
  options: CallOptions,
  room: number,
): Promise<unknown> {
  const output = shownOutput(name, await dispatcher.call(name, input, options));
  const page = Page.safeParse(output).data;
  if (!page || page.items.length < 2 || fits(output, room)) return output;
  let [limit, tooMany] = [1, page.items.length];
  while (tooMany - limit > 1) {
    const middle = (limit + tooMany) >> 1;
    if (fits({ ...page, items: page.items.slice(0, middle) }, room - CURSOR_CHARS)) limit = middle;
    else tooMany = middle;
  }
  return dispatcher.call(name, { ...input, limit }, options);
}
