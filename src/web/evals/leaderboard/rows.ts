import type { Leaderboard, PairedComparison } from "../../../core/evals/comparisons.ts";
import type { ResultSummary } from "../../../core/evals/results.ts";

/** A run config's result, with its comparison unless it is the baseline. */
export type ResultRow<Result extends ResultSummary = ResultSummary> = Result & { paired: PairedComparison | undefined };

export type LeaderboardRow = ResultRow<Leaderboard["results"][number]>;

/** What a leaderboard and a stored comparison have in common. */
export type Board<Result extends ResultSummary = ResultSummary> = Omit<Leaderboard, "results" | "baseline_id"> & {
  results: Result[];
};

export const rowsOf = <Result extends ResultSummary>({ results, comparisons }: Board<Result>): ResultRow<Result>[] =>
  results.map((result) => ({
    ...result,
    paired: comparisons.find(({ candidate_id }) => candidate_id === result.run_config_id),
  }));

/** Run configs may have covered different numbers of items and repeats, so costs are compared for this many. */
export const PER_ITEMS = 1000;

export const costRate = ({ cost_usd, outputs }: ResultSummary): number | null =>
  cost_usd === null || outputs === 0 ? null : (PER_ITEMS * cost_usd) / outputs;

export const tokenRate = ({ input_tokens, output_tokens, outputs }: ResultSummary): number | null =>
  outputs === 0 ? null : (input_tokens + output_tokens) / outputs;
