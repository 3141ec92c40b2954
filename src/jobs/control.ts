import { setMaxListeners } from "node:events";
import { hasEnded, type PauseReason } from "../core/jobs/job.ts";
import type { Platform } from "../platform/platform.ts";
import { messagesMissed } from "../queue/bus.ts";
import { jobNews } from "./news.ts";
import type { JobRow } from "./queries.ts";

/**
 * Calls in flight at a pause are paid for, so they get time to finish. They get less where their provider is failing,
 * or where the job has been resumed and is waiting for them.
 */
const DRAIN_MS: Record<PauseReason | "resumed", number> = {
  user: 600_000,
  budget: 600_000,
  crashes: 600_000,
  provider: 5000,
  resumed: 120_000,
};

export type Control = ReturnType<typeof watch>;

/** The signals of a running slice, which follow what happens to its job in any process. */
export function watch({ bus, clock, log, store }: Platform, job: JobRow, shutdown: AbortSignal) {
  const stopping = new AbortController();
  const aborted = new AbortController();
  const closed = new AbortController();
  setMaxListeners(0, stopping.signal, aborted.signal);

  function abort(): void {
    stopping.abort();
    aborted.abort(stopping.signal.reason);
  }

  const reasons = new Set<keyof typeof DRAIN_MS>();
  function stop(reason: keyof typeof DRAIN_MS): void {
    if (reasons.has(reason)) return;
    reasons.add(reason);
    stopping.abort();
    clock.sleep(DRAIN_MS[reason], closed.signal).then(abort, () => {});
  }

  function follow(now: Pick<JobRow, "status" | "attempt"> | undefined): void {
    if (!now || hasEnded(now.status)) abort();
    else if (now.status === "paused") stop("user");
    else if (now.attempt !== job.attempt) stop("resumed");
  }

  const refresh = async (): Promise<void> =>
    follow(await store.db.selectFrom("jobs").select(["status", "attempt"]).where("id", "=", job.id).executeTakeFirst());
  // News can be late, so it only prompts a look at the row. A look that fails is made up for by the next commit.
  const look = (): void => void refresh().catch((error: unknown) => log.warn({ err: error }, "Could not read a job"));

  const subscriptions = [
    bus.subscribe(messagesMissed, look),
    bus.subscribe(jobNews, (news) => {
      if (news.type === "deleted" ? news.id === job.id : news.job.id === job.id && news.job.status !== "running")
        look();
    }),
  ];
  if (shutdown.aborted) abort();
  shutdown.addEventListener("abort", abort, { signal: closed.signal });

  return {
    stopping: stopping.signal,
    aborted: aborted.signal,
    closed: closed.signal,
    stop,
    follow,
    refresh,
    close(): void {
      closed.abort();
      for (const unsubscribe of subscriptions) unsubscribe();
    },
  };
}
