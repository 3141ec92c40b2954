export const linesOf = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** Reads lines of `NAME=value` or `Name: value`. An error doesn't quote the line, which may be a key. */
export function pairsIn(text: string, thing: string): Record<string, string> | undefined {
  const entries = linesOf(text).map((line, index) => {
    const [, name, value] = /^([\w-]+)\s*[=:]\s*(.*)$/.exec(line) ?? [];
    if (name === undefined || value === undefined) throw new Error(`Write ${thing} number ${index + 1} as NAME=value.`);
    return [name, value] as const;
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
