import { parseJson } from "../../json.ts";

const QUOTED = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

/** pandas saves a list of texts as Python prints it, `['a', "b's"]`, and an array of them without the commas. */
function parsePythonList(text: string): string[] | undefined {
  const entry = new RegExp(`(${QUOTED})\\s*,?\\s*`, "sy");
  const inside = text.slice(1, -1).trim();
  const entries: string[] = [];
  while (entry.lastIndex < inside.length) {
    const quoted = entry.exec(inside)?.[1];
    if (quoted === undefined) return undefined;
    entries.push(quoted.slice(1, -1).replace(/\\(x[\da-f]{2}|u[\da-f]{4}|.)/gs, unescaped));
  }
  return entries;
}

const unescaped = (_match: string, code: string): string =>
  code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code);

/** A cell as a list. A spreadsheet holds one as text, and any other value is a list of one. */
export function parseList(cell: unknown): unknown[] {
  if (Array.isArray(cell)) return cell;
  if (typeof cell !== "string") return cell === null || cell === undefined ? [] : [cell];
  const text = cell.trim();
  const list = text.startsWith("[") && text.endsWith("]") && (parseJson(text) ?? parsePythonList(text));
  if (Array.isArray(list)) return list;
  return text === "" ? [] : [text];
}
