/** A word that more than this share of the inputs have says nothing about any of them. */
const COMMON_SHARE = 0.5;

/** Returns a function that gives the inputs most like one of them, by the rare words that they share. */
export function indexInputs(inputs: Map<string, string>): (id: string, most: number) => string[] {
  const wordsOf = (id: string): Set<string> =>
    new Set(
      inputs
        .get(id)
        ?.toLowerCase()
        .match(/[\p{L}\p{N}]+/gu),
    );
  const holders = new Map<string, string[]>();
  for (const id of inputs.keys()) {
    for (const word of wordsOf(id)) {
      const ids = holders.get(word) ?? [];
      holders.set(word, ids);
      ids.push(id);
    }
  }

  return (id, most) => {
    const likeness = new Map<string, number>();
    for (const word of wordsOf(id)) {
      const ids = holders.get(word) ?? [];
      if (ids.length > COMMON_SHARE * inputs.size) continue;
      const rarity = Math.log(inputs.size / ids.length);
      for (const other of ids) if (other !== id) likeness.set(other, (likeness.get(other) ?? 0) + rarity);
    }
    return [...likeness]
      .sort((a, b) => b[1] - a[1])
      .slice(0, most)
      .map(([other]) => other);
  };
}
