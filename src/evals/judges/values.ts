import { isJsonObject, parseJson } from "../../core/json.ts";
import { isTooDeep } from "../../core/limits.ts";

// A minus straight after a digit or a letter is a hyphen or a subtraction, as in "10-12".
const NUMBER =
  /(?:(?<![\p{L}\p{N}])[-−][$€£]?)?(?:\d+(?:[,.]\d+|[\u00A0\u202F]\d{3}(?!\d))*|(?<![\p{L}\p{N}.])\.\d+)(?:e[-+]?\d{1,3}\b)?/giu;

/** The last number in a text, in plain digits. It stays text, so that no digit of a long one is lost. */
export function lastNumber(text: string): string | null {
  const last = text
    .replace(/[０-９．]/g, (wide) => wide.normalize("NFKC"))
    .match(NUMBER)
    ?.at(-1);
  if (last === undefined) return null;
  return last
    .replace("−", "-")
    .replace(/[$€£\s]/g, "")
    .replace(/^-?[\d,.]+/, plainDigits);
}

/** A comma groups thousands where it can, as in 1,234 or 1,23,456, and is otherwise a decimal comma or parts a list. */
function plainDigits(written: string): string {
  if (/^-?[1-9]\d*(,\d{2,3})*,\d{3}(\.\d+)?$/.test(written)) return written.replaceAll(",", "");
  if (/^-?(\d+,\d+|\d{1,3}(\.\d{3})+,\d+|\d{1,3}(\.\d{3}){2,})$/.test(written)) {
    return written.replaceAll(".", "").replace(",", ".");
  }
  return /^-?\d*\.?\d+$/.test(written) ? written : (/\d*\.?\d+$/.exec(written.slice(-400))?.[0] ?? written);
}

/** Of 3/4, \frac{3}{4} or 10:30, the last number is only a part. */
export const endsInCompound = (text: string): boolean => /\d(?:[/:]|\}\{)\d+\D*$/.test(text.slice(-400));

export function numbersAgree(a: string, b: string, tolerance: number): boolean {
  const [x, y] = [Number(a), Number(b)];
  if (tolerance === 0 && !Number.isSafeInteger(Math.trunc(x))) return a === b || (x === y && /[.e]/i.test(a + b));
  // 1.1 - 1.0 is a little over 0.1 in binary.
  const slack = tolerance > 0 ? 4 * Number.EPSILON * Math.max(Math.abs(x), Math.abs(y)) : 0;
  return Math.abs(x - y) <= tolerance + slack;
}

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
    const end = closingOf(text, start);
    const value = parseShallowJson(text.slice(start, end));
    if (value !== undefined) found.push({ value, start });
    opening.lastIndex = value === undefined ? start + 1 : end;
  }
  return found;
}

function closingOf(text: string, start: number): number {
  let depth = 0;
  let quoted = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (character === '"') quoted = !quoted;
    else if (quoted) index += character === "\\" ? 1 : 0;
    else if (character === "{" || character === "[") depth++;
    else if ((character === "}" || character === "]") && --depth === 0) return index + 1;
  }
  return start;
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
