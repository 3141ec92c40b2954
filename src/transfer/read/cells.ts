import { isSafeNumber, LosslessNumber, parse, stringify } from "lossless-json";
import { formatCount } from "../../core/format.ts";
import { hasTooManyValues, isTooDeep, MAX_JSON_DEPTH, MAX_JSON_VALUES } from "../../core/limits.ts";

/** A value as its file has it. Numbers keep their digits. */
export type Cell = string | boolean | null | LosslessNumber | Cell[] | CellObject;
export type CellObject = { [key: string]: Cell };

export const isObject = (cell: Cell | undefined): cell is CellObject =>
  typeof cell === "object" && cell !== null && !Array.isArray(cell) && !(cell instanceof LosslessNumber);

export const isBlank = (cell: Cell | undefined): boolean =>
  cell === undefined || cell === null || (typeof cell === "string" && cell.trim() === "");

export const isEmpty = (value: unknown): boolean => value === null || value === "";

const hasNumber = (value: unknown): boolean =>
  typeof value === "number" || (typeof value === "object" && value !== null && Object.values(value).some(hasNumber));

/** Throws a SyntaxError for what isn't JSON, and a RangeError for what is nested too deeply or has too many values. */
export function parseCell(json: string): Cell {
  // The built-in parser is several times as fast and doesn't recurse, but it rounds numbers.
  const value = JSON.parse(json);
  if (isTooDeep(value)) throw new RangeError(`nested more than ${MAX_JSON_DEPTH} levels deep. Flatten it.`);
  if (hasTooManyValues(value)) throw new RangeError(`made of over ${formatCount(MAX_JSON_VALUES)} values. Shorten it.`);
  return hasNumber(value) ? (parse(json, null, { onDuplicateKey: ({ newValue }) => newValue }) as Cell) : value;
}

/** The JSON in a text cell, or the cell itself where it has none. */
export function unwrapped(cell: Cell | undefined): Cell | undefined {
  if (typeof cell !== "string" || !/^\s*[[{]/.test(cell)) return cell;
  try {
    return parseCell(cell);
  } catch {
    return cell;
  }
}

export function textOf(cell: Cell | undefined): string {
  if (typeof cell === "string") return cell;
  return cell === undefined || cell === null ? "" : (stringify(cell) ?? "");
}

const printsAlike = ({ value }: LosslessNumber): boolean => String(Number(value)) === value;

/** A cell as plain JSON. A number that would print differently, such as 1.50 or 9007199254740993, becomes its digits. */
export function toValue(cell: Cell): unknown {
  return cell instanceof LosslessNumber && !printsAlike(cell) ? cell.value : toNested(cell);
}

/** Inside a structure the type matters more than the spelling, so only a number that would change becomes text. */
function toNested(cell: Cell): unknown {
  if (cell instanceof LosslessNumber)
    return printsAlike(cell) || isSafeNumber(cell.value) ? Number(cell.value) : cell.value;
  if (Array.isArray(cell)) return cell.map(toNested);
  if (isObject(cell)) return Object.fromEntries(Object.entries(cell).map(([key, inner]) => [key, toNested(inner)]));
  return cell;
}
