const FIRST_SLOTS = 16;

/** A map from short hashes, which are whole numbers below 2^53, to numbers. */
export interface HashMap {
  get(hash: number): number | undefined;
  set(hash: number, value: number): void;
}

/**
 * An import keeps several of these with an entry for each row. As `Map`s they would be on the heap, which Node lets
 * grow to four times what is live before it collects again. This is a table with linear probing, outside the heap.
 */
export function createHashMap(): HashMap {
  // Each slot is a hash and its value. NaN marks a free one.
  let table = new Float64Array(2 * FIRST_SLOTS).fill(Number.NaN);
  let size = 0;

  /** Where this hash is, or would go. */
  function indexOf(hash: number): number {
    const mask = table.length - 1;
    let index = (hash << 1) & mask;
    while (table[index] !== hash && !Number.isNaN(table[index])) index = (index + 2) & mask;
    return index;
  }

  function grow(): void {
    const old = table;
    table = new Float64Array(2 * old.length).fill(Number.NaN);
    for (let from = 0; from < old.length; from += 2) {
      const hash = old[from] ?? Number.NaN;
      if (Number.isNaN(hash)) continue;
      const to = indexOf(hash);
      table[to] = hash;
      table[to + 1] = old[from + 1] ?? Number.NaN;
    }
  }

  return {
    get(hash) {
      const index = indexOf(hash);
      return table[index] === hash ? table[index + 1] : undefined;
    },

    set(hash, value) {
      const index = indexOf(hash);
      if (table[index] !== hash) size++;
      table[index] = hash;
      table[index + 1] = value;
      if (size > (table.length / 2) * 0.8) grow();
    },
  };
}
