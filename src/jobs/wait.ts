import { isActive, waitIsOver } from "../core/jobs/job.ts";
import type { Platform } from "../platform/platform.ts";
import { messagesMissed } from "../queue/bus.ts";
import { jobNews, sliceOutOfRoom } from "./news.ts";
import { type JobRow, readJobs } from "./queries.ts";
import { sliceIds } from "./transitions.ts";

/**
 * Waits until the jobs have all ended, one has paused or is held up by a full disk, or the time is up. It only
 * watches, and so changes nothing.
 */
export async function waitForJobs(
  { bus, clock, store }: Platform,
  ids: string[],
  timeoutMs: number,
  signal: AbortSignal,
): Promise<{ rows: JobRow[]; timedOut: boolean; outOfRoom: boolean }> {
  const over = new AbortController();
  let timedOut = false;
  let wake = (): void => {};
  const heldUp = new Set<string>();
  const subscriptions = [
    bus.subscribe(sliceOutOfRoom, ({ slice_id }) => {
      heldUp.add(slice_id);
      wake();
    }),
    bus.subscribe(messagesMissed, () => wake()),
    bus.subscribe(jobNews, (news) => {
      if (news.type === "deleted" ? ids.includes(news.id) : !isActive(news.job.status) && ids.includes(news.job.id))
        wake();
    }),
  ];
  signal.addEventListener("abort", () => wake(), { signal: over.signal });
  clock.sleep(timeoutMs, over.signal).then(
    () => {
      timedOut = true;
      wake();
    },
    () => {},
  );

  try {
    while (true) {
      signal.throwIfAborted();
      // Armed before the read, so that news which arrives during it is not lost.
      const woken = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const rows = await readJobs(store.db, ids);
      if (waitIsOver(rows)) return { rows, timedOut: false, outOfRoom: false };
      const outOfRoom = rows.flatMap(sliceIds).some((id) => heldUp.has(id));
      if (timedOut || outOfRoom) return { rows, timedOut, outOfRoom };
      await woken;
    }
  } finally {
    over.abort();
    for (const unsubscribe of subscriptions) unsubscribe();
  }
}
