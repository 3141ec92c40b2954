import { chunksOf } from "../core/chunks.ts";
import type { CaseResult, Executor } from "../evals/executor/executor.ts";
import type { ExternalStep, Target } from "../evals/executor/steps.ts";
import type { Report, Slice } from "../jobs/index.ts";
import type { Tx } from "../storage/store.ts";
import type { OptimisationParams } from "./params.ts";
import { type Progress, updateRecord } from "./record.ts";
import type { Runnable, SearchCase, Subject } from "./subjects/subject.ts";

export type Result = CaseResult<SearchCase>;

interface Work extends Runnable {
  cases: AsyncIterable<SearchCase[]>;
  counted: Subject["counted"];
  /** Takes a batch of results. It returns the report and any write that commit with them. */
  onResults(results: Result[]): Report & { write?(tx: Tx): Promise<void> };
}

export type Runner = (work: Work) => Promise<void>;

/** Has the executor work through cases, counting the calls in `progress`. Throws if the job stops before all are done. */
export function createRunner(executor: Executor, slice: Slice, params: OptimisationParams, progress: Progress): Runner {
  const generations = { first: params.fresh ? params.generation : 0, last: params.generation };

  /** A call that is cut short by a pause is made again later, and is counted then. */
  async function count<Answer>(call: Promise<Answer>): Promise<Answer> {
    const stage = progress.stage === "search" ? "search" : "test";
    try {
      const answer = await call;
      progress.calls[stage]++;
      return answer;
    } catch (error) {
      if (!slice.stopping.aborted) progress.calls[stage]++;
      throw error;
    }
  }

  const counting = <Value, Step extends ExternalStep<Value>>(step: Step & ExternalStep<Value>): Step => ({
    ...step,
    run: (context) =>
      step.run({
        ...context,
        callModel: (...request) => count(context.callModel(...request)),
        call: (...request) => count(context.call(...request)),
      }),
  });

  const countingTarget = (target: Target): Target => ({
    ...target,
    plan: (item) => target.plan(item).then((step) => (step.type === "external" ? counting(step) : step)),
  });

  function withCounts({ target, judges, counted }: Work): Runnable {
    if (counted === "target") {
      // A pairwise judge runs the baseline too.
      const withBaselines = judges.map((judge) => ({
        ...judge,
        baseline: judge.baseline && countingTarget(judge.baseline),
      }));
      return { target: countingTarget(target), judges: withBaselines };
    }
    return {
      target,
      judges: judges.map((judge) => ({
        ...judge,
        plan(subject) {
          const step = judge.plan(subject);
          return step.type === "external" ? counting(step) : step;
        },
      })),
    };
  }

  return async (work) => {
    await executor.evaluate({ ...withCounts(work), cases: work.cases, generations }, slice, (results, storeSteps) => {
      const { write, ...report } = work.onResults(results);
      return slice.commit(report, async (tx) => {
        await storeSteps(tx);
        await write?.(tx);
        await updateRecord(tx, slice.jobId, progress);
      });
    });
    slice.stopping.throwIfAborted();
  };
}

/** Notes the cached results of a search under its task, so that they are erased with it. */
export async function noteCached(tx: Tx, task_id: string, results: Result[]): Promise<void> {
  const rows = results.flatMap(({ output, verdicts }) => [
    ...(output?.row ? [{ task_id, cache_table: "outputs" as const, key: output.row.key }] : []),
    ...verdicts.flatMap(({ row }) => (row ? { task_id, cache_table: "scores" as const, key: row.key } : [])),
  ]);
  for (const chunk of chunksOf(rows)) {
    await tx
      .insertInto("search_results")
      .values(chunk)
      .onConflict((on) => on.doNothing())
      .execute();
  }
}
