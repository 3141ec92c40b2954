/**
 * Returns a function that hands out names, and gives a number from 2 up to one that is taken. Names that differ only in
 * case count as the same.
 */
export function createNamer(
  taken: Iterable<string> = [],
  numbered = (name: string, number: number): string => `${name} (${number})`,
): (wanted: string) => string {
  const used = new Set(Array.from(taken, (name) => name.toLowerCase()));
  // Thousands of rows may want one name, so the search starts where the last one ended.
  const lastNumbers = new Map<string, number>();
  return (wanted) => {
    let [name, number] = [wanted, lastNumbers.get(wanted.toLowerCase()) ?? 1];
    while (used.has(name.toLowerCase())) name = numbered(wanted, ++number);
    used.add(name.toLowerCase());
    lastNumbers.set(wanted.toLowerCase(), number);
    return name;
  };
}
