import { conflict } from "../core/errors.ts";
import { type Estimate, quoteOf } from "../core/evals/estimate.ts";
import { ACTIVE_STATUSES, isActive, type Job, type JobError, jobTitle } from "../core/jobs/job.ts";
import type { Page } from "../core/paging.ts";
import type { Budget, Proposal } from "../core/schemas.ts";
import type { Models } from "../models/index.ts";
import { AGENT_VIEWER, type Caller, type Viewer } from "../operations/caller.ts";
import type { Platform } from "../platform/platform.ts";
import { fromJson } from "../storage/json.ts";
import type { Db, Tx } from "../storage/store.ts";
import { type Action, checkAction, createLifecycle } from "./lifecycle.ts";
import {
  createViews,
  type JobFilter,
  type JobRow,
  type Paging,
  pageErrors,
  pageJobs,
  readJob,
  readJobs,
} from "./queries.ts";
import { createSliceConsumer } from "./slices.ts";
import { createStarter, type NewJob, type StartOptions } from "./start.ts";
import { createTransitions, type Listener, lockJob, updateJob } from "./transitions.ts";
import { waitForJobs } from "./wait.ts";
import type { Worker } from "./worker.ts";

export { jobNews } from "./news.ts";
export type { NewJob, StartOptions } from "./start.ts";
export type { NewJobError, Pause, Report, Slice, Worker } from "./worker.ts";

export type Jobs = ReturnType<typeof createJobs>;

const VERBS = { pause: "Pause", resume: "Resume", retry: "Retry the errors of", cancel: "Cancel", delete: "Delete" };

