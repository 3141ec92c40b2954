import type { OutputOf, Schemas } from "../../core/client.ts";
import { formatCost, formatCount, formatPercent, plural } from "../../core/format.ts";
import { table } from "../terminal.ts";

export interface Report {
  results: Array<Schemas["ResultSummary"] & { reused?: number }>;
  score: Schemas["Score"];
  comparisons: Schemas["PairedComparison"][];
}

/** Scripts are written against these fields, so they are picked one by one. */
export const reportJson = ({ results, comparisons, score }: Report): { results: object[]; comparisons: object[] } => ({
  results: results.map(
    ({ run_config_id, total, scored, errors, mean, ci95, cost_usd, cut_off, reused, other_scores }) => ({
      run_config_id,
      total,
      scored,
      errors,
      mean,
      ci95,
      cost_usd,
      cut_off,
      reused,
      scores: Object.fromEntries(
        [{ key: score.key, mean, ci95 }, ...other_scores].map(({ key, ...estimate }) => [key, estimate]),
      ),
    }),
  ),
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
  const knowsReuse = results.some(({ reused }) => reused !== undefined);
  const scores = table(
    [
      "#",
      "Run config",
      "Score",
      "95% interval",
      "Scored",
      "Errors",
      "Cost",
      ...(isJudgePaid ? ["Judge's cost"] : []),
      "Cut off",
      ...(knowsReuse ? ["Reused"] : []),
    ],
    results.map((result) => [
      numberOf(result.run_config_id),
      result.run_config_name,
      formatPercent(result.mean),
      range(result.ci95, formatPercent),
      `${formatCount(result.scored)} of ${formatCount(result.total)}`,
      formatCount(result.errors),
      formatCost(result.cost_usd),
      ...(isJudgePaid ? [formatCost(result.judge_cost_usd)] : []),
      formatCount(result.cut_off),
      ...(knowsReuse ? [formatCount(result.reused ?? 0)] : []),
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

export function estimatesText(estimates: OutputOf<"apply_eval">["estimates"]): string {
  const sections = estimates.map(({ name, items, calls, usd, tokens, first_request }) => {
    const cost = usd === null ? "at an unknown price" : `about ${formatCost(usd)}`;
    return [
      `== ${name}`,
      ...(first_request ?? []).map(({ role, content }) => `[${role}]\n${content}`),
      `${plural(items, "item")}, ${plural(calls, "model call")} to make, about ${plural(tokens, "token")}, ${cost}.`,
    ].join("\n\n");
  });
  return sections.join("\n\n");
}
