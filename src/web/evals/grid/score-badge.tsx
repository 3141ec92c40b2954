import { Star } from "lucide-react";
import type { ReactNode } from "react";
import type { ScoreType } from "../../../core/evals/scores.ts";
import { RatingBadge } from "../../examples/rating.tsx";
import { Badge } from "../../ui/badge.tsx";

interface ScoreBadgeProps {
  /** Null after an error. */
  value: number | null;
  failed: boolean;
  type: ScoreType;
}

export function ScoreBadge({ value, failed, type }: ScoreBadgeProps): ReactNode {
  if (value === null) return <Badge tone="warning">Error</Badge>;
  if (type !== "five_star") return <RatingBadge value={value} type={type} />;
  return (
    <Badge tone={failed ? "error" : "success"} className="tabular-nums">
      {Number(value.toFixed(1))}
      <Star aria-label="stars" className="fill-current" />
    </Badge>
  );
}
