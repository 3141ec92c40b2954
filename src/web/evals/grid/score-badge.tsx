import { Star } from "lucide-react";
import type { ReactNode } from "react";
import type { ScoreType } from "../../../core/evals/scores.ts";
import { formatPercent } from "../../../core/format.ts";
import { RatingBadge } from "../../examples/rating.tsx";
import { Badge } from "../../ui/badge.tsx";

interface ScoreBadgeProps {
  /** Null after an error. Between a pass and a fail where repeats disagree, or the judge weights its rating. */
  value: number | null;
  failed: boolean;
  type: ScoreType;
}

export function ScoreBadge({ value, failed, type }: ScoreBadgeProps): ReactNode {
  if (value === null) return <Badge tone="warning">Error</Badge>;
  if (type !== "five_star" && Number.isInteger(value)) return <RatingBadge value={value} type={type} />;
  return (
    <Badge tone={failed ? "error" : "success"} className="tabular-nums">
      {type === "pass_fail" ? formatPercent(value, 0) : Number(value.toFixed(1))}
      {type === "five_star" && <Star aria-label="stars" className="fill-current" />}
    </Badge>
  );
}
