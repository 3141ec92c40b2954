import { ReasoningEffort } from "../core/models/parameters.ts";
import type { Condition, Family } from "./families.ts";
import type { ProviderType } from "./providers/provider.ts";

/** OpenAI advises leaving at least this much for reasoning. */
const REASONING_TOKENS = 25_000;

/** What a model does at one reasoning effort, as far as is known without calling it. */
export interface Abilities {
  reasons: boolean;
  /** False where it refuses a temperature, or its maker advises against setting one. */
  temperature: boolean;
  /** False where it is known to give none. */
  logprobs: boolean;
  /** False where a tool's schema must declare the fields of every object. Gemini refuses others, or leaves them empty. */
  freeFormObjects: boolean;
  /** The output limit for an answer of up to so many tokens, with room to reason, within the model's maximum and window. */
  defaultOutputLimit(answerTokens: number): number;
}

/** The effort to send: of those that the model and its provider take, the nearest, or the higher of two. Undefined if there is none. */
export function supportedEffort(
  type: ProviderType,
  family: Family,
  asked: ReasoningEffort | undefined,
): ReasoningEffort | undefined {
  if (asked === undefined) return undefined;
  const all = ReasoningEffort.options;
  const taken = (family.efforts ?? all).filter((effort) => type.efforts?.includes(effort) ?? true);
  const distance = (effort: ReasoningEffort) => Math.abs(all.indexOf(effort) - all.indexOf(asked));
  // To ask for a little reasoning is not to ask for none.
  return taken
    .filter((effort) => effort !== "none" || asked === "none")
    .toReversed()
    .sort((a, b) => distance(a) - distance(b))[0];
}

export function abilitiesOf(
  type: ProviderType,
  family: Family,
  window: number | null,
  asked: ReasoningEffort | undefined,
): Abilities {
  const effort = supportedEffort(type, family, asked);
  const reasons = effort === undefined ? (family.reasonsByDefault ?? false) : effort !== "none";
  const holds = (condition: Condition = "always") =>
    condition === "always" || (condition === "without_reasoning" && !reasons);
  // More than the advised room only where the model is known to allow it.
  const thinksLong = (effort === "high" || effort === "xhigh") && family.maxOutputTokens !== undefined;
  const room = reasons ? REASONING_TOKENS * (thinksLong ? 2 : 1) : 0;
  const most = Math.min(family.maxOutputTokens ?? Number.POSITIVE_INFINITY, window ?? Number.POSITIVE_INFINITY);
  return {
    reasons,
    temperature: holds(family.temperature ?? "without_reasoning"),
    logprobs: type.logprobs && holds(family.logprobs),
    freeFormObjects: type.freeFormObjects ?? !family.isGemini,
    defaultOutputLimit: (answerTokens) => Math.min(answerTokens + room, most),
  };
}

const THINKING_BUDGETS: Record<ReasoningEffort, number> = {
  none: 0,
  minimal: 1024,
  low: 2048,
  medium: 8192,
  high: 16_384,
  xhigh: 24_576,
};

/** An effort in tokens, for the models that take it so. A fifth of the output limit is kept for the answer. */
export const thinkingBudget = (effort: ReasoningEffort, outputLimit: number): number =>
  Math.min(THINKING_BUDGETS[effort], Math.floor(outputLimit * 0.8));
