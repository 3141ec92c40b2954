import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatCount, formatDuration, humanize, plural } from "../../../core/format.ts";
import { hasEnded, type Job, jobTitle } from "../../../core/jobs/job.ts";
import { formatSpend } from "../../../core/models/format-spend.ts";
import { useApi } from "../../api/queries.ts";
import { paths } from "../../frame/paths.ts";
import { JobStatusBadge } from "../../jobs/job-parts.tsx";
import { useLiveJobs } from "../../live/index.tsx";
import { Placeholder } from "./placeholder.tsx";

export function JobCards({ ids }: { ids: string[] }): ReactNode {
  return (
    <ul aria-label="Jobs" className="panel divide-y divide-line overflow-hidden">
      {ids.map((id) => (
        <li key={id}>
          <LiveJob id={id} />
        </li>
      ))}
    </ul>
  );
}

function LiveJob({ id }: { id: string }): ReactNode {
  // It is read once, and the stream brings every change.
  const { data: stored, error } = useApi("get_job", { id }, { staleTime: Infinity });
  const live = useLiveJobs().find((job) => job.id === id);
  const job = live && live.version >= (stored?.version ?? 0) ? live : stored;
  return job ? <JobCard job={job} /> : <Placeholder thing="job" error={error} className="h-14.5" />;
}

function JobCard({ job }: { job: Job }): ReactNode {
  const { status, progress, properties, remaining_ms, spent, message } = job;
  const done = progress.success + progress.error;
  const facts = [
    `${formatCount(done)} of ${formatCount(progress.total)}`,
    progress.error > 0 && plural(progress.error, "error"),
    remaining_ms !== null && `${formatDuration(Math.max(remaining_ms, 1000))} left`,
    spent.tokens > 0 && formatSpend(spent),
  ];
  const covers = [properties.eval?.name, properties.split && `${properties.split} split`, properties.run_config?.model];
  return (
    <Link href={paths.job(job.id)} className="block px-3 py-2.5 -outline-offset-2 hover:bg-base-200">
      <span className="flex items-center justify-between gap-3">
        <span className="truncate font-medium">{properties.run_config?.name ?? humanize(jobTitle(job))}</span>
        <JobStatusBadge job={job} />
      </span>
      <span className="mt-0.5 flex justify-between gap-3 text-xs text-muted tabular-nums">
        <span className="truncate">{covers.filter(Boolean).join(" · ")}</span>
        <span className="shrink-0">{facts.filter(Boolean).join(" · ")}</span>
      </span>
      {!hasEnded(status) && (
        <progress
          aria-label="Progress"
          className={`progress mt-2 block h-1 ${status === "paused" ? "text-muted" : "text-primary"}`}
          value={done}
          max={progress.total}
        />
      )}
      {message && <span className="verbatim mt-1.5 block text-xs">{message}</span>}
    </Link>
  );
}
