import { conflict } from "../core/errors.ts";
import { hasEnded, isActive } from "../core/jobs/job.ts";
import type { Budget } from "../core/schemas.ts";
import type { Models } from "../models/index.ts";
import type { Actor, Caller, Viewer } from "../operations/caller.ts";
import type { Platform } from "../platform/platform.ts";
import { fromJson, toJson } from "../storage/json.ts";
import { afterCommit, type Tx } from "../storage/store.ts";
import { jobNews } from "./news.ts";
import { isWithheld, type JobRow } from "./queries.ts";
import { lockJob, type Parts, sliceIds } from "./transitions.ts";

export type Payment = Pick<JobRow, "payer" | "payer_person" | "payer_conversation_id" | "grant_id">;

export type Action = "pause" | "resume" | "retry" | "cancel" | "delete";

/** Throws the 409 of an action that the job's state doesn't allow. */
export function checkAction(job: JobRow, action: Action, viewer?: Viewer): void {
  const refusal = refusalOf(job, action, viewer);
  if (refusal) throw conflict(refusal);
}

function refusalOf(job: JobRow, action: Action, viewer?: Viewer): string | false {
  const { status, can_pause, error } = job;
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
      // The refusal would tell an agent that no test item failed, and retrying nothing does no harm.
      if (viewer && isWithheld(job, viewer)) return false;
      return error === 0 && "This job has no errors to retry.";
    case "cancel":
      return hasEnded(status) && `${state}, so there is nothing to cancel.`;
    case "delete":
      return isActive(status) && `${state}. Cancel it before you delete it.`;
  }
}

/** Who pays from now on. An agent's budget is a grant inside its own, so it can only narrow it. */
export async function chargeTo(tx: Tx, models: Models, { payer }: Caller, budget?: Budget): Promise<Payment> {
  const { account, grantId, needsGrant } = payer;
  const maySpend = grantId !== null || !needsGrant;
  return {
    payer: account.kind,
    payer_person: account.person ? toJson(account.person) : null,
    payer_conversation_id: account.conversation_id,
    grant_id: budget && maySpend ? await models.grants.create(tx, budget, grantId) : grantId,
  };
}

/** Starts a locked job again, if its worker admits the caller. */
export async function reopenFor(
  tx: Tx,
  { transitions, workerOf }: Parts,
  job: JobRow,
  caller: Caller,
  changes: Payment & Partial<JobRow>,
): Promise<JobRow> {
  const worker = workerOf(job.type);
  await worker.admit?.(tx, worker.params.parse(fromJson(job.params)), caller, changes.grant_id);
  return transitions.reopen(tx, job, changes);
}

/** What people and agents do to a job that exists. */
export function createLifecycle({ bus }: Platform, parts: Parts) {
  const { models, transitions } = parts;

  async function lockFor(tx: Tx, id: string, action: Action, viewer?: Viewer): Promise<JobRow> {
    const job = await lockJob(tx, id);
    checkAction(job, action, viewer);
    return job;
  }

  async function reopen(tx: Tx, job: JobRow, caller: Caller, budget: Budget | undefined, changes: Partial<JobRow>) {
    const payment = await chargeTo(tx, models, caller, budget);
    // A ceiling that a person set on their own job holds until they set another.
    if (!budget && payment.payer === "person" && job.payer === "person") payment.grant_id = job.grant_id;
    return reopenFor(tx, parts, job, caller, { ...payment, ...changes });
  }

  return {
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
      reopen(tx, await lockFor(tx, id, "retry", caller), caller, budget, { only_errors: 1 }),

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
