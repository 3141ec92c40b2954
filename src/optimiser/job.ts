import { GOAL_LABELS } from "../core/optimiser/request.ts";
import type { Executor } from "../evals/executor/executor.ts";
import { checkSpending, isOutsideTest, judgeProperties } from "../evals/run/access.ts";
import type { Services } from "../evals/services.ts";
import type { Slice, Worker } from "../jobs/index.ts";
import { affordable } from "./budget.ts";
import { createEnvironment, settingsOf } from "./environment.ts";
import { estimateWork } from "./estimate.ts";
import { OptimisationParams } from "./params.ts";
import { type OptimisationRecord, readCandidates, readRecord, storeCandidates, updateRecord } from "./record.ts";
import { createRunner, type Runner } from "./runner.ts";
import { BASELINE, type Candidate, type Search } from "./search/search.ts";
import { step } from "./search/step.ts";
import { closeRunnable, loadSubject } from "./subjects/index.ts";
import type { Subject } from "./subjects/subject.ts";

/** A budget that leaves the search fewer calls than this is better raised than spent. */
const FEWEST_AFFORDABLE_CALLS = 60;

/** It brings in the distributions, which a server should not wait for at its start. */
const loadLook = () => import("./look.ts");

interface Run {
  params: OptimisationParams;
  record: OptimisationRecord;
  subject: Subject;
  slice: Slice;
  runner: Runner;
}

/** Searches on train and val, and then takes one look at test with the winner. */
export function createOptimiseWorker(services: Services, executor: Executor): Worker<OptimisationParams> {
  const { platform, models, jobs, catalog } = services;
  const { db } = platform.store;

  async function searchToEnd(run: Run, candidates: Candidate[]): Promise<void> {
    const { params, record, subject, slice } = run;
    const { state, progress } = record;
    let ceiling = Number.POSITIVE_INFINITY;
    const environment = await createEnvironment(services, { ...run, affordableCalls: () => ceiling });
    const search: Search = { settings: settingsOf(params, subject), environment, state, candidates };
    try {
      while (progress.stage === "search") {
        slice.stopping.throwIfAborted();
        const room = await affordable(services, slice, params, progress);
        ceiling = state.calls + room.calls;
        if (candidates.length === 1 && ceiling < Math.min(params.max_calls, FEWEST_AFFORDABLE_CALLS)) {
          const message = "The budget can't cover both a search and the look at test. Resume with a higher one.";
          slice.pause({ reason: "budget", message, shortGrantId: room.grantId });
          slice.stopping.throwIfAborted();
        }
        const before = [...candidates];
        const goesOn = await step(search);
        // A failed call is not stored, so a step that was taken twice may have made more calls than it counted.
        state.calls = Math.max(state.calls, progress.calls.search);
        const changed = candidates.filter((candidate, number) => candidate !== before[number]);
        await (goesOn ? commitStep(run, changed) : endSearch(run, changed, candidates[state.leader]));
      }
    } finally {
      await environment.close();
    }
  }

  function commitStep({ record: { state, progress }, slice }: Run, changed: Candidate[]): Promise<void> {
    return slice.commit({ success: state.calls }, async (tx) => {
      await storeCandidates(tx, slice.jobId, changed);
      await updateRecord(tx, slice.jobId, progress, state);
    });
  }

  /** The winner, its entry in the ledger and the seal on the job commit with the search's last step. */
  async function endSearch({ params, record, subject, slice }: Run, changed: Candidate[], leader?: Candidate) {
    const { state, progress, cases } = record;
    const winner = leader?.number === BASELINE ? undefined : leader;
    const looks = winner !== undefined && !(await (await loadLook()).hasLeaked(db, subject, cases));
    const total = state.calls + (looks ? 2 * params.test_size : 0);
    await slice.commit({ success: state.calls, total }, async (tx) => {
      progress.stage = looks ? "test" : "done";
      progress.winner = winner ? await subject.store(tx, winner) : null;
      if (looks && progress.winner) {
        progress.look = await subject.enterLook(tx, progress.winner);
        await jobs.seal(tx, slice.jobId);
      }
      await storeCandidates(tx, slice.jobId, changed);
      await updateRecord(tx, slice.jobId, progress, state);
    });
  }

  return {
    type: "optimise",
    params: OptimisationParams,
    canPause: true,
    openToAgents: isOutsideTest,

    async describe(db, params) {
      const { id, name, task_id } = await catalog.getEval(db, params.eval_id);
      const subject = await loadSubject(services, db, params);
      return {
        title: `${GOAL_LABELS[params.goal]}: ${subject.name}`,
        task_id,
        eval: { id, name },
        judge: judgeProperties(await catalog.getEvalConfig(db, params.eval_config_id)),
        reflection_model: params.reflection?.model,
        max_calls: params.max_calls,
      };
    },

    async admit(tx, params, caller, grantId) {
      const subject = await loadSubject(services, tx, params);
      await subject.admit(tx, caller, grantId);
      await checkSpending(
        models,
        tx,
        [...subject.models, ...(params.reflection ? [params.reflection] : [])],
        caller,
        grantId,
      );
    },

    async estimate(db, params, _caller, jobId) {
      const { state, progress } = await readRecord(db, jobId);
      const calls = progress.stage === "search" ? params.max_calls - state.calls : 0;
      return estimateWork(services, db, params, await loadSubject(services, db, params), calls);
    },

    async run(params, slice) {
      const record = await readRecord(db, slice.jobId);
      const { progress, state } = record;
      const subject = await loadSubject(services, db, params);
      const run = { params, record, subject, slice, runner: createRunner(executor, slice, params, progress) };
      const candidates = await readCandidates(db, slice.jobId);
      // Held throughout, so that an app's process stays up from one candidate to the next.
      const baseline = await subject.prepare(db, subject.baseline);
      try {
        await searchToEnd(run, candidates);
        const [{ winner: stored, look }, variant] = [progress, candidates[state.leader]];
        const isDue = progress.stage === "test" || slice.onlyErrors;
        if (!isDue || !stored || !variant || look === null) return;
        await (await loadLook()).takeLook(services, run, { variant, stored, look });
      } finally {
        await closeRunnable(baseline);
      }
    },
  };
}
