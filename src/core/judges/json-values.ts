import { isJsonObject, parseJson } from "../json.ts";
import { isTooDeep } from "../limits.ts";

/** Undefined where the text is not JSON, or is too deeply nested to be walked. */
export function parseShallowJson(text: string): unknown {
  const value = parseJson(text);
  return isTooDeep(value) ? undefined : value;
}

const MOST_OPENINGS = 50;

/** The outermost JSON objects and arrays in a text, with where each starts. */
export function embeddedJson(text: string): Array<{ value: unknown; start: number }> {
  const found: Array<{ value: unknown; start: number }> = [];
  const opening = /\{\s*["}]|\[\s*[-\d"[\]{tfn]/g;
  // Each opening may cost a pass over the rest, so only so many are tried.
  for (let tries = 0; tries < MOST_OPENINGS; tries++) {
    const start = opening.exec(text)?.index;
    if (start === undefined) break;
    const end = endOfJson(text, start) ?? start;
    const value = parseShallowJson(text.slice(start, end));
    if (value !== undefined) found.push({ value, start });
    opening.lastIndex = value === undefined ? start + 1 : end;
  }
  return found;
}

export function isFencedJson(text: string): boolean {
  const fence = /```\w*\s*[[{]/.exec(text);
  return fence !== null && embeddedJson(text.slice(fence.index))[0]?.start === fence[0].length - 1;
}

/** The index after the bracket that closes the one at `start`, if any does. */
export function endOfJson(text: string, start: number): number | undefined {
  let depth = 0;
  let quoted = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (character === '"') quoted = !quoted;
    else if (quoted) index += character === "\\" ? 1 : 0;
    else if (character === "{" || character === "[") depth++;
    else if ((character === "}" || character === "]") && --depth === 0) return index + 1;
  }
  return undefined;
}

/** A field by its own name, or else by a dotted path. */
export function fieldOf(value: unknown, path: string): unknown {
  const own = (holder: unknown, key: string): unknown =>
    (isJsonObject(holder) || Array.isArray(holder)) && Object.hasOwn(holder, key)
      ? Reflect.get(holder, key)
      : undefined;
  const direct = own(value, path);
  return direct === undefined ? path.split(".").reduce(own, value) : direct;
}
