import { Star } from "lucide-react";
import type { ReactNode } from "react";
import { formatMean } from "../../../core/evals/figures.ts";
import { canFail, isFailure, type Scale } from "../../../core/evals/scores.ts";
import { WIN_VALUES } from "../../../core/evals/verdict-details.ts";
import { RatingBadge } from "../../examples/rating.tsx";
import { Badge } from "../../ui/badge.tsx";

const OUTCOMES = new Map([
  [WIN_VALUES.candidate, "Win"],
  [WIN_VALUES.tie, "Tie"],
  [WIN_VALUES.baseline, "Loss"],
]);

/** `value` is null after an error. */
export function ScoreBadge({ value, scale }: { value: number | null; scale: Scale }): ReactNode {
  if (value === null) return <Badge tone="warning">Error</Badge>;
  if (scale.format === "win_rate") {
    const word = OUTCOMES.get(value) ?? formatMean(scale, value);
    return (
      <Badge tone={value > WIN_VALUES.tie ? "success" : value < WIN_VALUES.tie ? "error" : "neutral"}>{word}</Badge>
    );
  }
  if (scale.type !== "five_star" && scale.type !== "number") return <RatingBadge value={value} type={scale.type} />;
  const verdict = isFailure(value, scale) ? "error" : "success";
  return (
    <Badge tone={canFail(scale) ? verdict : "neutral"} className="tabular-nums">
      {scale.type === "number" ? formatMean(scale, value) : Number(value.toFixed(1))}
      {scale.type === "five_star" && <Star aria-label="stars" className="fill-current" />}
    </Badge>
  );
}
