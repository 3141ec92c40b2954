import type { Usage } from "../core/models/model.ts";
import type { ModelFailure } from "./failure.ts";
import { costOf, worstCostOf } from "./prices.ts";
import type { Model } from "./registry.ts";
import { type Charge, freeCall } from "./spending/amount.ts";

export const worstCaseOf = ({ tariff, learned }: Model, inputTokens: number, outputTokens: number): Charge => ({
  usd: tariff && worstCostOf(tariff, inputTokens, outputTokens) + learned.surchargeUsd,
  tokens: inputTokens + outputTokens,
  confirmed: false,
});

/** `billedUsd` is the cost that the provider itself states, where it does. */
export const chargeOf = ({ tariff }: Model, usage: Usage, billedUsd: number | null = null): Charge => ({
  usd: billedUsd ?? (tariff && costOf(tariff, usage)),
  tokens: usage.input_tokens + usage.output_tokens,
  confirmed: true,
});

/** Where it is open whether more was used than was reported, the worst case counts, unless the report is higher. */
export function chargeOfFailure(model: Model, worstCase: Charge, { details }: ModelFailure): Charge | null {
  // Whatever a server has answered has a status, or has been judged billable or not.
  const neverSent = details.status === undefined && details.billable === undefined && !details.usage;
  if (neverSent) return null;
  const reported = details.usage && chargeOf(model, details.usage);
  if (!details.billable) return reported ?? freeCall();
  if (!reported) return worstCase;
  const usd = worstCase.usd === null ? null : Math.max(worstCase.usd, reported.usd ?? 0);
  return { usd, tokens: Math.max(worstCase.tokens, reported.tokens), confirmed: false };
}

/** A server may add a prompt or a fee of its own, which the next reservations have to allow for. */
export function learnFromBill(model: Model, mostInput: number, usage: Usage, billedUsd: number | null): void {
  const { learned, tariff } = model;
  learned.hiddenInputTokens = Math.max(learned.hiddenInputTokens, usage.input_tokens - mostInput);
  if (tariff && billedUsd !== null) {
    learned.surchargeUsd = Math.max(learned.surchargeUsd, billedUsd - costOf(tariff, usage));
  }
}
