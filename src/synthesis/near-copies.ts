import type { ItemInput } from "../core/workspace/items.ts";
import { nearCopyKey } from "../core/workspace/near-copies.ts";
import { textsIn } from "../workspace/items/search.ts";

const GRAM = 4;
const COMPARED_CHARACTERS = 1000;
/** The Jaccard similarity from which two texts are one with a word or two changed. */
const ALIKE = 0.7;
/** A shorter field is a name or a category, and changing it makes no new item. */
const SHORTEST_TELLING = 12;

function gramsOf(text: string): Set<string> {
  const key = nearCopyKey(text.slice(0, COMPARED_CHARACTERS));
  return new Set(Array.from({ length: Math.max(1, key.length - GRAM + 1) }, (_, at) => key.slice(at, at + GRAM)));
}

const isAlike = (shared: number, a: number, b: number): boolean => shared / (a + b - shared) >= ALIKE;

/** Two questions about one long passage are alike as a whole, and still two items. */
const hasNewField = (fields: string[], others: string[]): boolean =>
  fields.some((field) => {
    const grams = [...gramsOf(field)];
    const resembles = (other: Set<string>): boolean =>
      isAlike(grams.filter((gram) => other.has(gram)).length, grams.length, other.size);
    return grams.length >= SHORTEST_TELLING && !others.map(gramsOf).some(resembles);
  });

const gramsOfAll = (fields: string[]): Set<string> => new Set(fields.flatMap((field) => [...gramsOf(field)]));

/** Finds inputs that differ from an earlier one in little more than a word, by the runs of letters that they share. */
export function createCopyFinder(): { add(input: ItemInput): void; has(input: ItemInput): boolean } {
  const entries: Array<{ fields: string[]; size: number }> = [];
  const entriesWith = new Map<string, number[]>();
  const fieldsOf = (input: ItemInput): string[] => textsIn(input).map((text) => text.slice(0, COMPARED_CHARACTERS));

  return {
    add(input) {
      const fields = fieldsOf(input);
      const grams = gramsOfAll(fields);
      for (const gram of grams) {
        if (!entriesWith.has(gram)) entriesWith.set(gram, []);
        entriesWith.get(gram)?.push(entries.length);
      }
      entries.push({ fields, size: grams.size });
    },

    has(input) {
      const fields = fieldsOf(input);
      const grams = gramsOfAll(fields);
      const shared = new Uint32Array(entries.length);
      for (const gram of grams) for (const at of entriesWith.get(gram) ?? []) shared[at] = (shared[at] ?? 0) + 1;
      return entries.some(
        (entry, at) => isAlike(shared[at] ?? 0, grams.size, entry.size) && !hasNewField(fields, entry.fields),
      );
    },
  };
}
