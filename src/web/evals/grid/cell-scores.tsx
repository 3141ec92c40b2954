import type { ReactNode } from "react";
import type { CellDetail } from "../../../core/evals/items.ts";
import type { Score } from "../../../core/evals/scores.ts";
import { ScoreBadge } from "./score-badge.tsx";

/** One output's scores. Those that share a reason stand together above it. */
export function CellScores({ cell, scores }: { cell: CellDetail; scores: Score[] }): ReactNode {
  const reasonOf = ({ key }: Score): string | null => (cell.reasons ? (cell.reasons[key] ?? null) : cell.reason);
  return (
    <div className="flex flex-col gap-3">
      {[...new Set(scores.map(reasonOf))].map((reason) => (
        <div key={reason ?? ""}>
          <div className="flex flex-wrap gap-x-4 gap-y-1">
            {scores
              .filter((score) => reasonOf(score) === reason)
              .map((score) => (
                <span key={score.key} className="flex items-center gap-1.5">
                  {score.name}
                  <ScoreBadge value={cell.scores?.[score.key] ?? null} scale={score} />
                </span>
              ))}
          </div>
          {reason && <p className="verbatim mt-1.5">{reason}</p>}
        </div>
      ))}
    </div>
  );
}
