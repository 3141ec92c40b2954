import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { plural } from "../../../core/format.ts";
import { hasEnded } from "../../../core/jobs/job.ts";
import { paths } from "../../frame/paths.ts";
import { JobControls } from "../../jobs/job-controls.tsx";
import { itemsSummary, JobProgress, JobStatusBadge, statusNote } from "../../jobs/job-parts.tsx";
import { useLiveJobs } from "../../live/index.tsx";

const MOST_SHOWN = 3;

/** The eval's unfinished jobs, and any that fail while the page is open. */
export function OpenJobs({ evalId }: { evalId: string }): ReactNode {
  const all = useLiveJobs().filter(({ properties }) => properties.eval?.id === evalId);
  const [endedBefore] = useState(() => all.filter(({ status }) => hasEnded(status)).map(({ id }) => id));
  const jobs = all.filter(({ id, status }) => !hasEnded(status) || (status === "failed" && !endedBefore.includes(id)));
  if (jobs.length === 0) return null;
  return (
    <ul aria-label="Open jobs" className="shrink-0 divide-y divide-line border-b border-line bg-base-200">
      {jobs.slice(0, MOST_SHOWN).map((job) => (
        <li key={job.id} className="grid grid-cols-[minmax(0,1fr)_auto_30%_5rem] items-center gap-x-4 px-6 py-1.5">
          <div>
            <Link href={paths.job(job.id)} className="block truncate font-medium hover:text-primary">
              {job.properties.title ??
                job.properties.run_config?.name ??
                `Calibrating ${job.properties.judge?.name ?? "a judge"}`}
            </Link>
            <p className="line-clamp-2 text-xs text-muted wrap-anywhere">{statusNote(job) ?? itemsSummary(job)}</p>
          </div>
          <JobStatusBadge job={job} />
          <JobProgress job={job} />
          <JobControls compact job={job} />
        </li>
      ))}
      {jobs.length > MOST_SHOWN && (
        <li className="px-6 py-1.5">
          <Link href={paths.jobs()} className="text-link">
            {plural(jobs.length - MOST_SHOWN, "more job")}
          </Link>
        </li>
      )}
    </ul>
  );
}
