import type { Usage } from "../../core/models/model.ts";
import { ModelFailure } from "../failure.ts";
import type { Account } from "./account.ts";
import { type Charge, freeCall } from "./amount.ts";
import type { AppTerms } from "./callee.ts";
import type { Excess } from "./first-calls.ts";

/** What an app says that a call cost. Either part is null where it says nothing. */
export interface Bill {
  costUsd: number | null;
  usage: Usage | null;
}

/** A call that was answered, by an app or a model. Its charge is for the caller to settle. */
export interface PaidCall extends Bill {
  charge: Charge;
}

export interface ReservedAppCall {
  answered(bill: Bill): PaidCall;
  failed(error: unknown): void;
}

/**
 * Reserves one call and its declared cost. An app that has reported more than it declared, or any tokens, reserves
 * more from then on, as a model does that is billed beyond its request's limits.
 */
export async function reserveAppCall(account: Account, app: AppTerms, signal: AbortSignal): Promise<ReservedAppCall> {
  const declared = app.maxCostUsd ?? 0;
  const worstCaseWith = ({ output, usd = 0 }: Excess): Charge => ({
    usd: declared + usd,
    tokens: output,
    confirmed: false,
  });
  const { worstCase, end } = await account.reserve({ type: "app", ...app }, worstCaseWith, signal);

  return {
    answered({ costUsd, usage }) {
      const tokens = usage ? usage.input_tokens + usage.output_tokens : 0;
      const assumesDeclared = costUsd === null && declared > 0;
      const charge = { usd: costUsd ?? app.maxCostUsd, tokens, confirmed: !assumesDeclared };
      end({ type: "replied", charge, excess: { input: 0, output: tokens, usd: (costUsd ?? 0) - declared } });
      return { costUsd, usage, charge };
    },
    failed: (error) => end({ type: "failed", charge: chargeOfFailure(error, worstCase) }),
  };
}

/** An app that fails may have paid for its own model calls first, unless it turned the request away. */
function chargeOfFailure(error: unknown, worstCase: Charge): Charge | null {
  if (!(error instanceof ModelFailure)) return worstCase;
  const { kind, details } = error;
  const neverStarted = kind === "unavailable" && details.billable === false && details.status === undefined;
  if (kind === "unreachable" || neverStarted) return null;
  return kind === "rate_limited" || kind === "bad_key" || kind === "unavailable" ? freeCall() : worstCase;
}
