import { SingleBar } from "cli-progress";
import { ApiError, type Client, type InputOf } from "../../core/client.ts";
import { formatCost, formatCount, formatDuration, plural } from "../../core/format.ts";
import { isActive, type Job, UNFINISHED_STATUSES } from "../../core/jobs/job.ts";
import type { Budget } from "../../core/schemas.ts";
import { jobsIn } from "../list-jobs.ts";
import { onStop } from "../signals.ts";
import { note } from "../terminal.ts";

const REFRESH_SECONDS = 0.25;
const PENDING_HINT_SECONDS = 5;

export type Run = InputOf<"run_eval">;

/** Runs the jobs one after another, so that `--concurrency` and the budget hold for the command as a whole. */
export async function runJobs(
  client: Client,
  runs: Run[],
  budget: Budget | undefined,
  onStarted: () => void,
): Promise<Job[]> {
  const jobs: Job[] = [];
  const earlier = budget && runs.length > 1 ? await jobsIn(client, UNFINISHED_STATUSES) : [];
  const stopped = new AbortController();
  const forget = onStop(() => stopped.abort());
  try {
    for (const [index, run] of runs.entries()) {
      if (stopped.signal.aborted) break;
      const { job_id } = await client.call("run_eval", {
        ...run,
        resume: true,
        budget: budget && remainder(budget, jobs, earlier),
      });
      onStarted();
      jobs.push(await follow(client, job_id, runs.length > 1 ? `${index + 1}/${runs.length} ` : "", stopped.signal));
    }
  } finally {
    forget();
  }
  return jobs;
}

/**
 * What a resumed job had spent before this command doesn't count. A ceiling has to be positive: under the least one, a
 * job takes what is stored and pauses at its first call.
 */
function remainder({ usd, tokens }: Budget, jobs: Job[], earlier: Job[]): Budget {
  const sum = (part: (spent: Job["spent"]) => number): number =>
    jobs.reduce((total, job) => {
      const before = earlier.find(({ id }) => id === job.id);
      return total + part(job.spent) - (before ? part(before.spent) : 0);
    }, 0);
  return {
    usd: usd && Math.max(usd - sum((spent) => spent.priced_usd + spent.unconfirmed_usd), 1e-9),
    tokens: tokens && Math.max(tokens - sum((spent) => spent.tokens + spent.unconfirmed_tokens), 1),
  };
}

async function follow(client: Client, id: string, prefix: string, stopped: AbortSignal): Promise<Job> {
  // It draws on standard error, and only in a terminal.
  const bar = new SingleBar({
    format: `${prefix}{bar} {status}`,
    barCompleteChar: "█",
    barIncompleteChar: "░",
    barsize: 30,
    clearOnComplete: true,
    gracefulExit: false,
  });
  bar.start(1, 0, { status: "starting" });
  try {
    for (let looks = 1; ; looks++) {
      // Paused, or else a server would go on spending after the user has left.
      if (stopped.aborted) await client.call("pause_job", { id }).catch(unlessEnded);
      const [job] = (await client.call("wait_for_jobs", { ids: [id], timeout: REFRESH_SECONDS })).jobs;
      if (!job) continue;
      if (!isActive(job.status)) return job;
      if (job.status === "pending" && looks === PENDING_HINT_SECONDS / REFRESH_SECONDS) {
        note("No process has taken the job yet. On Postgres, check that a worker is running.");
      }
      bar.setTotal(job.progress.total);
      bar.update(job.progress.success + job.progress.error, { status: statusOf(job) });
    }
  } finally {
    bar.stop();
  }
}

function unlessEnded(error: unknown): void {
  if (!(error instanceof ApiError && error.code === "conflict")) throw error;
}

function statusOf({ progress: { total, success, error }, remaining_ms, spent }: Job): string {
  return [
    `${formatCount(success + error)} of ${formatCount(total)}`,
    error > 0 && plural(error, "error"),
    spent.usd ? formatCost(spent.usd) : false,
    remaining_ms !== null && `${formatDuration(remaining_ms)} left`,
  ]
    .filter(Boolean)
    .join(", ");
}
