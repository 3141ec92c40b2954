import { describeFormFailures, formatShare, type Share } from "../../core/evals/figures.ts";
import type { LabelResult } from "../../core/evals/label-report.ts";
import type { ResultSummary } from "../../core/evals/results.ts";
import { clip, formatCount, formatPercent, oneLine } from "../../core/format.ts";
import type { FormOption } from "../../core/judges/answer-form.ts";
import { table } from "../terminal.ts";

const LABELS_SHOWN = 30;
const CONFUSIONS_SHOWN = 10;

type Labelled = Omit<LabelResult, "ci95"> & Pick<Share, "ci95">;

const shown = (label: string): string => clip(oneLine(label), 50);

export function repeatsText(
  results: Array<{ repeats?: { count: number; items: number; pass_every_time: Share; pass_at_least_once: Share } }>,
): string {
  const rows = results.flatMap(({ repeats: it }, index) =>
    it
      ? [
          [
            `${index + 1}`,
            formatCount(it.count),
            formatShare(it.pass_every_time),
            formatShare(it.pass_at_least_once),
            formatCount(it.items),
          ],
        ]
      : [],
  );
  return rows.length > 0 ? table(["#", "Repeats", "Pass every time", "Pass at least once", "Items"], rows) : "";
}

/** `spell` writes an option as its reader would give it. */
export const formFailuresText = (
  results: Array<Pick<ResultSummary, "form_failures">>,
  spell: (option: FormOption) => string,
): string =>
  results
    .flatMap(({ form_failures: it }, index) => (it ? `${index + 1}: ${describeFormFailures(it, spell)}` : []))
    .join("\n");

export function labelsText({ macro_f1: mean, ci95, labels, matrix }: Labelled, index: number): string {
  const weakest = labels.toSorted((a, b) => a.f1 - b.f1).slice(0, LABELS_SHOWN);
  const mistakes = matrix.filter(({ expected, answered }) => expected !== answered).slice(0, CONFUSIONS_SHOWN);
  const sections = [
    `Macro F1 of ${index + 1}: ${formatShare({ mean, ci95 })}`,
    table(
      [
        labels.length > LABELS_SHOWN ? `The weakest ${LABELS_SHOWN} of ${labels.length} labels` : "Label",
        "Precision",
        "Recall",
        "F1",
        "Outputs",
      ],
      weakest.map(({ label, precision, recall, f1, expected }) => [
        shown(label),
        ...[precision, recall, f1].map((share) => formatPercent(share)),
        formatCount(expected),
      ]),
    ),
    mistakes.length > 0 &&
      table(
        ["Expected", "Answered", "Outputs"],
        mistakes.map(({ expected, answered, count }) => [shown(expected), shown(answered), formatCount(count)]),
      ),
  ];
  return sections.filter(Boolean).join("\n\n");
}
