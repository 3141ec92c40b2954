import { Ban, type LucideIcon, Pause, Play, RotateCw, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { hasEnded, isActive, type Job } from "../../core/jobs/job.ts";
import { useApiMutation } from "../api/queries.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { jobName } from "./job-parts.tsx";
import { ResumeDialog } from "./resume-dialog.tsx";

interface Control {
  label: string;
  icon: LucideIcon;
  offered: boolean;
  busy?: boolean;
  onClick(): void;
}

interface JobControlsProps {
  job: Job;
  /** Icons only, for a table's row. */
  compact?: boolean;
  onDeleted?(): void;
}

export function JobControls({ job, compact, onDeleted }: JobControlsProps): ReactNode {
  const { id, status } = job;
  const [asking, setAsking] = useState<"cancel" | "delete" | "budget" | null>(null);
  const close = () => setAsking(null);
  const pause = useApiMutation("pause_job");
  const resume = useApiMutation("resume_job");
  const retry = useApiMutation("retry_job_errors");
  const cancel = useApiMutation("cancel_job", { onSuccess: close, inlineError: true });
  const remove = useApiMutation("delete_job", { onSuccess: onDeleted, inlineError: true });

  const controls: Control[] = [
    {
      label: "Pause",
      icon: Pause,
      offered: isActive(status) && job.can_pause,
      busy: pause.isPending,
      onClick: () => pause.mutate({ id }),
    },
    {
      label: "Resume",
      icon: Play,
      offered: status === "paused" || status === "failed",
      busy: resume.isPending,
      onClick: () => (job.pause_reason === "budget" ? setAsking("budget") : resume.mutate({ id })),
    },
    {
      label: "Retry errors",
      icon: RotateCw,
      offered: (status === "succeeded" || status === "failed") && job.progress.error > 0,
      busy: retry.isPending,
      onClick: () => retry.mutate({ id }),
    },
    { label: "Cancel job", icon: Ban, offered: !hasEnded(status), onClick: () => setAsking("cancel") },
    { label: "Delete job", icon: Trash2, offered: hasEnded(status), onClick: () => setAsking("delete") },
  ];

  return (
    <div className={`flex justify-end ${compact ? "gap-0.5" : "gap-2"}`}>
      {controls.map(({ offered, label, ...button }) => {
        if (!offered) return null;
        return compact ? (
          <IconButton key={label} small label={label} {...button} />
        ) : (
          <Button key={label} {...button}>
            {label}
          </Button>
        );
      })}
      {asking === "cancel" && (
        <ConfirmDialog
          title="End this job?"
          submitLabel="End job"
          status={cancel}
          onSubmit={() => cancel.mutate({ id })}
          onClose={close}
        >
          “{jobName(job)}” stops for good. Its results so far are kept, and a later run reuses them.
        </ConfirmDialog>
      )}
      {asking === "delete" && (
        <ConfirmDialog
          title="Delete this job?"
          submitLabel="Delete"
          status={remove}
          onSubmit={() => remove.mutate({ id })}
          onClose={close}
        >
          “{jobName(job)}” and its error log are removed. Its results are kept.
        </ConfirmDialog>
      )}
      {asking === "budget" && <ResumeDialog job={job} onClose={close} />}
    </div>
  );
}
