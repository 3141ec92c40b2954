import { formatChange, formatChangeInterval, formatMean } from "../../core/evals/figures.ts";
import { formatCount, plural } from "../../core/format.ts";
import type { GateResult } from "../../core/suites/gates.ts";
import { reportJson, reportText } from "../eval/report.ts";
import { table } from "../terminal.ts";
import type { BaselineChange, SuiteRun } from "./run-suite.ts";

/** What `whetstone eval --json` prints, and more. Scripts and the libraries are written against these fields. */
export function suiteJson({ name, file, status, report, gates, changes, gaps, jobs }: SuiteRun): object {
  const { results, comparisons } = reportJson(report);
  return {
    name,
    file,
    status,
    passed: status === "passed",
    results: results.map((result, index) => ({ target: report.results[index]?.run_config_name, ...result })),
    comparisons,
    gates,
    baseline: changes.map(
      ({ target, score, before, after, difference, ci95, p_value, verdict, wins, losses, regressions }) => ({
        ...{ target, score: score.key, before, after, difference, ci95, p_value, verdict, wins, losses, regressions },
      }),
    ),
    problems: [
      ...gaps,
      ...gates
        .filter(({ status }) => status === "failed" || status === "undecided")
        .map((gate) => `${gateTitle(gate)}: ${gate.message}`),
    ],
    job_ids: jobs.map(({ id }) => id),
  };
}

export const CHANGE_COLUMNS = [
  "Target",
  "Score",
  "Baseline",
  "Now",
  "Change",
  "95% interval",
  "Wins",
  "Losses",
  "Verdict",
];

export const changeCells = ({
  target,
  score,
  before,
  after,
  difference,
  ci95,
  wins,
  losses,
  verdict,
}: BaselineChange): string[] => [
  target,
  score.name,
  formatMean(score, before),
  formatMean(score, after),
  difference === null ? "–" : formatChange(score, difference),
  ci95 ? formatChangeInterval(score, ci95) : "–",
  formatCount(wins),
  formatCount(losses),
  verdict ?? "no verdict",
];

/** Says so where the rows are not those of the baseline, since deleting a failing row passes any gate. */
export function describeOtherRows([change]: BaselineChange[]): string | undefined {
  if (!change || change.rows_added + change.rows_gone === 0) return undefined;
  return `Not compared: ${plural(change.rows_added, "new row")}, and ${plural(change.rows_gone, "row")} that only the baseline has.`;
}

export const describeUnchecked = (changes: BaselineChange[]): string[] =>
  changes.flatMap(({ score, target, people }) => (people ? `${score.name} for ${target}: ${people.note}` : []));

export const gateTitle = ({ rule, score, target }: GateResult): string =>
  `${rule === "fail_on" ? "fail_on worse" : rule} of ${score} for ${target}`;

const gateLines = (gate: GateResult): string =>
  `  ${gate.status.toUpperCase().padEnd(9)} ${gateTitle(gate)}: ${gate.message.replaceAll("\n", `\n${" ".repeat(14)}`)}`;

export function suiteText({ name, file, report, gates, changes }: SuiteRun, failures: string[]): string {
  const sections = [
    `${name} (${file})`,
    reportText(report, (option) => `\`${option}: true\``),
    ...failures,
    changes.length > 0 && table(CHANGE_COLUMNS, changes.map(changeCells)),
    describeOtherRows(changes),
    ...describeUnchecked(changes),
    gates.length > 0 && ["Gates:", ...gates.map(gateLines)].join("\n"),
  ];
  return sections.filter(Boolean).join("\n\n");
}
