import { setImmediate } from "node:timers/promises";
import { type Draft, deltasSince } from "../../core/conversation/draft.ts";
import type { TabMessage } from "../../core/conversation/stream.ts";
import type { JobNews } from "../../core/jobs/job.ts";
import { jobNews } from "../../jobs/index.ts";
import { spendChanged } from "../../models/index.ts";
import { type Caller, storedPersonId } from "../../operations/caller.ts";
import { messagesMissed } from "../../queue/bus.ts";
import { conversationChanged, conversationDeleted } from "../log/news.ts";
import { EVENTS_PER_PAGE, eventsAfter, findRow, findRows } from "../log/queries.ts";
import { mayOpen } from "../operations/access.ts";
import type { Services } from "../services.ts";

/** A job records its spend many times a second. */
const SPEND_INTERVAL_MS = 250;
/** Tokens that come this close together share a write, which costs more than all else that is done with one. */
const DRAFT_INTERVAL_MS = 25;

export interface Interest {
  /** The conversations to follow in detail, each with the last event that the reader has of it. */
  watch: Map<string, number>;
  /** Whether to tell of the summaries of the reader's other conversations, and of jobs. */
  everything: boolean;
  caller: Caller;
}

/**
 * What a reader is to be told, as it becomes true. News only marks what is stale, and the log is read when the reader
 * is ready for more. So a slow reader holds no backlog, and no event is missed or sent twice.
 * It ends when news may have been lost, and the reader then resumes.
 */
export async function* follow(services: Services, interest: Interest, signal: AbortSignal): AsyncGenerator<TabMessage> {
  const { platform, drafts, summaries } = services;
  const { db } = platform.store;
  const { watch, everything, caller } = interest;
  const stale = watchNews(services, interest, signal);
  const sent = new Map<string, Draft>();

  async function* newEvents(id: string): AsyncGenerator<TabMessage> {
    while (true) {
      const events = await eventsAfter(db, id, watch.get(id) ?? 0);
      const last = events.at(-1);
      if (!last) return;
      watch.set(id, last.seq);
      yield { event: "events", data: { conversation_id: id, events } };
      if (events.length < EVENTS_PER_PAGE) return;
      await setImmediate();
    }
  }

  function* newDeltas(id: string): Generator<TabMessage> {
    const draft = drafts.get(id);
    if (!draft || draft.attempt > (watch.get(id) ?? 0)) return;
    const deltas = deltasSince(id, draft, sent.get(id) ?? null);
    sent.set(id, draft);
    for (const data of deltas) yield { event: "delta", data };
  }

  async function* newSummaries(ids: string[]): AsyncGenerator<TabMessage> {
    const rows = await findRows(db, ids);
    // A parent's summary counts its children and their spend.
    for (const { parent_id } of rows)
      if (parent_id !== null && !ids.includes(parent_id)) stale.summaries.add(parent_id);
    const wanted = rows.filter(
      ({ id, person_id }) => watch.has(id) || (everything && person_id === storedPersonId(caller)),
    );
    for (const data of await summaries.many(db, wanted)) yield { event: "conversation", data };
  }

  try {
    yield { event: "ready", data: {} };
    for (const id of watch.keys()) {
      const row = await findRow(db, id);
      if (!row || !mayOpen(caller, row)) {
        for (const ids of [watch, stale.logs, stale.drafts]) ids.delete(id);
        stale.deleted.add(id);
        continue;
      }
      yield* newSummaries([id]);
      yield* newEvents(id);
      if (!drafts.get(id)) drafts.ask(id);
      yield* newDeltas(id);
      yield { event: "caught_up", data: { conversation_id: id } };
    }
    while (await stale.any()) {
      for (const id of take(stale.logs)) {
        yield* newEvents(id);
        stale.drafts.add(id);
      }
      for (const id of take(stale.drafts)) if (watch.has(id)) yield* newDeltas(id);
      yield* newSummaries(take(stale.summaries));
      for (const id of take(stale.deleted)) yield { event: "conversation_deleted", data: { id } };
      for (const [id, news] of [...stale.jobs]) {
        if (stale.jobs.get(id) === news) stale.jobs.delete(id);
        yield news.type === "changed" ? { event: "job", data: news.job } : { event: "job_deleted", data: { id } };
      }
    }
  } finally {
    stale.close();
  }
}

function take(ids: Set<string>): string[] {
  const taken = [...ids];
  ids.clear();
  return taken;
}

/** Gathers from the bus what has gone stale. */
function watchNews({ platform: { bus }, drafts }: Services, { watch, everything }: Interest, signal: AbortSignal) {
  const stale = {
    logs: new Set<string>(),
    drafts: new Set<string>(),
    summaries: new Set<string>(),
    deleted: new Set<string>(),
    jobs: new Map<string, JobNews>(),
  };
  let over = signal.aborted;
  let wake = (): void => {};

  function mark(ids: Set<string>, id: string): void {
    ids.add(id);
    wake();
  }

  /** Marks ids in groups, each so long after its first. */
  function markLater(ids: Set<string>, ms: number): (id: string) => void {
    const waiting = new Set<string>();
    const markAll = (): void => {
      for (const id of take(waiting)) mark(ids, id);
    };
    return (id) => {
      if (waiting.size === 0) setTimeout(markAll, ms).unref();
      waiting.add(id);
    };
  }
  const markDraft = markLater(stale.drafts, DRAFT_INTERVAL_MS);
  const markSpender = markLater(stale.summaries, SPEND_INTERVAL_MS);

  const subscriptions = [
    bus.subscribe(conversationChanged, ({ id, parent_id }) => {
      if (watch.has(id)) mark(stale.logs, id);
      if (everything || watch.has(id) || (parent_id !== null && watch.has(parent_id))) mark(stale.summaries, id);
    }),
    ...[...watch.keys()].map((id) => drafts.onGrowth(id, () => markDraft(id))),
    bus.subscribe(conversationDeleted, ({ id }) => (everything || watch.has(id)) && mark(stale.deleted, id)),
    bus.subscribe(spendChanged, ({ conversation_id, job_id }) => {
      if (conversation_id === null || !(everything || watch.has(conversation_id) || job_id !== null)) return;
      markSpender(conversation_id);
    }),
    bus.subscribe(jobNews, (news) => {
      if (!everything) return;
      stale.jobs.set(news.type === "changed" ? news.job.id : news.id, news);
      wake();
    }),
    bus.subscribe(messagesMissed, close),
  ];
  signal.addEventListener("abort", close);

  function close(): void {
    over = true;
    for (const unsubscribe of subscriptions) unsubscribe();
    wake();
  }

  return {
    ...stale,
    close,
    /** Waits until something is stale, and lets what comes in the same turn join it. False once the stream is over. */
    async any(): Promise<boolean> {
      if (!over && Object.values(stale).every(({ size }) => size === 0)) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
      await setImmediate();
      return !over;
    },
  };
}
