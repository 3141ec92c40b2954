import type { Finding } from "../../core/transfer/imports.ts";

const MOST_LINES = 5;
const MOST_FINDINGS = 30;

/** Counts rows by what is to be said of them. */
export function createFindings(): { add(message: string, line?: number): void; list(): Finding[] } {
  const found = new Map<string, Finding>();
  return {
    add(message: string, line?: number): void {
      const finding = found.get(message) ?? { message, count: 0, lines: [] };
      if (found.size < MOST_FINDINGS) found.set(message, finding);
      finding.count += 1;
      if (line !== undefined && finding.lines.length < MOST_LINES) finding.lines.push(line);
    },
    list: (): Finding[] => [...found.values()],
  };
}

export const aboutFile = (message: string): Finding => ({ message, count: 0, lines: [] });
