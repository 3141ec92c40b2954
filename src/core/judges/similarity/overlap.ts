/** The harmonic mean of precision and recall. Where nothing is expected, giving nothing is right. */
export const f1Of = (shared: number, given: number, expected: number): number =>
  given + expected === 0 ? 1 : (2 * shared) / (given + expected);

export interface Overlap<Entry> {
  shared: number;
  missing: Entry[];
  extra: Entry[];
}

/** Compares two lists in any order. An entry that is there twice counts twice. */
export function overlapOf<Entry>(given: Entry[], expected: Entry[], keyOf: (entry: Entry) => string): Overlap<Entry> {
  const unmatched = new Map<string, Entry[]>();
  for (const entry of expected) {
    const key = keyOf(entry);
    if (!unmatched.has(key)) unmatched.set(key, []);
    unmatched.get(key)?.push(entry);
  }
  const extra = given.filter((entry) => unmatched.get(keyOf(entry))?.pop() === undefined);
  return { shared: given.length - extra.length, missing: [...unmatched.values()].flat(), extra };
}

/**
 * The length of the longest common subsequence, by the bit-vector method of Crochemore et al. (2001). A row of the usual
 * table is one big integer, so two long summaries don't hold up the server.
 */
export function longestCommonSubsequence(a: string[], b: string[]): number {
  const places = new Map<string, bigint>();
  for (const [index, word] of a.entries()) places.set(word, (places.get(word) ?? 0n) | (1n << BigInt(index)));
  const all = (1n << BigInt(a.length)) - 1n;
  let row = all;
  for (const word of b) {
    const matches = row & (places.get(word) ?? 0n);
    row = ((row + matches) | (row - matches)) & all;
  }
  return a.length - row.toString(2).replaceAll("0", "").length;
}
