import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { formatCost, formatCount, formatDuration, formatMoment, humanize, plural } from "../../core/format.ts";
import { isActive, type Job, jobTitle, ownProperties } from "../../core/jobs/job.ts";
import { formatUnconfirmed } from "../../core/models/format-spend.ts";
import { useApi } from "../api/queries.ts";
import { kindName } from "../evals/judges/kinds.ts";
import { paths } from "../frame/paths.ts";
import { useDescribePage } from "../frame/viewing.ts";
import { OptimisationView } from "../optimiser/optimisation-view.tsx";
import { MadeBy } from "../ui/made-by.tsx";
import { Facts, Page } from "../ui/page.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { ErrorLog } from "./error-log.tsx";
import { JobControls } from "./job-controls.tsx";
import { itemsSummary, JobProgress, JobStatusBadge, jobName, noteBesideBadge, runConfigSummary } from "./job-parts.tsx";
import { JobResult, resultsOf } from "./job-result.tsx";
import { useLiveCopy } from "./live-copy.ts";

export function JobPage({ jobId }: { jobId: string }): ReactNode {
  const query = useApi("get_job", { id: jobId });
  const liveCopy = useLiveCopy();
  return <Loaded query={query}>{(job) => <JobDetail job={liveCopy(job)} />}</Loaded>;
}

function JobDetail({ job }: { job: Job }): ReactNode {
  const [, navigate] = useLocation();
  const note = noteBesideBadge(job);
  useDescribePage({ label: jobName(job), description: `the job ${jobTitle(job)} (id ${job.id})` });
  return (
    <Page
      layout={job.type === "optimise" ? "wide" : "narrow"}
      title={jobName(job)}
      parent={{ label: "Jobs", href: paths.jobs() }}
      note={<JobStatusBadge job={job} />}
      actions={<JobControls job={job} onDeleted={() => navigate(paths.jobs())} />}
    >
      <div className="flex flex-col gap-4">
        <JobProgress job={job} />
        {note && (
          <Notice tone={job.status === "failed" ? "error" : "warning"}>
            {note}
            {job.cause && <p className="mt-1 font-mono text-xs text-muted">{job.cause}</p>}
          </Notice>
        )}
      </div>
      {job.type === "eval" && job.progress.success > 0 && !isActive(job.status) && <JobResult job={job} />}
      {job.type === "optimise" && <OptimisationView job={job} />}
      <Facts facts={factsOf(job)} />
      {job.progress.error > 0 && <ErrorLog job={job} />}
    </Page>
  );
}

function factsOf(job: Job): Record<string, ReactNode> {
  const { task_id, eval: evaluation, run_config, judge } = job.properties;
  const { usd, tokens, calls } = job.spent;
  const unconfirmed = formatUnconfirmed(job.spent);
  return {
    Eval: task_id && evaluation && <Named name={evaluation.name} href={resultsOf(job)} />,
    "Run config": task_id && run_config && (
      <Named name={run_config.name} href={paths.runConfig(task_id, run_config.id)} note={runConfigSummary(job)} />
    ),
    Judge: judge && (
      <Named
        name={judge.name}
        href={resultsOf(job, "judges")}
        note={[kindName(judge.algorithm), judge.model].filter((part) => part && !judge.name.includes(part)).join(", ")}
      />
    ),
    ...Object.fromEntries(ownProperties(job.properties).map(([name, value]) => [humanize(name), asText(value)])),
    Items: itemsSummary(job) || null,
    Reused: job.reused ? <Named name={plural(job.reused, "output")} note="from storage, with no call" /> : null,
    "Calls at once": formatCount(job.concurrency),
    Cost: <Named name={usd === null ? "Price unknown" : formatCost(usd)} note={plural(tokens, "token")} />,
    "Calls made": calls > 0 ? formatCount(calls) : null,
    Unconfirmed: unconfirmed ? (
      <Named name={`Up to ${unconfirmed}`} note="for calls that were cut off, or that reported no usage" />
    ) : null,
    "Started by": <MadeBy author={job.started_by} />,
    Started: formatMoment(job.created_at),
    Took: job.ended_at === null ? null : formatDuration(job.ended_at - job.created_at),
  };
}

const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

function Named({ name, href, note }: { name: string; href?: string; note?: string }): ReactNode {
  return (
    <>
      {href ? (
        <Link href={href} className="text-link">
          {name}
        </Link>
      ) : (
        name
      )}
      {note && <span className="ml-2 text-muted">{note}</span>}
    </>
  );
}
