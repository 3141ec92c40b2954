const MOST_LABELS = 2000;
const LONGEST_LABEL = 100;

export const RESPELLED =
  "The expected output is an earlier row's in another case or width, or with a period. An exact check tells them apart.";

/** Tells, of each expected output in turn, whether it is another spelling of an earlier one. */
export function createLabelWatch(): (expected: string | null) => boolean {
  const spellings = new Map<string, string>();
  return (expected) => {
    if (expected === null || expected.length > LONGEST_LABEL) return false;
    const label = expected.trim().normalize();
    const key = label.normalize("NFKC").toLowerCase().replace(/\.$/, "");
    if (!spellings.has(key) && spellings.size < MOST_LABELS) spellings.set(key, label);
    return (spellings.get(key) ?? label) !== label;
  };
}
