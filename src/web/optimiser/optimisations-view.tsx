import { WandSparkles } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatMoment } from "../../core/format.ts";
import type { Job } from "../../core/jobs/job.ts";
import { useApi, useApiList, useExtra } from "../api/queries.ts";
import type { Reading } from "../evals/reading.ts";
import { paths } from "../frame/paths.ts";
import { JobStatusBadge, jobCost, jobName } from "../jobs/job-parts.tsx";
import { Scroller } from "../ui/page.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { OutcomeBadge } from "./outcome.tsx";

const COLUMNS: Array<Column<Job>> = [
  {
    header: "Optimisation",
    cell: (job) => (
      <Link
        href={paths.job(job.id)}
        className="block truncate font-medium group-hover:text-primary after:absolute after:inset-0"
      >
        {jobName(job)}
      </Link>
    ),
  },
  {
    header: "Outcome",
    className: "w-52",
    cell: (job) => (job.status === "succeeded" ? <Outcome id={job.id} /> : <JobStatusBadge job={job} />),
  },
  { header: "Cost", className: "w-32 @max-3xl:hidden", cell: jobCost },
  { header: "Started", className: "w-48 @max-2xl:hidden", cell: (job) => formatMoment(job.created_at) },
];

function Outcome({ id }: { id: string }): ReactNode {
  const optimisation = useExtra(useApi("get_optimisation", { id }));
  return optimisation && <OutcomeBadge optimisation={optimisation} />;
}

export function OptimisationsView({ reading: { task, evaluation } }: { reading: Reading }): ReactNode {
  const query = useApiList("list_jobs", { type: "optimise", project_id: task.project_id });
  function list(all: Job[]): ReactNode {
    const jobs = all.filter(({ properties }) => properties.eval?.id === evaluation.id);
    return jobs.length > 0 ? (
      <Scroller>
        <Table label="Optimisations" columns={COLUMNS} rows={jobs} rowKey={({ id }) => id} />
      </Scroller>
    ) : (
      <EmptyState icon={WandSparkles} title="No optimisations yet">
        Press Optimise to search for a better prompt, few-shot examples, a rubric or a cheaper model.
      </EmptyState>
    );
  }
  return <Loaded query={query}>{list}</Loaded>;
}
