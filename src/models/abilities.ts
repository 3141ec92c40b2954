import type { ReasoningEffort } from "../core/models/parameters.ts";
import type { ProviderType } from "./providers/provider.ts";

/** OpenAI advises leaving at least this much for reasoning. */
const REASONING_TOKENS = 25_000;
const REASONS_BY_DEFAULT = /(^|\/)(o\d|gpt-5|gemini-(2\.5|3))/;

/** What a model does at one reasoning effort, as far as is known without calling it. */
export interface Abilities {
  reasons: boolean;
  /** False where it refuses a temperature, or its maker advises against setting one. */
  temperature: boolean;
  logprobs: boolean;
  /** False where a tool's schema must declare the fields of every object. Gemini refuses others, or leaves them empty. */
  freeFormObjects: boolean;
  /** The output limit for an answer of up to so many tokens, with room to reason, and within the model's maximum. */
  defaultOutputLimit(answerTokens: number): number;
}

export function abilitiesOf(type: ProviderType, name: string, effort: ReasoningEffort | undefined): Abilities {
  const reasons = effort === undefined ? REASONS_BY_DEFAULT.test(name) : effort !== "none";
  return {
    reasons,
    temperature: !reasons,
    logprobs: type.logprobs,
    freeFormObjects: type.freeFormObjects ?? !/gemini/i.test(name),
    defaultOutputLimit: (answerTokens) => answerTokens + (reasons ? REASONING_TOKENS : 0),
  };
}
