import { CircleHelp, Star } from "lucide-react";
import type { ReactNode } from "react";
import { isFailure, type RatingScale } from "../../core/evals/scores.ts";
import { formatPercent } from "../../core/format.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import type { Option } from "../ui/fields.tsx";

export interface RatingChoice {
  value: number;
  label: string;
  /** The key that gives it. */
  key: string;
}

const PASS_FAIL: RatingChoice[] = [
  { value: 1, label: "Pass", key: "p" },
  { value: 0, label: "Fail", key: "f" },
];

export const RATING_CHOICES: Record<RatingScale, RatingChoice[]> = {
  pass_fail: PASS_FAIL,
  pass_fail_critical: [...PASS_FAIL, { value: -1, label: "Critical", key: "c" }],
  five_star: [1, 2, 3, 4, 5].map((value) => ({
    value,
    label: value === 1 ? "1 star" : `${value} stars`,
    key: `${value}`,
  })),
};

interface RatingButtonsProps {
  score: { name: string; type: RatingScale };
  value: number | undefined;
  onRate(value: number): void;
  /** The caller listens for the choices' keys, so the buttons name them. */
  showKeys?: boolean;
}

export function RatingButtons({ score, value, onRate, showKeys }: RatingButtonsProps): ReactNode {
  return (
    <fieldset aria-label={score.name} className="flex gap-1.5">
      {RATING_CHOICES[score.type].map((choice) => (
        <Button
          key={choice.value}
          variant={choice.value === value ? "primary" : "plain"}
          aria-label={choice.label}
          aria-pressed={choice.value === value}
          aria-keyshortcuts={showKeys ? choice.key : undefined}
          onClick={() => onRate(choice.value)}
        >
          {score.type === "five_star" ? (
            <>
              {choice.value}
              <Star className="size-3.5" />
            </>
          ) : (
            <>
              {choice.label}
              {showKeys && (
                <kbd className="rounded-xs border border-current/30 px-1 font-sans text-xs uppercase">{choice.key}</kbd>
              )}
            </>
          )}
        </Button>
      ))}
    </fieldset>
  );
}

export const SCALE_OPTIONS: Array<Option<RatingScale>> = [
  { value: "pass_fail", label: "Pass or fail" },
  { value: "five_star", label: "Stars" },
  { value: "pass_fail_critical", label: "Pass, fail or critical" },
];

/** A stored score. It lies between a pass and a fail where repeats disagree, or the judge weights its rating. */
export function RatingBadge({ value, type }: { value: number; type: RatingScale | null }): ReactNode {
  if (type === null) {
    return (
      <Badge className="tabular-nums">
        {Number(value.toFixed(2))}
        <CircleHelp role="img" aria-label="no scale" />
      </Badge>
    );
  }
  if (type !== "five_star") {
    const word = RATING_CHOICES.pass_fail_critical.find((choice) => choice.value === value)?.label;
    return (
      <Badge tone={isFailure(value, { type }) ? "error" : "success"} className="tabular-nums">
        {word ?? (type === "pass_fail" ? formatPercent(value, 0) : Number(value.toFixed(2)))}
      </Badge>
    );
  }
  return (
    <Badge>
      {Number(value.toFixed(2))}
      <Star aria-label="stars" className="fill-current" />
    </Badge>
  );
}
