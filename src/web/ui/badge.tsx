import type { ReactNode } from "react";

const TONES = {
  neutral: "bg-base-300 text-muted",
  accent: "bg-primary/10 text-primary",
  success: "bg-success/10 text-success",
  warning: "bg-warning/10 text-warning",
  error: "bg-error/10 text-error",
};
export type Tone = keyof typeof TONES;

interface BadgeProps {
  tone?: Tone;
  className?: string;
  children: ReactNode;
}

export function Badge({ tone = "neutral", className = "", children }: BadgeProps): ReactNode {
  return (
    <span
      className={`inline-flex h-5 max-w-full shrink-0 items-center gap-1 rounded-selector px-1.5 text-xs font-medium whitespace-nowrap [&>svg]:size-3 ${TONES[tone]} ${className}`}
    >
      {typeof children === "string" ? <span className="truncate">{children}</span> : children}
    </span>
  );
}
