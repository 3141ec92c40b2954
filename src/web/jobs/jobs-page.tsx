import { Activity } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { type Job, JobStatus } from "../../core/jobs/job.ts";
import { useApiPages } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { useScope } from "../frame/scope.tsx";
import { useDescribePage } from "../frame/viewing.ts";
import { asOptions, Select, wordOptions } from "../ui/fields.tsx";
import { Page } from "../ui/page.tsx";
import { useQueryParams } from "../ui/query-params.ts";
import { ShowMore } from "../ui/show-more.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { TimeAgo } from "../ui/time.tsx";
import { JobControls } from "./job-controls.tsx";
import {
  itemsSummary,
  JobProgress,
  JobStatusBadge,
  jobCost,
  jobName,
  noteBesideBadge,
  runConfigSummary,
} from "./job-parts.tsx";
import { useLiveCopy } from "./live-copy.ts";

const STATUSES = [{ value: "", label: "Any status" }, ...wordOptions(JobStatus.options)];

const COLUMNS: Array<Column<Job>> = [
  { header: "Details", cell: (job) => <Details job={job} /> },
  { header: "Status", className: "w-26", cell: (job) => <JobStatusBadge job={job} /> },
  { header: "Progress", className: "w-36 @4xl:w-56", cell: (job) => <JobProgress job={job} /> },
  { header: "Cost", className: "w-28 text-right tabular-nums", cell: jobCost },
  { header: "Started", className: "w-28 text-muted @max-4xl:hidden", cell: (job) => <TimeAgo at={job.created_at} /> },
  { header: "Actions", hideHeader: true, className: "w-25", cell: (job) => <JobControls compact job={job} /> },
];

export function JobsPage(): ReactNode {
  const [params, setParams] = useQueryParams();
  const { projects } = useScope();
  const status = JobStatus.safeParse(params.get("status")).data;
  const project_id = params.get("project") ?? undefined;
  const pages = useApiPages("list_jobs", { status, project_id }, { keepPrevious: true });
  const liveCopy = useLiveCopy();
  useDescribePage({ label: "Jobs", description: `the list of ${status ?? "all"} jobs` });

  const filters = (
    <>
      {projects.length > 1 && (
        <Select
          aria-label="Project"
          className="w-44"
          value={project_id ?? ""}
          options={[{ value: "", label: "All projects" }, ...asOptions(projects)]}
          onChange={(project) => setParams({ project })}
        />
      )}
      <Select
        aria-label="Status"
        value={status ?? ""}
        options={STATUSES}
        onChange={(value) => setParams({ status: value })}
      />
    </>
  );

  return (
    <Page title="Jobs" actions={filters}>
      <Loaded query={pages}>
        {(loaded) => {
          const jobs = loaded.flatMap((page) => page.items).map(liveCopy);
          if (jobs.length > 0) return <Table label="Jobs" columns={COLUMNS} rows={jobs} rowKey={(job) => job.id} />;
          return (
            <EmptyState icon={Activity} title={status || project_id ? "No job matches these filters" : "No jobs yet"}>
              Each run of an eval is a job. It works in the background, and carries on after a restart.
            </EmptyState>
          );
        }}
      </Loaded>
      <ShowMore pages={pages} />
    </Page>
  );
}

function Details({ job }: { job: Job }): ReactNode {
  const { judge } = job.properties;
  const note = noteBesideBadge(job);
  const summary = [runConfigSummary(job), judge && `Judge: ${judge.name}`, itemsSummary(job)]
    .filter(Boolean)
    .join(" · ");
  return (
    <>
      <Link href={paths.job(job.id)} className="block truncate font-medium hover:text-primary">
        {jobName(job)}
      </Link>
      <p title={summary} className="truncate text-xs leading-5 text-muted">
        {summary}
      </p>
      {note && (
        <p className={`line-clamp-2 text-xs wrap-anywhere ${job.status === "failed" ? "text-error" : "text-warning"}`}>
          {note}
        </p>
      )}
    </>
  );
}
