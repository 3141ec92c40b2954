import { humanize } from "../../core/format.ts";
import { outputLine } from "../ui/value.tsx";

const CLIPPED_JSON = /^\s*[[{][\s[{]*".*…$/s;
/** A string, which may be the one that was cut, with the colon of a key; or a number or literal. */
const TOKEN = /"((?:[^"\\]|\\.)*)"?(\s*:)?|([-\w.]+)/gs;

/** The start of a text on one line. JSON that the server cut short can't be parsed, and still reads as named fields. */
export function excerptLine(text: string | null): string {
  if (text === null || !CLIPPED_JSON.test(text)) return outputLine(text);
  const words = [...text.matchAll(TOKEN)].map(([, quoted = "", colon, bare]) => {
    const plain = quoted.replace(/\\[nrt]/g, " ").replace(/\\(["\\/])/g, "$1");
    return colon ? `${humanize(plain)}: ` : `${bare ?? plain} · `;
  });
  return words.join("").replace(/…?( ·|:) $/, "…");
}
