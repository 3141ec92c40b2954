import { SingleBar } from "cli-progress";
import { ApiError, type Client } from "../../core/client.ts";
import { formatCost, formatCount, formatDuration, plural } from "../../core/format.ts";
import { describeWaiting, isActive, type Job } from "../../core/jobs/job.ts";
import { onStop } from "../signals.ts";
import { note } from "../terminal.ts";

const REFRESH_SECONDS = 0.25;
const PENDING_HINT_SECONDS = 5;

/** Shows each job's progress in turn, until all have ended or paused. Ctrl-C pauses them, as `stop` does. */
export async function followJobs(client: Client, started: Array<Pick<Job, "id">>, stop?: AbortSignal): Promise<Job[]> {
  const stopped = new AbortController();
  const forget = onStop(() => stopped.abort());
  // The last first, or else each pause would start the next job. Unpaused, a server would go on spending.
  async function pauseAll(): Promise<void> {
    for (const { id } of started.toReversed()) await client.call("pause_job", { id }).catch(unlessEnded);
  }
  const jobs: Job[] = [];
  try {
    for (const [index, { id }] of started.entries()) {
      const prefix = started.length > 1 ? `${index + 1}/${started.length} ` : "";
      jobs.push(
        await follow(client, id, prefix, async () =>
          stopped.signal.aborted || stop?.aborted ? pauseAll() : undefined,
        ),
      );
    }
  } finally {
    forget();
  }
  return jobs;
}

async function follow(client: Client, id: string, prefix: string, beforeEachLook: () => Promise<void>): Promise<Job> {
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
  let waitShownUntil = 0;
  try {
    for (let looks = 1; ; looks++) {
      await beforeEachLook();
      const [job] = (await client.call("wait_for_jobs", { ids: [id], timeout: REFRESH_SECONDS })).jobs;
      if (!job) continue;
      if (!isActive(job.status)) return job;
      if (job.status === "pending" && looks === PENDING_HINT_SECONDS / REFRESH_SECONDS) {
        note("No process has taken the job yet. On Postgres, check that a worker is running.");
      }
      if (job.waiting?.until && Date.now() > waitShownUntil) {
        note(describeWaiting(job.waiting));
        waitShownUntil = job.waiting.until;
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
