import { tooLarge } from "./errors.ts";

/** The largest JSON request. Files are uploaded as streams, and have limits of their own. */
export const MAX_REQUEST_BYTES = 8 * 1024 * 1024;

const MAX_UPLOAD_GIB = 1;

export function checkUploadSize(name: string, bytes: number): void {
  if (bytes > MAX_UPLOAD_GIB * 2 ** 30)
    throw tooLarge(`${name} is over ${MAX_UPLOAD_GIB} GiB. Split it into smaller files.`);
}

/** Parsers, validators and `JSON.stringify` all recurse, so deeper values are refused before they get there. */
export const MAX_JSON_DEPTH = 64;

/** A value of two bytes can take a kilobyte of memory to validate, so bytes alone don't bound a request or a row. */
export const MAX_JSON_VALUES = 250_000;

/** Counts every object, array, text, number, boolean and null. Call it on a value that is not too deep. */
export function hasTooManyValues(value: unknown): boolean {
  let left = MAX_JSON_VALUES;
  const exceeds = (inner: unknown): boolean =>
    --left < 0 || (typeof inner === "object" && inner !== null && Object.values(inner).some(exceeds));
  return exceeds(value);
}

export function isTooDeep(value: unknown, levelsLeft: number = MAX_JSON_DEPTH): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((inner) => isTooDeep(inner, levelsLeft - 1));
}
