import type { Finding } from "../../core/transfer/imports.ts";

const MOST_LINES = 5;
const MOST_FINDINGS = 30;
const OTHERS = "There are more reasons than can be listed. Fix those above to see the rest.";

/** Counts rows by what is to be said of them. */
export function createFindings(): { add(message: string, line?: number): void; list(): Finding[] } {
  const found = new Map<string, Finding>();
  return {
    add(reason: string, line?: number): void {
      const message = found.has(reason) || found.size < MOST_FINDINGS ? reason : OTHERS;
      const finding = found.get(message) ?? { message, count: 0, lines: [] };
      found.set(message, finding);
      finding.count += 1;
      if (line !== undefined && finding.lines.length < MOST_LINES) finding.lines.push(line);
    },
    list: (): Finding[] => [...found.values()],
  };
}

export const aboutFile = (message: string): Finding => ({ message, count: 0, lines: [] });
