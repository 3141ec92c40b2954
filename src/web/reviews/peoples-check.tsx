import { Users } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { InputOf } from "../../core/client.ts";
import type { PeoplesCheck } from "../../core/reviews/checks.ts";
import { paths } from "../frame/paths.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { CheckButton } from "./check-dialog.tsx";

const BADGES: Record<PeoplesCheck["status"], [label: string, tone: Tone]> = {
  unchecked: ["Not checked by people", "warning"],
  waiting: ["People are rating", "neutral"],
  confirmed: ["Confirmed by people", "accent"],
  judges_taste: ["The judge's taste", "error"],
  open: ["Not settled by people", "warning"],
};

export function PeopleBadge({ check }: { check: PeoplesCheck | null | undefined }): ReactNode {
  if (!check) return null;
  const [label, tone] = BADGES[check.status];
  return (
    <Badge tone={tone}>
      <Users />
      <span className="truncate">{label}</span>
    </Badge>
  );
}

interface PeoplesWordProps {
  check: PeoplesCheck | undefined;
  about: { task_id: string; eval_id: string };
  /** What a new queue would check. */
  request: InputOf<"create_review_queue">;
}

/** What people say of a comparison, with the way to ask them or to see their queue. */
export function PeoplesWord({ check, about, request }: PeoplesWordProps): ReactNode {
  if (!check) return null;
  return (
    <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
      <p className="flex-1 basis-64 wrap-anywhere">{check.note}</p>
      {check.queue_id ? (
        <Link href={paths.eval(about.task_id, about.eval_id, "reviews")} className="btn">
          Open the review
        </Link>
      ) : (
        <CheckButton request={request} />
      )}
    </div>
  );
}
