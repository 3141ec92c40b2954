import { formatInterval, formatMean } from "../../core/evals/figures.ts";
import { clip, formatCost, formatCount, oneLine, plural } from "../../core/format.ts";
import type { GateResult } from "../../core/suites/gates.ts";
import { compareTargets } from "./compare.ts";
import { CHANGE_COLUMNS, changeCells, describeOtherRows, describeUnchecked, gateTitle } from "./report.ts";
import type { BaselineChange, SuiteRun } from "./run-suite.ts";

/** GitHub refuses a comment of over 65,536 characters. */
const MOST_CHARACTERS = 60_000;
const ROWS_LISTED = 25;
const LONGEST_TEXT = 500;

const MARKS: Record<GateResult["status"] | SuiteRun["status"], string> = {
  passed: "✅",
  failed: "❌",
  incomplete: "⚠️",
  undecided: "⚠️",
  skipped: "➖",
};

/** Text from a row or a model must make no link, image, mention or table cell. A word joiner ends an autolink. */
const escaped = (text: string): string =>
  clip(oneLine(text), LONGEST_TEXT)
    .replace(/[\\`*[\]<>|~&$]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&")
    .replace(/@(?=\w)|#(?=\d+\b)|:(?=\/\/)|www(?=\.)/gi, "$&&#8288;");

function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  return [line(header.map(escaped)), line(header.map(() => "---")), ...rows.map((row) => line(row.map(escaped)))].join(
    "\n",
  );
}

function scoresTable({ report, scores: { scores } }: SuiteRun): string {
  const rows = report.results.map((result) => {
    const cells = scores.map((score) => {
      const { mean, ci95 } = result.other_scores.find(({ key }) => key === score.key) ?? result;
      return `${formatMean(score, mean)}${ci95 ? ` (${formatInterval(score, ci95)})` : ""}`;
    });
    const scored = `${formatCount(result.scored)} of ${formatCount(result.total)}`;
    return [result.run_config_name, ...cells, scored, formatCost(result.cost_usd)];
  });
  return table(["Target", ...scores.map(({ name }) => name), "Scored", "Cost"], rows);
}

/** Against the baseline file, or else each target against the first. */
function changesOf({ changes, scores }: SuiteRun): BaselineChange[] {
  const [score] = scores.scores;
  if (scores.baseline !== undefined || !score) return changes;
  return compareTargets(scores, score).flatMap((change, index) =>
    change.type === "change" ? { ...change, score, target: scores.targets[index] ?? "" } : [],
  );
}

function regressionsOf({ target, score, regressions, against }: BaselineChange): string | [] {
  if (regressions.length === 0) return [];
  const more = regressions.length > ROWS_LISTED ? [`- and ${formatCount(regressions.length - ROWS_LISTED)} more`] : [];
  const title = `${score.name} for ${target}: ${plural(regressions.length, "row")} passed in ${against} and failed here`;
  const rows = regressions.slice(0, ROWS_LISTED).map((key) => `- “${escaped(key)}”`);
  return [`**${escaped(title)}**\n`, ...rows, ...more].join("\n");
}

function sectionsOf(run: SuiteRun): string[] {
  const { name, status, gates, gaps } = run;
  const changes = changesOf(run);
  const gateRows = gates.map((gate) => [
    `${MARKS[gate.status]} ${gate.status}`,
    gateTitle(gate),
    gate.message.replace(/:\n.*/s, "."),
  ]);
  return [
    `## ${MARKS[status]} ${escaped(name)}: ${status}`,
    gates.length > 0 && table(["Status", "Gate", "Why"], gateRows),
    scoresTable(run),
    "Each score has its 95% interval.",
    changes.length > 0 && table(CHANGE_COLUMNS, changes.map(changeCells)),
    describeOtherRows(changes),
    ...describeUnchecked(changes).map(escaped),
    ...run.report.comparisons.flatMap(({ candidate_name, people }) =>
      people ? escaped(`${candidate_name}: ${people.note}`) : [],
    ),
    ...changes.flatMap(regressionsOf),
    gaps.map((gap) => `> ${escaped(gap)}`).join("\n>\n"),
  ].filter((section): section is string => Boolean(section));
}

export function summaryOf(runs: SuiteRun[]): string {
  // What needs a reader's attention comes first, and so is never what is cut.
  const ordered = runs.toSorted((a, b) => Number(a.status === "passed") - Number(b.status === "passed"));
  const text = `${ordered.flatMap(sectionsOf).join("\n\n")}\n`;
  if (text.length <= MOST_CHARACTERS) return text;
  return `${text.slice(0, text.lastIndexOf("\n", MOST_CHARACTERS))}\n\nThe rest is left out, to fit a comment.\n`;
}
