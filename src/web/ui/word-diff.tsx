import { type Change, diffWordsWithSpace } from "diff";
import { type ReactNode, useMemo } from "react";

// Two long texts with little in common take seconds to compare, and their diff would say nothing.
const TIMEOUT_MS = 300;

const replaced = (before: string, after: string): Change[] => [
  { value: before, removed: true, added: false, count: 1 },
  { value: after, removed: false, added: true, count: 1 },
];

export function WordDiff({ before, after }: { before: string; after: string }): ReactNode {
  const changes = useMemo(
    () => diffWordsWithSpace(before, after, { timeout: TIMEOUT_MS }) ?? replaced(before, after),
    [before, after],
  );
  return (
    <div className="verbatim">
      {changes.map(({ value, added, removed }, index) => {
        const key = `${index}`;
        if (added) {
          return (
            <ins key={key} className="rounded-xs bg-success/15 no-underline">
              {value}
            </ins>
          );
        }
        return removed ? (
          <del key={key} className="rounded-xs bg-error/10 text-error">
            {value}
          </del>
        ) : (
          value
        );
      })}
    </div>
  );
}
