import { formatCompact, formatCost, plural } from "../format.ts";
import type { Proposal } from "../schemas.ts";
import type { Spend } from "./spend.ts";

export const formatTokens = (tokens: number): string => `${formatCompact(tokens)} tokens`;

/** In dollars, or in tokens where a price is unknown. */
export const formatSpend = ({ usd, tokens }: Spend): string => (usd === null ? formatTokens(tokens) : formatCost(usd));

export function formatCeiling({ usd, tokens }: { usd?: number | null; tokens?: number | null }): string {
  return [usd && formatCost(usd), tokens && formatTokens(tokens)].filter(Boolean).join(" or ");
}

/** What approving would cost, and the most that it could. */
export function formatQuote({ spend }: Proposal): string {
  if (!spend) return "Calls no model";
  const { items, estimated_usd, estimated_tokens, budget } = spend;
  const estimate =
    estimated_usd === null
      ? `about ${formatTokens(estimated_tokens)}, price unknown`
      : `about ${formatCost(estimated_usd)}`;
  return `${plural(items, "item")} · ${estimate} · at most ${formatCeiling(budget)}`;
}
