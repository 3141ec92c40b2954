import type { CallResult, Wait } from "../../core/conversation/calls.ts";
import { type Control, hasEnded } from "../../core/conversation/control.ts";
import { isSpoken } from "../../core/conversation/messages.ts";
import { UserError } from "../../core/errors.ts";
import { type Job, jobTitle, waitIsOver } from "../../core/jobs/job.ts";
import { AGENT_VIEWER } from "../../operations/caller.ts";
import { adviceOn } from "../actions/job-news.ts";
import { findRows, readControl } from "../log/queries.ts";
import type { Services } from "../services.ts";
import { clippedResult } from "../tools/clip.ts";
import { statusesOf } from "../tools/subagents.ts";

/** The result of a parked call, once there is one. It only reads, so a conversation that waits holds no worker. */
export async function checkWait(services: Services, control: Control, wait: Wait): Promise<CallResult | undefined> {
  try {
    const { over, output } = await (wait.on === "jobs" ? lookAtJobs : lookAtSubagents)(services, control, wait.ids);
    const timed_out = !over && wait.until !== null && wait.until <= services.platform.clock.now();
    const interrupted = !over && control.inbox.some(isSpoken);
    if (!over && !timed_out && !interrupted) return undefined;
    const note = interrupted ? { interrupted: "A message has arrived. The work goes on, and you can wait again." } : {};
    return clippedResult({ ...output, timed_out, ...note }, control);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { status: "error", message: error.message };
  }
}

async function lookAtJobs({ jobs, platform: { store } }: Services, control: Control, ids: string[]) {
  const found = await jobs.getMany(store.db, ids, AGENT_VIEWER);
  // While the user is being asked for more budget, a job that paused for want of it may yet go on.
  const root = control.lineage ? await readControl(store.db, control.lineage.root_id) : control;
  const mayGoOn =
    root.consents.some(({ kind }) => kind === "budget") && found.some((job) => job.pause_reason === "budget");
  return { over: waitIsOver(found) && !mayGoOn, output: { jobs: found.map(inBrief) } };
}

function inBrief(job: Job) {
  const { id, status, progress, pause_reason, cause, spent } = job;
  const message = adviceOn(job);
  const trouble = message === null ? {} : { pause_reason, message, cause };
  const figures = job.figures_withheld ? {} : { progress, spent: { usd: spent.usd, tokens: spent.tokens } };
  return { id, title: jobTitle(job), status, ...trouble, ...figures };
}

async function lookAtSubagents(services: Services, _control: Control, ids: string[]) {
  const { db } = services.platform.store;
  const rows = (await findRows(db, ids)).sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
  return { over: rows.every((row) => hasEnded(row.state)), output: await statusesOf(services, db, rows) };
}
