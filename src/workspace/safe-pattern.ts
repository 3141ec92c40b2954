import type { RE2JS } from "re2js";
import { invalid, messageOf } from "../core/errors.ts";

const MAX_PATTERN_LENGTH = 2000;
/** Matching takes time in proportion to the text's length times this. */
const MAX_PROGRAM_SIZE = 2500;

export interface PatternOptions {
  ignoreCase?: boolean;
}

/** A user's regular expression, for an engine that never backtracks. */
export const compilePattern = async (source: string, options?: PatternOptions): Promise<RE2JS> =>
  (await loadPatternCompiler())(source, options);

export async function loadPatternCompiler(): Promise<(source: string, options?: PatternOptions) => RE2JS> {
  const { RE2JS } = await import("re2js");
  return (source, { ignoreCase = false } = {}) => {
    const name = `The pattern ${JSON.stringify(source.slice(0, 100))}`;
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
