import { useQueries } from "@tanstack/react-query";
import type { InputOf, OutputOf } from "../../../core/client.ts";
import { suggestedCalls } from "../../../core/evals/estimate.ts";
import type { Budget } from "../../../core/schemas.ts";
import { read } from "../../api/queries.ts";

type RunEstimate = OutputOf<"estimate_eval">;

/** What running all of these would cost together. */
export function useEstimate(requests: Array<InputOf<"estimate_eval">>): {
  estimate: RunEstimate | undefined;
  error: Error | null;
} {
  const queries = useQueries({
    queries: requests.map((request) => ({
      queryKey: ["estimate_eval", request],
      queryFn: ({ signal }: { signal: AbortSignal }) => read("estimate_eval", request, signal),
    })),
  });
  const parts = queries.flatMap(({ data }) => data ?? []);
  const error = queries.find((query) => query.error)?.error ?? null;
  const complete = parts.length > 0 && parts.length === requests.length && !error;
  return { estimate: complete ? parts.reduce(add) : undefined, error };
}

/**
 * A token ceiling counts every model's tokens, so where any run needs one, it must leave room for the runs that have
 * a price too.
 */
const ROOM_FOR_PRICED = 3;

function larger(a: Budget | null, b: Budget | null): Budget | null {
  if (!a || !b) return a ?? b;
  return { usd: Math.max(a.usd ?? 0, b.usd ?? 0) || undefined, tokens: Math.max(a.tokens ?? 0, b.tokens ?? 0) };
}

function add(a: RunEstimate, b: RunEstimate): RunEstimate {
  const tokenCeiling = ({ budget, tokens }: RunEstimate): number => budget?.tokens ?? ROOM_FOR_PRICED * tokens;
  const budget: Budget = {};
  if (a.budget?.usd || b.budget?.usd) budget.usd = Number(((a.budget?.usd ?? 0) + (b.budget?.usd ?? 0)).toFixed(2));
  if (a.budget?.tokens || b.budget?.tokens) budget.tokens = tokenCeiling(a) + tokenCeiling(b);
  if (a.budget?.calls || b.budget?.calls) budget.calls = suggestedCalls(a.calls + b.calls);
  return {
    ...a,
    calls: a.calls + b.calls,
    tokens: a.tokens + b.tokens,
    usd: a.usd === null || b.usd === null ? null : a.usd + b.usd,
    budget: a.budget || b.budget ? budget : null,
    min_budget: larger(a.min_budget, b.min_budget),
  };
}
