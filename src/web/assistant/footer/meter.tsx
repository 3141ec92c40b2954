import type { ReactNode } from "react";

const NEARLY_FULL = 0.85;

/** A small bar. It only repeats the figure beside it, so screen readers skip it. */
export function Meter({ share, className = "" }: { share: number; className?: string }): ReactNode {
  return (
    <span aria-hidden className={`block h-1 w-10 shrink-0 overflow-hidden rounded-full bg-base-300 ${className}`}>
      <span
        className={`block h-full min-w-0.5 ${share >= NEARLY_FULL ? "bg-warning" : "bg-muted"}`}
        style={{ width: `${Math.min(1, share) * 100}%` }}
      />
    </span>
  );
}

export const READING = "flex h-6 cursor-default items-center gap-1.5 rounded-field px-1 whitespace-nowrap tabular-nums";
