import { forbidden } from "../core/errors.ts";
import { newId } from "../core/ids.ts";
import { hasEnded, isActive, JobProperties, UNFINISHED_STATUSES } from "../core/jobs/job.ts";
import type { Budget } from "../core/schemas.ts";
import type { Caller } from "../operations/caller.ts";
import type { Platform } from "../platform/platform.ts";
import { CALLS_PER_SLICE } from "../queue/queue.ts";
import { toJson } from "../storage/json.ts";
import type { Tx } from "../storage/store.ts";
import { chargeTo, type Payment, reopenFor } from "./lifecycle.ts";
import type { JobRow } from "./queries.ts";
import { NO_SEQUENCE, type Position } from "./sequence.ts";
import { lockJob, type Parts, sliceIds, updateJob } from "./transitions.ts";
import type { Worker } from "./worker.ts";

export interface NewJob<Params> {
  project_id: string;
  params: Params;
  total: number;
  concurrency: number;
  /** Set if what goes wrong in it may quote something that agents must not see. */
  sealed?: boolean;
  /** Equal for jobs that do the same work, for `resume`. */
  fingerprint?: string;
}

export interface StartOptions {
  /** One ceiling for all of the jobs together, counted from now. A resumed job loses the ceiling that it had. */
  budget?: Budget;
  /**
   * Where a person has an unfinished job with the same fingerprint, carry it on with the new budget and concurrency
   * instead of making another. This works in a process that has recovered nothing. Agents are refused.
   */
  resume?: boolean;
  /**
   * Run the jobs in the order given: each stays `pending`, with a `waiting` that says so, until all before it have
   * ended or paused. The order is stored, so it holds after a crash. To pause them all, start with the last, or else
   * each pause starts the next job.
   */
  sequential?: boolean;
}

/** Starts jobs of one type, and returns them in the order given. */
export function createStarter({ clock, log, queue }: Platform, parts: Parts) {
  const { models, transitions } = parts;

  async function describe<Params>(worker: Worker<Params>, db: Tx, params: Params): Promise<JobProperties> {
    try {
      return JobProperties.parse(await worker.describe(db, params));
    } catch (error) {
      log.warn({ err: error, type: worker.type }, "A job could not be described");
      return {};
    }
  }

  async function insert<Params>(tx: Tx, worker: Worker<Params>, job: NewJob<Params>, terms: Payment & Position) {
    const id = newId("job");
    const last = await tx.selectFrom("jobs").select("number").orderBy("number", "desc").limit(1).executeTakeFirst();
    const row = await tx
      .insertInto("jobs")
      .values({
        ...terms,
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
        slices: worker.canSlice && queue.shared ? Math.ceil(job.concurrency / CALLS_PER_SLICE) : 1,
        attempt: 1,
        only_errors: 0,
        total: job.total,
        success: 0,
        error: 0,
        started_by: terms.payer,
        started_by_person: terms.payer_person,
        conversation_id: terms.payer_conversation_id,
        created_at: clock.now(),
        version: 1,
      })
      .returningAll()
      .executeTakeFirstOrThrow();
    const untouched = { job_id: id, epoch: 0, held: 0, finished_attempt: 0, faults: 0, crashes: 0, success: 0 };
    const slices = sliceIds(row).map((sliceId, number) => ({ ...untouched, id: sliceId, number }));
    await tx.insertInto("job_slices").values(slices).execute();
    await transitions.dispatch(tx, row);
    return row;
  }

  async function carryOn(tx: Tx, job: JobRow, wanted: number, terms: Payment & Position, caller: Caller) {
    const concurrency = Math.max(wanted, job.slices);
    const samePayer = terms.grant_id === job.grant_id && terms.payer_person === job.payer_person;
    const sameTerms = !job.only_errors && samePayer && concurrency === job.concurrency;
    const mustWait = job.status === "running" && terms.sequence_index > 0;
    let row: JobRow;
    if (isActive(job.status) && sameTerms && !mustWait) {
      row = await updateJob(tx, job.id, terms);
      await transitions.dispatch(tx, row);
    } else {
      row = await reopenFor(tx, parts, job, caller, { ...terms, concurrency, only_errors: 0 });
    }
    // A command that opened the data folder for its own jobs must not start those that an earlier one left.
    if (queue.hasRecovered()) await transitions.startNextInSequence(tx, job);
    return row;
  }

  return async <Params>(
    tx: Tx,
    worker: Worker<Params>,
    jobs: NewJob<Params>[],
    caller: Caller,
    { budget, resume = false, sequential = false }: StartOptions,
  ): Promise<JobRow[]> => {
    if (resume && caller.payer.needsGrant)
      throw forbidden("Leave out `resume`, and use resume_job to go on with a job.");
    const payment = await chargeTo(tx, models, caller, budget);
    const sequence_id = sequential && jobs.length > 1 ? newId("seq") : null;
    const rows: JobRow[] = [];
    for (const [sequence_index, job] of jobs.entries()) {
      const terms = { ...payment, ...(sequence_id ? { sequence_id, sequence_index } : NO_SEQUENCE) };
      const unfinished = resume && job.fingerprint && (await lockUnfinished(tx, job.fingerprint, rows));
      if (unfinished) {
        rows.push(await carryOn(tx, unfinished, job.concurrency, terms, caller));
      } else {
        await worker.admit?.(tx, job.params, caller, payment.grant_id);
        rows.push(await insert(tx, worker, job, terms));
      }
    }
    return rows;
  };
}

/** The newest unfinished job with this fingerprint that a person pays for, other than those in `taken`. */
async function lockUnfinished(tx: Tx, fingerprint: string, taken: JobRow[]): Promise<JobRow | undefined> {
  const candidates = await tx
    .selectFrom("jobs")
    .select("id")
    .where("status", "in", UNFINISHED_STATUSES)
    .where("fingerprint", "=", fingerprint)
    .where("payer", "=", "person")
    .orderBy("number", "desc")
    .execute();
  const found = candidates.find(({ id }) => !taken.some((row) => row.id === id));
  const job = found && (await lockJob(tx, found.id));
  return job && !hasEnded(job.status) ? job : undefined;
}
