import type { Schemas } from "../../core/client.ts";
import { formatCost, formatCount, formatPercent } from "../../core/format.ts";
import { table } from "../terminal.ts";

export interface Report {
  results: Schemas["ResultSummary"][];
  comparisons: Schemas["PairedComparison"][];
}

/** Scripts are written against these fields, so they are picked one by one. */
export const reportJson = ({ results, comparisons }: Report): object => ({
  results: results.map(({ run_config_id, total, scored, errors, mean, ci95, cost_usd }) => ({
    run_config_id,
    total,
    scored,
    errors,
    mean,
    ci95,
    cost_usd,
  })),
  comparisons: comparisons.map(({ baseline_id, candidate_id, difference, ci95, p_value, verdict }) => ({
    baseline_id,
    candidate_id,
    difference,
    ci95,
    p_value,
    verdict,
  })),
});

const points = (share: number | null): string =>
  share === null ? "–" : `${share > 0 ? "+" : ""}${(share * 100).toFixed(1)}`;

const range = (ends: number[] | null, format: (end: number) => string): string =>
  ends?.map((end) => format(end)).join(" to ") ?? "–";

export function reportText({ results, comparisons }: Report): string {
  const numberOf = (id: string): string => String(results.findIndex((result) => result.run_config_id === id) + 1);
  const isJudgePaid = results.some((result) => result.judge_cost_usd !== 0);
  const scores = table(
    ["#", "Run config", "Score", "95% interval", "Scored", "Errors", "Cost", ...(isJudgePaid ? ["Judge's cost"] : [])],
    results.map((result) => [
      numberOf(result.run_config_id),
      result.run_config_name,
      formatPercent(result.mean),
      range(result.ci95, formatPercent),
      `${formatCount(result.scored)} of ${formatCount(result.total)}`,
      formatCount(result.errors),
      formatCost(result.cost_usd),
      ...(isJudgePaid ? [formatCost(result.judge_cost_usd)] : []),
    ]),
  );
  if (comparisons.length === 0) return scores;
  const verdicts = table(
    ["#", "Against 1", "Points", "95% interval", "Wins", "Losses", "p"],
    comparisons.map((pair) => [
      numberOf(pair.candidate_id),
      pair.verdict ?? "no verdict",
      points(pair.difference),
      range(pair.ci95, points),
      formatCount(pair.wins),
      formatCount(pair.losses),
      pair.p_value?.toPrecision(2) ?? "–",
    ]),
  );
  const notes = comparisons
    .filter(({ verdict }) => verdict === null || verdict === "inconclusive")
    .map(({ candidate_id, note }) => `${numberOf(candidate_id)}: ${note}`);
  return [scores, verdicts, notes.join("\n")].filter(Boolean).join("\n\n");
}
