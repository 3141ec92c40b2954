import { type Change, diffWordsWithSpace } from "diff";
import { type ReactNode, useMemo } from "react";

// Two long texts with little in common take seconds to compare, and their diff would say nothing.
const TIMEOUT_MS = 300;

const replaced = (before: string, after: string): Change[] => [
  { value: before, removed: true, added: false, count: 1 },
  { value: after, removed: false, added: true, count: 1 },
];

/** A rewritten phrase shares only its spaces with the old one, and reads as a jumble unless it is one change. */
function inPhrases(changes: Change[]): Change[] {
  const phrases: Change[] = [];
  let [before, after] = ["", ""];
  function endPhrase(): void {
    phrases.push(...replaced(before, after).filter(({ value }) => value !== ""));
    [before, after] = ["", ""];
  }
  for (const [index, change] of changes.entries()) {
    const { value, added, removed } = change;
    const isInPhrase = before !== "" && after !== "" && /^ +$/.test(value) && index < changes.length - 1;
    if (added || removed || isInPhrase) {
      if (!added) before += value;
      if (!removed) after += value;
    } else {
      endPhrase();
      phrases.push(change);
    }
  }
  endPhrase();
  return phrases;
}

export function WordDiff({ before, after }: { before: string; after: string }): ReactNode {
  const changes = useMemo(
    () => inPhrases(diffWordsWithSpace(before, after, { timeout: TIMEOUT_MS }) ?? replaced(before, after)),
    [before, after],
  );
  return (
    <div className="verbatim">
      {changes.map(({ value, added, removed }, index) => {
        if (added) {
          return (
            <ins key={index} className="rounded-xs bg-success/15 no-underline">
              {value}
            </ins>
          );
        }
        return removed ? (
          <del key={index} className="rounded-xs bg-error/10 text-error">
            {value}
          </del>
        ) : (
          value
        );
      })}
    </div>
  );
}
