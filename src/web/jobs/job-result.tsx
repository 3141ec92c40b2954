import type { ReactNode } from "react";
import { Link } from "wouter";
import { explainCutOff, formatInterval, formatMean } from "../../core/evals/figures.ts";
import { plural } from "../../core/format.ts";
import type { Job } from "../../core/jobs/job.ts";
import { skipToken, useApi, useApiList } from "../api/queries.ts";
import { ProblemCounts } from "../evals/problem-counts.tsx";
import { type EvalView, type Params, paths } from "../frame/paths.ts";
import { ErrorNotice } from "../ui/states.tsx";

/** The eval's page, set to the judge and the items that the job ran. */
export function resultsOf(
  job: Job,
  view: EvalView = job.type === "calibration" ? "judges" : "",
  more?: Params,
): string {
  const { task_id, eval: evaluation, judge, split, sample, seed } = job.properties;
  if (!task_id || !evaluation) return paths.tasks();
  const items = job.type === "eval" && { split: split ?? "all", sample, seed };
  return paths.eval(task_id, evaluation.id, view, { judge: judge?.id, ...items, ...more });
}

/** The main score of what the job has stored. It shows nothing once the eval has been deleted. */
export function JobResult({ job }: { job: Job }): ReactNode {
  const { task_id, eval: evaluation, run_config } = job.properties;
  const evals = useApiList("list_evals", task_id ? { task_id } : skipToken);
  const score = evals.data?.find(({ id }) => id === evaluation?.id)?.scores[0];
  const result = useApi("get_job_result", score ? { id: job.id } : skipToken);
  const summary = result.data?.summary;
  if (!score || !summary) return <ErrorNotice error={evals.error ?? result.error} />;
  if (summary.mean === null) return null;
  return (
    <section aria-label="Result" className="panel flex flex-wrap items-center gap-2 p-4">
      <div className="min-w-48 flex-1 tabular-nums">
        <p>
          <span className="mr-2 text-xl font-semibold">{formatMean(score, summary.mean)}</span>
          {score.name}
        </p>
        <p className="text-muted">
          95% interval {formatInterval(score, summary.ci95)}, over {plural(summary.scored, "item")}
        </p>
        <ProblemCounts {...summary} />
        {summary.cut_off_blocks_verdict && <p className="wrap-anywhere">{explainCutOff(summary)}</p>}
      </div>
      <Link href={resultsOf(job, "items", { columns: run_config?.id })} className="btn">
        See the items
      </Link>
      <Link href={resultsOf(job)} className="btn">
        Leaderboard
      </Link>
    </section>
  );
}