export function createJobs(platform: Platform, { models, listener }: { models: Models; listener: Listener }) {
  const workers = new Map<string, Worker>();
  const views = createViews(models);
  const transitions = createTransitions(platform, views, listener);
  const parts = { models, transitions, workerOf };
  const lifecycle = createLifecycle(platform, parts);
  const start = createStarter(platform, parts);
  platform.queue.consume("job-slice", createSliceConsumer(platform, parts));

  function workerOf(type: string): Worker {
    const worker = workers.get(type);
    if (!worker) throw conflict(`This version of Whetstone can't run jobs of the type "${type}". Upgrade it.`);
    return worker;
  }

  const paramsOf = (row: JobRow): unknown => workerOf(row.type).params.parse(fromJson(row.params));

  const ofConversations = (db: Db, ids: string[]) =>
    db
      .selectFrom("jobs")
      .where((eb) => eb.or([eb("conversation_id", "in", ids), eb("payer_conversation_id", "in", ids)]))
      .orderBy("number");

  function waitingFor(db: Db, grantId: string): Promise<Array<{ id: string }>> {
    const paused = db.selectFrom("jobs").select("id").where("status", "=", "paused");
    return paused.where("short_grant_id", "=", grantId).orderBy("number").execute();
  }

  /** Locks each job in turn, and changes those that still qualify. */
  async function changeEach(tx: Tx, found: Array<{ id: string }>, change: (row: JobRow) => Promise<JobRow> | false) {
    const changed: JobRow[] = [];
    for (const { id } of found) {
      const row = await change(await lockJob(tx, id));
      if (row) changed.push(row);
    }
    return views.many(tx, changed, AGENT_VIEWER);
  }

  return {
    register: <Params>(worker: Worker<Params>): void => void workers.set(worker.type, worker),

    /** Starts jobs under one budget, all of them or none, and returns them in the order given. */
    start: async <Params>(
      tx: Tx,
      worker: Worker<Params>,
      jobs: NewJob<Params>[],
      caller: Caller,
      options: StartOptions = {},
    ): Promise<Job[]> => views.many(tx, await start(tx, worker, jobs, caller, options), caller),

    get: async (db: Db, id: string, viewer: Viewer): Promise<Job> => views.one(db, await readJob(db, id), viewer),

    /** In the order asked. */
    getMany: async (db: Db, ids: string[], viewer: Viewer): Promise<Job[]> =>
      views.many(db, await readJobs(db, ids), viewer),

    /** What the job's worker was given, for the feature that owns the worker to parse. */
    params: async (db: Db, id: string): Promise<unknown> => fromJson((await readJob(db, id)).params),

    async list(db: Db, filter: JobFilter, viewer: Viewer): Promise<Page<Job>> {
      const page = await pageJobs(db, filter);
      return { ...page, items: await views.many(db, page.items, viewer) };
    },

    /** The jobs that these conversations started or pay for, oldest first, as an agent sees them. */
    async ofConversations(db: Db, ids: string[]): Promise<Job[]> {
      if (ids.length === 0) return [];
      return views.many(db, await ofConversations(db, ids).selectAll().execute(), AGENT_VIEWER);
    },

    async errors(db: Db, id: string, paging: Paging, viewer: Viewer): Promise<Page<JobError>> {
      const job = await readJob(db, id);
      return pageErrors(db, job, paging, viewer, workerOf(job.type).openToAgents);
    },

    async wait(ids: string[], timeoutMs: number, viewer: Viewer, signal: AbortSignal) {
      const { rows, timedOut, outOfRoom } = await waitForJobs(platform, ids, timeoutMs, signal);
      return { jobs: await views.many(platform.store.db, rows, viewer), timed_out: timedOut, outOfRoom };
    },

    /** What an action would do, for the person who approves it. Throws where the action would. */
    async propose(db: Db, id: string, action: Action, caller: Caller, budget?: Budget): Promise<Proposal> {
      const row = await readJob(db, id);
      checkAction(row, action, caller);
      const title = jobTitle({ type: row.type, properties: fromJson(row.properties) });
      const summary = `${VERBS[action]} the job ${title}, with ${row.success} of ${row.total} done.`;
      if (action !== "resume" && action !== "retry") return { summary, spend: null };
      const estimate = await workerOf(row.type).estimate?.(db, paramsOf(row), caller, id);
      return { summary, spend: estimate ? quoteOf(estimate, budget) : null };
    },

    /** The ceiling that the job is under, and what the work that is left would cost. */
    async estimate(db: Db, id: string, caller: Caller): Promise<{ budget: Budget | null; remaining: Estimate }> {
      const row = await readJob(db, id);
      const remaining = await workerOf(row.type).estimate?.(db, paramsOf(row), caller, id);
      if (!remaining) throw conflict(`A job of the type "${row.type}" can't estimate its cost.`);
      const grantId = row.short_grant_id ?? row.grant_id;
      const grant = grantId === null ? null : await models.grants.get(db, grantId);
      return {
        budget: grant && {
          usd: grant.usd ?? undefined,
          tokens: grant.tokens ?? undefined,
          calls: grant.calls ?? undefined,
        },
        remaining,
      };
    },

    pause: async (tx: Tx, id: string, caller: Caller): Promise<Job> =>
      views.one(tx, await lifecycle.pause(tx, id, caller.actor.kind), caller),
    resume: async (tx: Tx, id: string, caller: Caller, budget?: Budget): Promise<Job> =>
      views.one(tx, await lifecycle.resume(tx, id, caller, budget), caller),
    retryErrors: async (tx: Tx, id: string, caller: Caller, budget?: Budget): Promise<Job> =>
      views.one(tx, await lifecycle.retryErrors(tx, id, caller, budget), caller),
    cancel: async (tx: Tx, id: string, caller: Caller): Promise<Job> =>
      views.one(tx, await lifecycle.cancel(tx, id), caller),
    delete: lifecycle.delete,

    /** Withholds a job's figures from agents from now on, as it is about to work on test items. */
    seal: (tx: Tx, id: string): Promise<JobRow> => updateJob(tx, id, { sealed: 1 }),

    /** Pauses, for the user, whichever of the jobs of these conversations can be paused. */
    async pauseOfConversations(tx: Tx, ids: string[]): Promise<Job[]> {
      if (ids.length === 0) return [];
      const active = await ofConversations(tx, ids).select("id").where("status", "in", ACTIVE_STATUSES).execute();
      return changeEach(
        tx,
        active,
        (row) => isActive(row.status) && row.can_pause === 1 && lifecycle.pause(tx, row.id, "person"),
      );
    },

    /** The jobs that go on when this grant's ceiling is raised. */
    waitingFor,

    /** The jobs that paused at this grant's ceiling no longer go on when it is raised. */
    async leavePaused(tx: Tx, grantId: string): Promise<void> {
      await tx.updateTable("jobs").set({ short_grant_id: null }).where("short_grant_id", "=", grantId).execute();
    },

    /** Resumes the jobs that paused at this grant's ceiling. Call it once the grant has been raised. */
    async resumeUnderGrant(tx: Tx, grantId: string): Promise<Job[]> {
      const starved = await waitingFor(tx, grantId);
      return changeEach(tx, starved, (row) => row.short_grant_id === grantId && transitions.reopen(tx, row));
    },
  };
}
