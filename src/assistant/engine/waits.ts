import type { CallResult, Wait } from "../../core/conversation/calls.ts";
import { type Control, hasEnded, type OpenCall } from "../../core/conversation/control.ts";
import type { EventBody } from "../../core/conversation/events.ts";
import { isSpoken } from "../../core/conversation/messages.ts";
import { UserError } from "../../core/errors.ts";
import { type Job, jobTitle, waitIsOver } from "../../core/jobs/job.ts";
import { AGENT_VIEWER } from "../../operations/caller.ts";
import { adviceOn } from "../actions/job-news.ts";
import { idsOf, resultOfJob } from "../actions/job-results.ts";
import { findRows, readControl } from "../log/queries.ts";
import type { Services } from "../services.ts";
import { clippedResult } from "../tools/clip.ts";
import { statusesOf } from "../tools/subagents.ts";
import type { Step } from "./step.ts";

/** How far a wait has come. Its `output` may take long to make, and is asked for only when the wait ends. */
interface Look {
  over: boolean;
  output(signal: AbortSignal): Promise<object>;
}

/** The step that ends a parked call, once that is due. It only reads, so a conversation that waits holds no worker. */
export async function checkWait(
  services: Services,
  control: Control,
  call: OpenCall,
  wait: Wait,
): Promise<((step: Step) => Promise<void>) | undefined> {
  const finish = (step: Step, result: CallResult, ...more: EventBody[]): Promise<void> =>
    step.begin((it) => it.append({ type: "call_finished", call_id: call.id, result }, ...more));
  try {
    const { over, output } = await (wait.on === "jobs" ? lookAtJobs : lookAtSubagents)(services, control, wait.ids);
    const timed_out = !over && wait.until !== null && wait.until <= services.platform.clock.now();
    const interrupted = !over && control.inbox.some(isSpoken);
    if (!over && !timed_out && !interrupted) return undefined;
    const note = interrupted ? { interrupted: "A message has arrived. The work goes on, and you can wait again." } : {};
    return async (step) => {
      const result = clippedResult({ ...(await output(step.signal)), timed_out, ...note }, control);
      await finish(step, result, ...("note" in result ? [] : withdrawNotices(control, wait)));
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return (step) => finish(step, { status: "error", message: error.message });
  }
}

/** The wait's result says all that these would, and is newer. */
const withdrawNotices = ({ inbox }: Control, { ids }: Wait): EventBody[] =>
  inbox.flatMap((message) =>
    message.kind === "job" && ids.includes(message.job.id) ? { type: "message_withdrawn", message_id: message.id } : [],
  );

async function lookAtJobs(
  { jobs, dispatcher, platform: { store } }: Services,
  control: Control,
  ids: string[],
): Promise<Look> {
  const found = await jobs.getMany(store.db, ids, AGENT_VIEWER);
  // While the user is being asked for more budget, a job that paused for want of it may yet go on.
  const root = control.lineage ? await readControl(store.db, control.lineage.root_id) : control;
  const mayGoOn =
    root.consents.some(({ kind }) => kind === "budget") && found.some((job) => job.pause_reason === "budget");
  return {
    over: waitIsOver(found) && !mayGoOn,
    async output(signal) {
      const briefs = [];
      for (const job of found)
        briefs.push({ ...inBrief(job), result: (await resultOfJob(dispatcher(), job, signal))?.fields });
      return { jobs: briefs };
    },
  };
}

function inBrief(job: Job) {
  const { id, status, progress, pause_reason, cause, spent } = job;
  const message = adviceOn(job);
  const trouble = message === null ? {} : { pause_reason, message, cause };
  const figures = job.figures_withheld
    ? {}
    : { progress, spent: { usd: spent.usd, tokens: spent.tokens, calls: spent.calls } };
  return { id, title: jobTitle(job), ...idsOf(job), status, ...trouble, ...figures };
}

async function lookAtSubagents(services: Services, _control: Control, ids: string[]): Promise<Look> {
  const { db } = services.platform.store;
  const rows = (await findRows(db, ids)).sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
  return { over: rows.every((row) => hasEnded(row.state)), output: () => statusesOf(services, db, rows) };
}
