import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { formatCompact, formatCost, plural } from "../../../core/format.ts";
import { formatCeiling } from "../../../core/models/format-spend.ts";
import type { Budget } from "../../../core/schemas.ts";
import { numberOrUnset, TextField } from "../../ui/fields.tsx";
import { ErrorNotice } from "../../ui/states.tsx";

export interface Estimate {
  usd: number | null;
  tokens: number;
  calls: number;
  /** The suggested ceiling; null where no model or app is used. */
  budget: Budget | null;
  /** What one call reserves. */
  min_budget: Budget | null;
}

/** What the user typed over the suggested ceilings. */
export type Ceilings = Record<keyof Budget, string>;
export const NO_CEILINGS: Ceilings = { usd: "", tokens: "", calls: "" };

/** A job that can spend always has a ceiling: the user's, or else the suggested one. */
export function budgetOf(typed: Ceilings, estimate: Estimate | undefined): Budget | undefined {
  if (!estimate?.budget) return undefined;
  const { usd, tokens, calls } = estimate.budget;
  return {
    usd: usd && (numberOrUnset(typed.usd) ?? usd),
    tokens: tokens && (numberOrUnset(typed.tokens) ?? tokens),
    calls: numberOrUnset(typed.calls) ?? calls,
  };
}

/** The fields' own `min` refuses such a ceiling. This says why. */
function belowOneCall(typed: Ceilings, estimate: Estimate | undefined): string | undefined {
  const [budget, needed] = [budgetOf(typed, estimate), estimate?.min_budget];
  const unit = (["usd", "tokens"] as const).find((it) => (budget?.[it] ?? Infinity) < (needed?.[it] ?? 0));
  return (
    unit &&
    `One call reserves up to ${formatCeiling({ [unit]: needed?.[unit] })}, ${estimate?.tokens ? "for its input and its whole output limit" : "which is the app's declared cost"}. Under a lower ceiling the job would pause at once.`
  );
}

interface SpendPanelProps {
  estimate: Estimate | undefined;
  error: Error | null;
  /** What the estimate covers, in a few words. */
  note?: string;
  ceilings: Ceilings;
  onChange(ceilings: Ceilings): void;
}

export function SpendPanel({ estimate, error, note, ceilings, onChange }: SpendPanelProps): ReactNode {
  if (error) return <ErrorNotice error={error} />;
  const problem = belowOneCall(ceilings, estimate);
  const ceiling = (unit: keyof Budget, label: string) =>
    estimate?.budget &&
    (unit === "calls" || estimate.budget[unit] !== undefined) && (
      <TextField
        label={label}
        type="number"
        className="w-36"
        min={estimate.min_budget?.[unit] ?? (unit === "usd" ? 0.0001 : 1)}
        step={unit === "usd" ? "any" : 1}
        placeholder={String(estimate.budget[unit] ?? "No limit")}
        value={ceilings[unit]}
        onChange={(typed) => onChange({ ...ceilings, [unit]: typed })}
        onInvalid={(event) => {
          if (!problem) return;
          // The browser's own message would cover the explanation below. The form is refused all the same.
          event.preventDefault();
          event.currentTarget.focus();
        }}
      />
    );
  return (
    <div className="flex min-h-22 flex-wrap items-center gap-3 rounded-box border border-line bg-base-200 px-4 py-3">
      <div role="status" aria-busy={!estimate} className="min-w-48 flex-1">
        {estimate ? (
          <>
            <p className="text-lg font-semibold tabular-nums">{headline(estimate)}</p>
            <p className="text-muted">{[note, detail(estimate)].filter(Boolean).join(" · ")}</p>
          </>
        ) : (
          <p className="flex items-center gap-2 text-muted">
            <LoaderCircle className="animate-spin" /> Estimating the cost…
          </p>
        )}
      </div>
      {ceiling("usd", "Pause at, in dollars")}
      {ceiling("tokens", "Pause at, in tokens")}
      {ceiling("calls", "Pause at, in calls")}
      {problem && (
        <p role="alert" className="w-full text-error">
          {problem}
        </p>
      )}
    </div>
  );
}

function headline({ usd, tokens, calls }: Estimate): string {
  if (calls === 0) return "No cost";
  if (tokens === 0) return usd === null ? plural(calls, "call") : `Up to ${formatCost(usd)}`;
  return usd === null ? `About ${formatCompact(tokens)} tokens` : `About ${formatCost(usd)}`;
}

function detail({ usd, tokens, calls, budget }: Estimate): string {
  if (calls === 0) return budget ? "All of it is stored already" : "No model is called";
  if (tokens === 0) return usd === null ? "The app declares no cost" : "At the app's declared cost";
  return usd === null ? "Price unknown" : `${formatCompact(tokens)} tokens`;
}
