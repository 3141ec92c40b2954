/** A token, a colon, and a value of the characters that HTTP can carry. */
const HEADER = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:([\t\x20-\x7e\x80-\xff]*)$/;

/** Reads `Name: value`. Returns null for anything that could not be sent as a header. */
export function parseHeader(line: string): { name: string; value: string } | null {
  const [, name, value] = HEADER.exec(line.trim()) ?? [];
  return name === undefined || value === undefined ? null : { name, value: value.trim() };
}
