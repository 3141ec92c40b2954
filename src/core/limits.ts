import { tooLarge } from "./errors.ts";

/** The largest JSON request. Files are uploaded as streams, and have limits of their own. */
export const MAX_REQUEST_BYTES = 8 * 1024 * 1024;

const MAX_UPLOAD_GIB = 1;

export function checkUploadSize(name: string, bytes: number): void {
  if (bytes > MAX_UPLOAD_GIB * 2 ** 30) throw tooLarge(`${name} is over ${MAX_UPLOAD_GIB} GiB. Cut it in parts.`);
}

/** Parsers, validators and `JSON.stringify` all recurse, so deeper values are refused before they get there. */
export const MAX_JSON_DEPTH = 64;

export function isTooDeep(value: unknown, levelsLeft: number = MAX_JSON_DEPTH): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((inner) => isTooDeep(inner, levelsLeft - 1));
}
