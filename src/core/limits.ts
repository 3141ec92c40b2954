/** The largest JSON request. Files are uploaded as streams, and have limits of their own. */
export const MAX_REQUEST_BYTES = 8 * 1024 * 1024;

/** Parsers, validators and `JSON.stringify` all recurse, so deeper values are refused before they get there. */
export const MAX_JSON_DEPTH = 64;

export function isTooDeep(value: unknown, levelsLeft: number = MAX_JSON_DEPTH): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((inner) => isTooDeep(inner, levelsLeft - 1));
}
