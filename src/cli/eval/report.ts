import type { OutputOf, Schemas } from "../../core/client.ts";
import {
  describeBiases,
  describePairs,
  formatChange,
  formatInterval,
  formatMean,
  isOwnRival,
  shownAs,
} from "../../core/evals/figures.ts";
import { formatCost, formatCount, plural } from "../../core/format.ts";
import { table } from "../terminal.ts";
import { formFailuresText, labelsText, repeatsText } from "./measures-text.ts";

export interface Report {
  results: Array<Schemas["ResultSummary"] & { reused?: number }>;
  score: Schemas["Score"];
  /** All of the eval's scores, where it has several. */
  scores?: Schemas["Score"][];
  comparisons: Schemas["PairedComparison"][];
  /** Where they were asked for: one for each result. */
  labels?: Schemas["LabelResult"][];
}

/** Scripts are written against these fields, so they are picked one by one. */
export const reportJson = ({
  results,
  comparisons,
  score,
  labels,
}: Report): { results: object[]; comparisons: object[] } => ({
  results: results.map(
    (
      {
        run_config_id,
        total,
        scored,
        errors,
        mean,
        ci95,
        cost_usd,
        cut_off,
        reused,
        other_scores,
        repeats,
        form_failures,
        people,
      },
      index,
    ) => ({
      run_config_id,
      total,
      scored,
      errors,
      mean,
      ci95,
      cost_usd,
      cut_off,
      reused,
      people,
      scores: Object.fromEntries(
        [{ key: score.key, mean, ci95 }, ...other_scores].map(({ key, mean, ci95 }) => [key, { mean, ci95 }]),
      ),
      repeats,
      form_failures,
      by_label: labels && { ...labels[index], run_config_id: undefined, run_config_name: undefined },
    }),
  ),
  comparisons: comparisons.map(({ baseline_id, candidate_id, difference, ci95, p_value, verdict, people }) => {
    const pairwise = results.find(({ run_config_id }) => run_config_id === candidate_id)?.pairwise;
    const { wins, losses, ties, position_agreement, longer } = pairwise ?? {};
    return {
      baseline_id,
      candidate_id,
      difference,
      ci95,
      p_value,
      verdict,
      people,
      wins,
      losses,
      ties,
      position_agreement,
      longer,
    };
  }),
});

const range = (ends: number[] | null, format: (end: number) => string): string =>
  ends?.map((end) => format(end)).join(" to ") ?? "–";

/** Each run config on each score, where there are several. The first table and the verdicts are of the first. */
function allScoresText({ results, scores }: Report): string {
  if (!scores) return "";
  const rows = scores.map((score) => [
    `${score.name}${score.better === "lower" ? " (lower is better)" : ""}`,
    ...results.map((result) => {
      const { mean, ci95 } = result.other_scores.find(({ key }) => key === score.key) ?? result;
      if (isOwnRival(score, result)) return "baseline";
      return mean === null ? "–" : `${formatMean(score, mean)} (${formatInterval(score, ci95)})`;
    }),
  ]);
  return table(["Score", ...results.map((_, index) => `${index + 1}: mean (95% interval)`)], rows);
}

const asFlag = (option: string): string => `--${option.replaceAll("_", "-")}`;

/** `spell` writes a judge's option as the reader would give it. */
export function reportText(report: Report, spell: (option: string) => string = asFlag): string {
  const { results, labels = [] } = report;
  const measures = [repeatsText(results), ...labels.map(labelsText), formFailuresText(results, spell)];
  return [scoresText(report), ...measures].filter(Boolean).join("\n\n");
}

function scoresText(report: Report): string {
  const { results, comparisons, score } = report;
  const mean = (value: number | null): string => formatMean(score, value);
  const change = (value: number | null): string => (value === null ? "–" : formatChange(score, value));
  const numberOf = (id: string): string => String(results.findIndex((result) => result.run_config_id === id) + 1);
  const isJudgePaid = results.some((result) => result.judge_cost_usd !== 0);
  const knowsReuse = results.some(({ reused }) => reused !== undefined);
  const scores = table(
    [
      "#",
      "Run config",
      report.scores || score.type === "number" ? score.name : "Score",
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
      ...(isOwnRival(score, result) ? ["baseline", "–"] : [mean(result.mean), range(result.ci95, mean)]),
      `${formatCount(result.scored)} of ${formatCount(result.total)}`,
      formatCount(result.errors),
      formatCost(result.cost_usd),
      ...(isJudgePaid ? [formatCost(result.judge_cost_usd)] : []),
      formatCount(result.cut_off),
      ...(knowsReuse ? [formatCount(result.reused ?? 0)] : []),
    ]),
  );
  const byPeople = [
    ...results.flatMap(({ run_config_id: id, people }) =>
      people
        ? `${numberOf(id)}: By ${plural(people.rated, "rating")}, people would give it ${mean(people.mean)} (${range(people.ci95, mean)}).${people.missing > 0 ? ` The interval allows for ${people.missing} more that were skipped or left unrated.` : ""}`
        : [],
    ),
    ...comparisons.flatMap(({ candidate_id, people }) => (people ? `${numberOf(candidate_id)}: ${people.note}` : [])),
  ];
  if (comparisons.length === 0)
    return [scores, byPeople.join("\n"), allScoresText(report)].filter(Boolean).join("\n\n");
  const verdicts = table(
    ["#", "Against 1", shownAs(score) === "number" ? "Change" : "Points", "95% interval", "Wins", "Losses", "p"],
    comparisons.map((pair) => [
      numberOf(pair.candidate_id),
      pair.verdict ?? "no verdict",
      change(pair.difference),
      range(pair.ci95, change),
      formatCount(pair.wins),
      formatCount(pair.losses),
      pair.p_value?.toPrecision(2) ?? "–",
    ]),
  );
  const notes = comparisons
    .filter(({ verdict, synthetic_items }) => verdict === null || verdict === "inconclusive" || synthetic_items)
    .map(({ candidate_id, note }) => `${numberOf(candidate_id)}: ${note}`);
  const habits = results.flatMap(({ run_config_id, pairwise }) =>
    pairwise
      ? `${numberOf(run_config_id)}: ${describePairs(pairwise)} ${Object.values(describeBiases(pairwise)).join(" ")}`
      : [],
  );
  return [scores, verdicts, [...notes, ...habits, ...byPeople].join("\n"), allScoresText(report)]
    .filter(Boolean)
    .join("\n\n");
}

export function estimatesText(estimates: OutputOf<"apply_eval">["estimates"]): string {
  const sections = estimates.map(({ name, items, calls, usd, tokens, first_request }) => {
    const cost = usd === null ? "at an unknown price" : `about ${formatCost(usd)}`;
    // Only an app is called with no tokens to count.
    const toMake =
      calls > 0 && tokens === 0
        ? `${plural(calls, "call")} to make`
        : `${plural(calls, "model call")} to make, about ${plural(tokens, "token")}`;
    return [
      `== ${name}`,
      ...(first_request ?? []).map(({ role, content }) => `[${role}]\n${content}`),
      `${plural(items, "item")}, ${toMake}, ${cost}.`,
    ].join("\n\n");
  });
  return sections.join("\n\n");
}
