import type { ReactNode } from "react";
import { Link } from "wouter";
import { type LabelResult, NO_LABEL } from "../../../core/evals/label-report.ts";
import { formatCount, formatPercent, plural } from "../../../core/format.ts";
import { excerptLine } from "../excerpt.ts";

/** A table of more cells than this squared is slow to draw, and no longer readable. */
const MOST_SHOWN = 100;
/** Past this many columns, their headings are turned on end. */
const MOST_LEVEL_HEADINGS = 8;

interface ConfusionMatrixProps {
  result: LabelResult;
  itemsOf(expected: string, answered: string): string;
}

const nameOf = (label: string): string => excerptLine(label) || "Empty";

export function ConfusionMatrix({ result: { labels, matrix }, itemsOf }: ConfusionMatrixProps): ReactNode {
  const weakest = new Set(labels.toSorted((a, b) => a.f1 - b.f1).slice(0, MOST_SHOWN));
  const rows = labels.filter((label) => weakest.has(label));
  const counts = new Map(matrix.map(({ expected, answered, count }) => [JSON.stringify([expected, answered]), count]));
  const countOf = (expected: string, answered: string): number => counts.get(JSON.stringify([expected, answered])) ?? 0;
  const columns = [...labels.map(({ label }) => label), NO_LABEL].filter((answered) =>
    rows.some(({ label }) => label === answered || countOf(label, answered) > 0),
  );
  const isTurned = columns.length > MOST_LEVEL_HEADINGS;

  return (
    <div data-scrolls-sideways className="min-h-0 flex-1 overflow-auto border-t border-line">
      <table aria-label="Confusion matrix" className="table w-auto rounded-none border-b border-line tabular-nums">
        <thead className="sticky top-0 z-2 bg-base-200 align-bottom">
          <tr>
            <th scope="col" className="sticky left-0 bg-base-200 pl-6 align-bottom">
              Expected
            </th>
            {["Outputs", "Precision", "Recall", "F1"].map((title) => (
              <th key={title} scope="col" className="text-right align-bottom">
                {title}
              </th>
            ))}
            {columns.map((answered) => (
              <th
                key={answered}
                scope="col"
                title={`Answered ${answered}`}
                className="border-l border-line px-1 text-center align-bottom"
              >
                <span
                  className={`inline-block truncate align-bottom ${isTurned ? "max-h-40 rotate-180 [writing-mode:vertical-rl]" : "w-24"}`}
                >
                  {nameOf(answered)}
                </span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ label, expected, precision, recall, f1 }) => (
            <tr key={label} className="bg-base-100 hover:bg-base-200">
              <th scope="row" className="sticky left-0 z-1 max-w-56 truncate bg-inherit pl-6 font-medium">
                {nameOf(label)}
              </th>
              <td className="text-right text-muted">{formatCount(expected)}</td>
              <td className="text-right">{formatPercent(precision)}</td>
              <td className="text-right">{formatPercent(recall)}</td>
              <td className="text-right font-medium">{formatPercent(f1)}</td>
              {columns.map((answered) => {
                const count = countOf(label, answered);
                const tone = `var(--color-${answered === label ? "success" : "error"})`;
                const background = `color-mix(in oklab, ${tone} ${8 + (30 * count) / expected}%, transparent)`;
                return (
                  <td
                    key={answered}
                    className="min-w-8 border-l border-line p-0 text-center"
                    style={count > 0 ? { background } : undefined}
                  >
                    {count > 0 && (
                      <Link
                        href={itemsOf(label, answered)}
                        aria-label={`${formatCount(count)} expected ${nameOf(label)}, answered ${nameOf(answered)}`}
                        className="block px-1 py-1.5 hover:underline"
                      >
                        {formatCount(count)}
                      </Link>
                    )}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
      {labels.length > rows.length && (
        <p className="px-6 py-3 text-muted">
          {plural(labels.length - rows.length, "label")} with a higher F1 left out.
        </p>
      )}
    </div>
  );
}
