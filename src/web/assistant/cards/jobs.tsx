import { CirclePause, Pause } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatCount, formatDuration, humanize, plural } from "../../../core/format.ts";
import { hasEnded, isActive, type Job, type JobStatus, jobTitle } from "../../../core/jobs/job.ts";
import { formatSpend } from "../../../core/models/format-spend.ts";
import { useApi, useApiMutation } from "../../api/queries.ts";
import { paths } from "../../frame/paths.ts";
import { itemsSummary, statusNote } from "../../jobs/job-parts.tsx";
import { useLiveJobs } from "../../live/index.tsx";
import { IconButton } from "../../ui/button.tsx";
import { StatusIcon } from "../status.tsx";
import { LINE_LINK, LINES, Line } from "./line.tsx";
import { OptimisationVerdict } from "./optimisation.tsx";
import { Placeholder } from "./placeholder.tsx";

const ICONS: Record<JobStatus, ReactNode> = {
  pending: <StatusIcon status="waiting" />,
  running: <StatusIcon status="running" />,
  paused: <CirclePause className="size-3.5 text-warning" />,
  succeeded: <StatusIcon status="completed" />,
  failed: <StatusIcon status="failed" />,
  cancelled: <StatusIcon status="stopped" />,
};

export function JobCards({ ids }: { ids: string[] }): ReactNode {
  return (
    <>
      <ul aria-label="Jobs" className={LINES}>
        {ids.map((id) => (
          <li key={id}>
            <LiveJob id={id} />
          </li>
        ))}
      </ul>
      {ids.map((id) => (
        <OptimisationVerdict key={id} jobId={id} />
      ))}
    </>
  );
}

function LiveJob({ id }: { id: string }): ReactNode {
  // It is read once, and the stream brings every change.
  const { data: stored, error } = useApi("get_job", { id }, { staleTime: Infinity });
  const live = useLiveJobs().find((job) => job.id === id);
  const job = live && live.version >= (stored?.version ?? 0) ? live : stored;
  if (!job) return <Placeholder thing="job" error={error} className="h-9" />;
  return (
    <div className="grid grid-cols-[minmax(0,1fr)_auto] items-start">
      <JobCard job={job} />
      {isActive(job.status) && job.can_pause && <PauseButton id={id} />}
    </div>
  );
}

function PauseButton({ id }: { id: string }): ReactNode {
  const pause = useApiMutation("pause_job");
  return (
    <IconButton
      small
      icon={Pause}
      label="Pause the job"
      className="m-1.5"
      busy={pause.isPending}
      onClick={() => pause.mutate({ id })}
    />
  );
}

function JobCard({ job }: { job: Job }): ReactNode {
  const { status, progress, properties, remaining_ms, spent } = job;
  const message = statusNote(job);
  const done = progress.success + progress.error;
  const facts = [
    humanize(status),
    progress.error > 0 && plural(progress.error, "error"),
    status === "succeeded" ? plural(done, "result") : `${formatCount(done)} of ${formatCount(progress.total)}`,
    remaining_ms !== null && `${formatDuration(Math.max(remaining_ms, 1000))} left`,
    spent.tokens > 0 && formatSpend(spent),
  ];
  return (
    <Link href={paths.job(job.id)} className={LINE_LINK}>
      <Line
        icon={ICONS[status]}
        name={properties.title ?? properties.run_config?.name ?? humanize(jobTitle(job))}
        about={[itemsSummary(job), properties.eval?.name].filter(Boolean).join(" · ")}
        facts={facts}
      />
      {!hasEnded(status) && (
        <progress
          aria-label="Progress"
          className={`progress mt-1.5 mb-0.5 block h-1 ${status === "paused" ? "text-muted" : "text-primary"}`}
          value={done}
          max={progress.total}
        />
      )}
      {message && <span className="verbatim mt-1 block text-xs">{message}</span>}
    </Link>
  );
}
