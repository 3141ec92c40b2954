import type { RE2JS } from "re2js";
import { invalid, messageOf } from "../core/errors.ts";
import { inTurn } from "./in-turn.ts";

const MAX_PATTERN_LENGTH = 2000;
/** Matching takes time in proportion to the text's length times this. */
const MAX_PROGRAM_SIZE = 2500;
/** The most that this product may come to. Counted and not timed, so that a busy machine gives the same answer. */
const MAX_STEPS = 20_000_000;

export interface PatternOptions {
  ignoreCase?: boolean;
}

/** Both methods reject with a `UserError` for a text that would take too long. */
export interface SafePattern {
  test(text: string): Promise<boolean>;
  /** The first group of the last match, or all of that match where the pattern has no group. */
  lastMatch(text: string): Promise<string | null>;
}

/** A user's regular expression, for an engine that never backtracks. */
export async function compilePattern(source: string, options?: PatternOptions): Promise<SafePattern> {
  const { RE2JS } = await import("re2js");
  const pattern = (await loadPatternCompiler())(source, options);
  const group = Math.min(1, pattern.groupCount());

  function searchesAllowed(text: string): number {
    const searches = MAX_STEPS / ((text.length + 1) * pattern.programSize());
    if (searches >= 1) return searches;
    throw invalid(`${nameOf(source)} is too large for a text of ${text.length} characters. Use a simpler one.`);
  }

  /** Slower than a few searches, but one pass however many matches there are. */
  function lastInOnePass(text: string): string | null {
    const all = RE2JS.compile(`^(?:(?s:.*?)(${pattern.pattern()}))+`, pattern.flags()).matcher(text);
    const last = pattern.matcher(text);
    return all.find() && last.find(all.start(1)) ? (last.group(group) ?? "") : null;
  }

  function lastMatch(text: string): string | null {
    const matcher = pattern.matcher(text);
    let last: string | null = null;
    // Each search may read to the end of the text, as `a*b|a` does, so all of them together could be quadratic.
    for (let left = searchesAllowed(text); left >= 1; left--) {
      if (!matcher.find()) return last;
      last = matcher.group(group) ?? "";
    }
    return lastInOnePass(text);
  }

  return {
    test: (text) => inTurn(() => searchesAllowed(text) > 0 && pattern.test(text)),
    lastMatch: (text) => inTurn(() => lastMatch(text)),
  };
}

const nameOf = (source: string): string => `The pattern ${JSON.stringify(source.slice(0, 100))}`;

export async function loadPatternCompiler(): Promise<(source: string, options?: PatternOptions) => RE2JS> {
  const { RE2JS } = await import("re2js");
  return (source, { ignoreCase = false } = {}) => {
    const name = nameOf(source);
    if (source.length > MAX_PATTERN_LENGTH) throw invalid(`${name} is over ${MAX_PATTERN_LENGTH} characters long.`);
    let pattern: RE2JS;
    try {
      pattern = RE2JS.compile(RE2JS.translateRegExp(source), ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
    } catch (error) {
      throw invalid(`${name} can't be used (${messageOf(error)}). RE2 syntax has no lookaround or backreferences.`);
    }
    if (pattern.programSize() > MAX_PROGRAM_SIZE) throw invalid(`${name} is too large. Use smaller repeat counts.`);
    return pattern;
  };
}
