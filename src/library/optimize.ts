import { type RunOptions, runOnSuite } from "./evaluate.ts";
import type { OptimizeResult } from "./results.ts";
import type { Suite } from "./suite.ts";

/** As the flags of `whetstone optimize`. */
export interface OptimizeOptions extends RunOptions {
  goal?: "prompt" | "examples" | "rubric" | "cheaper_model" | "shorter_prompt";
  /** The texts to change: `system`, `template`, or some of an app's prompts. */
  parts?: string[];
  /** Writes the candidates, as PROVIDER/NAME. */
  reflectionModel?: string;
  /** The address of a `custom` reflection model. */
  reflectionBaseUrl?: string;
  /** Most calls of the search. The look at test comes on top. */
  maxCalls?: number;
  rules?: string[];
  /** Passages that every candidate must keep word for word. */
  keep?: string[];
  maxWords?: number;
  /** Other scores that must not get worse, each with the loss that is allowed. */
  guards?: Record<string, number>;
  maxExamples?: number;
  /** For the two cost goals: the loss that still counts as being as good. */
  margin?: number;
  searchSeed?: number;
  /** Writes a confirmed winner to the suite's files. */
  write?: boolean;
}

/** Searches for a better version of a suite's first target, as `whetstone optimize` does. */
export function optimize<Input = string>(
  suite: Suite<Input> | string,
  { parts: part, rules: rule, guards = {}, ...options }: OptimizeOptions = {},
): Promise<OptimizeResult> {
  const guard = Object.entries(guards).map(([score, margin]) => `${score}=${margin}`);
  const flags = { ...options, part, rule, guard };
  return runOnSuite("optimize", suite, flags);
}
