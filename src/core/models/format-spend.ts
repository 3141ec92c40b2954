import { formatCompact, formatCost, plural } from "../format.ts";
import type { Budget, Proposal } from "../schemas.ts";
import type { Spend } from "./spend.ts";

export const formatTokens = (tokens: number): string => `${formatCompact(tokens)} tokens`;

/** In dollars. Where a cost is unknown it is in tokens, or in calls for an app that reports no tokens either. */
export function formatSpend({ usd, tokens, calls = 0 }: Pick<Spend, "usd" | "tokens"> & { calls?: number }): string {
  if (usd !== null) return formatCost(usd);
  return tokens === 0 && calls > 0 ? plural(calls, "call") : formatTokens(tokens);
}

/** The most that may have been spent besides, in the first unit that has any. Empty where all is confirmed. */
export function formatUnconfirmed({ unconfirmed_usd, unconfirmed_tokens, unconfirmed_calls }: Spend): string {
  if (unconfirmed_usd > 0) return formatCost(unconfirmed_usd);
  return formatCeiling(unconfirmed_tokens > 0 ? { tokens: unconfirmed_tokens } : { calls: unconfirmed_calls });
}

export function formatCeiling({ usd, tokens, calls }: Partial<Record<keyof Budget, number | null>>): string {
  return [usd && formatCost(usd), tokens && formatTokens(tokens), calls && plural(calls, "call")]
    .filter(Boolean)
    .join(" or ");
}

/** What approving would cost, and the most that it could. */
export function formatQuote({ spend }: Proposal): string {
  if (!spend) return "Calls no model";
  const { items, estimated_usd, estimated_tokens, budget } = spend;
  const unpriced = estimated_tokens > 0 ? `about ${formatTokens(estimated_tokens)}, price unknown` : "cost unknown";
  const estimate = estimated_usd === null ? unpriced : `about ${formatCost(estimated_usd)}`;
  return `${plural(items, "item")} · ${estimate} · at most ${formatCeiling(budget)}`;
}
