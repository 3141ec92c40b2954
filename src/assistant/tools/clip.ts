import type { CallResult } from "../../core/conversation/calls.ts";
import type { Control } from "../../core/conversation/control.ts";
import { isJsonObject } from "../../core/json.ts";
import { startWithin, WEIGHT_PER_TOKEN } from "../../core/models/weight.ts";

// Characters are counted by their `weightOf` here, so that a limit means as many tokens in any script.
export const MOST_CHARS = 40_000;
const SHORTEST_TEXT = 100;
/** A result may fill about an eighth of the window. */
const CHARS_PER_TOKEN_OF_WINDOW = WEIGHT_PER_TOKEN / 8;
/** The results of one reply reach the model together, so they share the room of this many. */
const FULL_RESULTS_PER_REPLY = 2;
const FEWEST_CHARS = 500;
const FEWEST_FIELDS = 30;

const NOTE =
  "This result was too large, so long texts and lists end in …. Ask for less at a time (fewer calls in one reply; " +
  "a smaller `limit`; a filter; or one thing by its id).";

export function clipText(text: string, most: number): string {
  const start = startWithin(text, most);
  return start === text ? text : `${start}… (${text.length - start.length} more characters)`;
}

export function fits(value: unknown, mostChars: number): boolean {
  const json = JSON.stringify(value);
  return startWithin(json, mostChars) === json;
}

/** Shortens texts, then lists, until the output fits. It stays valid JSON of the same shape. */
export function clip(output: unknown, mostChars: number = MOST_CHARS): { output: unknown; note?: string } {
  if (fits(output, mostChars)) return { output };
  const most = { chars: Math.floor(mostChars * 0.8), entries: 512 };
  let shorter = shorten(output, most);
  while (!fits(shorter, mostChars) && most.entries > 0) {
    if (most.chars > 4 * SHORTEST_TEXT) most.chars >>= 1;
    else Object.assign(most, { entries: most.entries >> 1, chars: most.entries > 4 ? most.chars : SHORTEST_TEXT });
    shorter = shorten(output, most);
  }
  return {
    output: fits(shorter, mostChars) ? shorter : { start: clipText(JSON.stringify(output), mostChars >> 1) },
    note: NOTE,
  };
}

function shorten(value: unknown, most: { chars: number; entries: number }): unknown {
  if (typeof value === "string") return clipText(value, most.chars);
  if (Array.isArray(value)) {
    const kept = value.slice(0, most.entries).map((entry) => shorten(entry, most));
    return kept.length < value.length ? [...kept, `… (${value.length - kept.length} more)`] : kept;
  }
  if (!isJsonObject(value)) return value;
  const fields = Object.entries(value).slice(0, Math.max(most.entries, FEWEST_FIELDS));
  return Object.fromEntries(fields.map(([field, inner]) => [field, shorten(inner, most)]));
}

/** For the result of the first open call. Earlier results come whole, so a model that asks again for the rest gets on. */
export function roomForResult({ context, open_calls, results_chars }: Control, indivisible = false): number {
  if (context.limit === null) return MOST_CHARS;
  const forOne = context.limit * CHARS_PER_TOKEN_OF_WINDOW;
  const left = forOne * FULL_RESULTS_PER_REPLY - results_chars - (open_calls.length - 1) * FEWEST_CHARS;
  const room = indivisible ? left : Math.min(forOne, left);
  return Math.floor(Math.max(FEWEST_CHARS, Math.min(MOST_CHARS, room)));
}

export const clippedResult = (output: unknown, control: Control, indivisible = false): CallResult => ({
  status: "ok",
  ...clip(output, roomForResult(control, indivisible)),
});
