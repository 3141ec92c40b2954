import { conflict, forbidden } from "../core/errors.ts";
import { newId } from "../core/ids.ts";
import { hasEnded, isActive, JobProperties, UNFINISHED_STATUSES } from "../core/jobs/job.ts";
import type { Budget } from "../core/schemas.ts";
import type { Actor, Caller } from "../operations/caller.ts";
import type { Platform } from "../platform/platform.ts";
import { CALLS_PER_SLICE } from "../queue/queue.ts";
import { fromJson, toJson } from "../storage/json.ts";
import { afterCommit, type Tx } from "../storage/store.ts";
import { jobNews } from "./news.ts";
import type { JobRow } from "./queries.ts";
import { lockJob, type Parts, sliceIds, updateJob } from "./transitions.ts";
import type { Worker } from "./worker.ts";

export interface NewJob<Params> {
  project_id: string;
  params: Params;
  total: number;
  concurrency: number;
  /** Set if what goes wrong in it may quote something that agents must not see. */
  sealed?: boolean;
  /** Equal for jobs that do the same work, for `carryOn`. */
  fingerprint?: string;
}

export interface Terms {
  fingerprint: string;
  concurrency: number;
  budget?: Budget;
}

type Payment = Pick<JobRow, "payer" | "payer_conversation_id" | "grant_id">;

export type Action = "pause" | "resume" | "retry" | "cancel" | "delete";

/** Throws the 409 of an action that the job's state doesn't allow. */
export function checkAction(job: JobRow, action: Action): void {
  const refusal = refusalOf(job, action);
  if (refusal) throw conflict(refusal);
}

function refusalOf({ status, can_pause, error }: JobRow, action: Action): string | false {
  const state = `This job ${status === "succeeded" || status === "failed" ? "has" : "is"} ${status}`;
  switch (action) {
    case "pause":
      if (!isActive(status)) return `${state}, and only a pending or running job can be paused.`;
      return !can_pause && "This type of job can't be paused. Cancel it instead.";
    case "resume":
      return status !== "paused" && status !== "failed" && `${state}, and only a paused or failed job can be resumed.`;
    case "retry":
      if (status === "paused") return `${state}. Resume it, which also tries its errors again.`;
      if (status !== "succeeded" && status !== "failed")
        return `${state}, and errors are retried once it has finished.`;
      return error === 0 && "This job has no errors to retry.";
    case "cancel":
      return hasEnded(status) && `${state}, so there is nothing to cancel.`;
    case "delete":
      return isActive(status) && `${state}. Cancel it before you delete it.`;
  }
}

