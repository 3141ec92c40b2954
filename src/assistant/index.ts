import type { Conversation } from "../core/conversation/summary.ts";
import type { Job } from "../core/jobs/job.ts";
import type { ReviewQueue } from "../core/reviews/queues.ts";
import type { Platform } from "../platform/platform.ts";
import type { Db, Tx } from "../storage/store.ts";
import { dropNeedlessRequest } from "./actions/ceiling.ts";
import { jobHalted } from "./actions/job-news.ts";
import { reviewDone } from "./actions/review-news.ts";
import { createEngine } from "./engine/engine.ts";
import { openDebugLog } from "./log/debug-log.ts";
import { createLog } from "./log/log.ts";
import { childRows } from "./log/queries.ts";
import { createSummaries } from "./log/summaries.ts";
import { createTranscripts } from "./log/transcripts.ts";
import type { Neighbours, Services } from "./services.ts";
import { createDrafts } from "./streams/drafts.ts";

export type Assistant = ReturnType<typeof createAssistant>;

export function createAssistant(platform: Platform, neighbours: Neighbours) {
  const debug = openDebugLog(platform);
  const services: Services = {
    ...neighbours,
    platform,
    log: createLog(platform, debug),
    transcripts: createTranscripts(platform),
    summaries: createSummaries(neighbours.models),
    drafts: createDrafts(platform.bus),
  };
  platform.queue.consume("conversation", createEngine(services));

  return {
    services,
    debugLog: debug.enabled,
    transcript: services.transcripts,
    children: async (db: Db, id: string): Promise<Conversation[]> =>
      services.summaries.many(db, await childRows(db, id)),
    jobHalted: (tx: Tx, job: Job, shortGrantId: string | null): Promise<void> =>
      jobHalted(services, tx, job, shortGrantId),
    reviewDone: (tx: Tx, id: string, queue: ReviewQueue): Promise<void> => reviewDone(services, tx, id, queue),
    jobLeftCeiling: (tx: Tx, id: string): Promise<void> => dropNeedlessRequest(services, tx, id),
  };
}
