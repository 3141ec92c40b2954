import { formatCompact, formatCost } from "../../core/format.ts";
import type { Spend } from "../../core/models/spend.ts";

export const formatTokens = (tokens: number): string => `${formatCompact(tokens)} tokens`;

/** In dollars, or in tokens where a price is unknown. */
export const formatSpend = ({ usd, tokens }: Spend): string => (usd === null ? formatTokens(tokens) : formatCost(usd));

export function formatCeiling({ usd, tokens }: { usd?: number | null; tokens?: number | null }): string {
  return [usd && formatCost(usd), tokens && formatTokens(tokens)].filter(Boolean).join(" or ");
}