/** What people and agents do to jobs. */
export function createLifecycle(platform: Platform, { models, transitions, workerOf }: Parts) {
  const { bus, clock, log, queue } = platform;

  async function lockFor(tx: Tx, id: string, action: Action): Promise<JobRow> {
    const job = await lockJob(tx, id);
    checkAction(job, action);
    return job;
  }

  /** Who pays from now on. An agent's budget is a grant inside its own, so it can only narrow it. */
  async function chargeTo(tx: Tx, { payer }: Caller, budget: Budget | undefined): Promise<Payment> {
    const { account, grantId, needsGrant } = payer;
    const maySpend = grantId !== null || !needsGrant;
    return {
      payer: account.kind,
      payer_conversation_id: account.conversation_id,
      grant_id: budget && maySpend ? await models.grants.create(tx, budget, grantId) : grantId,
    };
  }

  async function describe<Params>(worker: Worker<Params>, db: Tx, params: Params): Promise<JobProperties> {
    try {
      return JobProperties.parse(await worker.describe(db, params));
    } catch (error) {
      log.warn({ err: error, type: worker.type }, "A job could not be described");
      return {};
    }
  }

  async function insert<Params>(tx: Tx, worker: Worker<Params>, job: NewJob<Params>, charge: Payment): Promise<JobRow> {
    const id = newId("job");
    const last = await tx.selectFrom("jobs").select("number").orderBy("number", "desc").limit(1).executeTakeFirst();
    const row = await tx
      .insertInto("jobs")
      .values({
        ...charge,
        id,
        number: (last?.number ?? 0) + 1,
        type: worker.type,
        project_id: job.project_id,
        status: "pending",
        params: toJson<unknown>(job.params),
        fingerprint: job.fingerprint ?? id,
        properties: toJson(await describe(worker, tx, job.params)),
        sealed: Number(job.sealed ?? false),
        can_pause: Number(worker.canPause),
        concurrency: job.concurrency,
        slices: queue.shared ? Math.ceil(job.concurrency / CALLS_PER_SLICE) : 1,
        attempt: 1,
        only_errors: 0,
        total: job.total,
        success: 0,
        error: 0,
        started_by: charge.payer,
        conversation_id: charge.payer_conversation_id,
        created_at: clock.now(),
        version: 1,
      })
      .returningAll()
      .executeTakeFirstOrThrow();
    const untouched = { job_id: id, epoch: 0, held: 0, finished_attempt: 0, faults: 0, success: 0 };
    const slices = sliceIds(row).map((sliceId, number) => ({ ...untouched, id: sliceId, number }));
    await tx.insertInto("job_slices").values(slices).execute();
    await transitions.dispatch(tx, row);
    return row;
  }

  async function reopen(tx: Tx, job: JobRow, caller: Caller, budget: Budget | undefined, changes: Partial<JobRow>) {
    const charge = await chargeTo(tx, caller, budget);
    // A ceiling that a person set on their own job holds until they set another.
    if (!budget && charge.payer === "person" && job.payer === "person") charge.grant_id = job.grant_id;
    const worker = workerOf(job.type);
    await worker.admit?.(tx, worker.params.parse(fromJson(job.params)), caller, charge.grant_id);
    return transitions.reopen(tx, job, { ...charge, ...changes });
  }

  return {
    /** Jobs that start together share their budget. */
    async start<Params>(tx: Tx, worker: Worker<Params>, jobs: NewJob<Params>[], caller: Caller, budget?: Budget) {
      const charge = await chargeTo(tx, caller, budget);
      const rows: JobRow[] = [];
      for (const job of jobs) {
        await worker.admit?.(tx, job.params, caller, charge.grant_id);
        rows.push(await insert(tx, worker, job, charge));
      }
      return rows;
    },

    /**
     * Carries on a person's unfinished job of the same fingerprint on the new terms, even in a process that has
     * recovered nothing. Returns nothing if there is no such job.
     */
    async carryOn(tx: Tx, terms: Terms, caller: Caller) {
      if (caller.payer.needsGrant) throw forbidden("Leave out `resume`, and use resume_job to go on with a job.");
      const found = await tx
        .selectFrom("jobs")
        .select("id")
        .where("status", "in", UNFINISHED_STATUSES)
        .where("fingerprint", "=", terms.fingerprint)
        .where("payer", "=", "person")
        .orderBy("number", "desc")
        .executeTakeFirst();
      const job = found && (await lockJob(tx, found.id));
      if (!job || hasEnded(job.status)) return undefined;
      const { grant_id } = await chargeTo(tx, caller, terms.budget);
      const concurrency = Math.max(terms.concurrency, job.slices);
      if (isActive(job.status) && !job.only_errors && grant_id === job.grant_id && concurrency === job.concurrency) {
        await transitions.dispatch(tx, job);
        return job;
      }
      return reopen(tx, await updateJob(tx, job.id, { grant_id }), caller, undefined, { concurrency, only_errors: 0 });
    },

    pause: async (tx: Tx, id: string, by: Actor["kind"]): Promise<JobRow> =>
      transitions.halt(tx, await lockFor(tx, id, "pause"), {
        status: "paused",
        reason: "user",
        message: `Paused by ${by === "person" ? "the user" : "an agent"}. Resume it to go on.`,
      }),

    resume: async (tx: Tx, id: string, caller: Caller, budget?: Budget): Promise<JobRow> => {
      const job = await lockFor(tx, id, "resume");
      return reopen(tx, job, caller, budget, job.status === "failed" ? { only_errors: 0 } : {});
    },

    retryErrors: async (tx: Tx, id: string, caller: Caller, budget?: Budget): Promise<JobRow> =>
      reopen(tx, await lockFor(tx, id, "retry"), caller, budget, { only_errors: 1 }),

    cancel: async (tx: Tx, id: string): Promise<JobRow> =>
      transitions.halt(tx, await lockFor(tx, id, "cancel"), { status: "cancelled" }),

    async delete(tx: Tx, id: string): Promise<void> {
      const job = await lockFor(tx, id, "delete");
      if (job.status === "paused") await transitions.halt(tx, job, { status: "cancelled" });
      for (const holder of sliceIds(job)) await models.spending.takeOver(tx, holder);
      await tx.deleteFrom("jobs").where("id", "=", id).execute();
      afterCommit(tx, () => bus.publish(jobNews, { type: "deleted", id }));
    },
  };
}
