import {
  Circle,
  CircleAlert,
  CircleCheck,
  CircleStop,
  CircleX,
  Clock,
  LoaderCircle,
  type LucideIcon,
  TimerOff,
} from "lucide-react";
import type { ReactNode } from "react";
import type { ConversationStatus } from "../../core/conversation/control.ts";

/** Each has a shape of its own, so that colour is never the only sign. */
export const STATUSES: Record<ConversationStatus, { label: string; icon: LucideIcon; className: string }> = {
  idle: { label: "Idle", icon: Circle, className: "text-muted" },
  running: { label: "Working", icon: LoaderCircle, className: "text-primary motion-safe:animate-spin" },
  waiting: { label: "Waiting", icon: Clock, className: "text-primary" },
  awaiting_approval: { label: "Needs approval", icon: CircleAlert, className: "text-warning" },
  awaiting_consent: { label: "Needs consent", icon: CircleAlert, className: "text-warning" },
  completed: { label: "Completed", icon: CircleCheck, className: "text-success" },
  failed: { label: "Failed", icon: CircleX, className: "text-error" },
  stopped: { label: "Stopped", icon: CircleStop, className: "text-muted" },
  timeout: { label: "Timed out", icon: TimerOff, className: "text-warning" },
};

export function StatusIcon({ status }: { status: ConversationStatus }): ReactNode {
  const { label, icon: Icon, className } = STATUSES[status];
  return <Icon role="img" aria-label={label} className={`size-3.5 ${className}`} />;
}
