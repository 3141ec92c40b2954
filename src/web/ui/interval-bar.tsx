import type { ReactNode } from "react";
import type { Tone } from "./badge.tsx";

export const INKS: Record<Tone, string> = {
  neutral: "text-muted",
  accent: "text-primary",
  success: "text-success",
  warning: "text-warning",
  error: "text-error",
};

interface IntervalBarProps {
  /** The same figures in words, for a screen reader. */
  label: string;
  value: number;
  /** The low and the high end. */
  interval: readonly number[] | null;
  /** The ends of the axis. Bars that are read together share them. */
  min?: number;
  max?: number;
  /** Where to draw a dashed line, such as the baseline's mean or a difference of zero. */
  reference?: number;
  tone?: Tone;
  className?: string;
}

/** An estimate as a dot, on its interval. */
export function IntervalBar({
  label,
  value,
  interval,
  min = 0,
  max = 1,
  reference,
  tone = "accent",
  className = "w-full",
}: IntervalBarProps): ReactNode {
  const x = (at: number): string => `${100 * Math.min(1, Math.max(0, (at - min) / (max - min || 1)))}%`;
  const [low = value, high = value] = interval ?? [];
  return (
    <svg role="img" aria-label={label} className={`h-5 overflow-visible ${INKS[tone]} ${className}`}>
      <line x1="0" x2="100%" y1="50%" y2="50%" className="stroke-line" />
      {reference !== undefined && (
        <line x1={x(reference)} x2={x(reference)} y1="0" y2="100%" strokeDasharray="2 2" className="stroke-muted" />
      )}
      <line
        x1={x(low)}
        x2={x(high)}
        y1="50%"
        y2="50%"
        strokeWidth="6"
        strokeLinecap="round"
        className="stroke-current opacity-30"
      />
      <circle cx={x(value)} cy="50%" r="3.5" className="fill-current" />
    </svg>
  );
}
