import { formatCount } from "../../../core/format.ts";
import type { Budget } from "../../../core/schemas.ts";

export type BudgetFields = Record<keyof Budget, string>;

export const fieldsOf = ({ usd, tokens, calls }: Budget): BudgetFields => ({
  usd: usd?.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 6 }) ?? "",
  tokens: tokens === undefined ? "" : formatCount(tokens),
  calls: calls === undefined ? "" : formatCount(calls),
});

// A comma counts only between thousands: "1,5" may mean one and a half, and must not become fifteen.
const AMOUNT = /^\$?\s*((?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?)\s*([km]?)$/i;
const SCALES: Record<string, number> = { k: 1e3, m: 1e6 };

/** Undefined for an empty field, and NaN for what is no amount. */
function amountOf(text: string): number | undefined {
  if (text.trim() === "") return undefined;
  const [, digits = "", scale = ""] = AMOUNT.exec(text.trim()) ?? [];
  return Number.parseFloat(digits.replaceAll(",", "")) * (SCALES[scale.toLowerCase()] ?? 1);
}

export function readBudget(
  fields: BudgetFields,
  needsTokens: boolean,
): { budget: Budget; errors?: undefined } | { errors: Partial<BudgetFields> } {
  const [usd, tokens, calls] = [amountOf(fields.usd), amountOf(fields.tokens), amountOf(fields.calls)];
  if (usd !== undefined && !(usd > 0)) return { errors: { usd: "Enter an amount above zero, such as 2.50." } };
  if (tokens !== undefined && !(tokens >= 1)) return { errors: { tokens: "Enter a count, such as 500,000 or 2M." } };
  if (calls !== undefined && !(calls >= 1)) return { errors: { calls: "Enter a count, such as 500 or 2k." } };
  const onlyCalls = usd === undefined && calls !== undefined;
  if (tokens === undefined && needsTokens && !onlyCalls) {
    return { errors: { tokens: "The model's price is unknown, so it needs a limit in tokens." } };
  }
  if ((usd ?? tokens ?? calls) === undefined) return { errors: { usd: "Set a limit in dollars, tokens or calls." } };
  return { budget: { usd, tokens: tokens && Math.round(tokens), calls: calls && Math.round(calls) } };
}
