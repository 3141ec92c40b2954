import type { Jobs } from "../jobs/index.ts";
import type { Models } from "../models/index.ts";
import type { Dispatcher } from "../operations/dispatcher.ts";
import type { Platform } from "../platform/platform.ts";
import type { Workspace } from "../workspace/index.ts";
import type { Log } from "./log/log.ts";
import type { Summaries } from "./log/summaries.ts";
import type { Transcripts } from "./log/transcripts.ts";
import type { Drafts } from "./streams/drafts.ts";

export interface Neighbours {
  models: Models;
  jobs: Jobs;
  workspace: Workspace;
  /** A function, since the dispatcher also holds the assistant's own operations. */
  dispatcher(): Dispatcher;
}

/** What the parts of the assistant share. */
export interface Services extends Neighbours {
  platform: Platform;
  log: Log;
  transcripts: Transcripts;
  summaries: Summaries;
  drafts: Drafts;
}
