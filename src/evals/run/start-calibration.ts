import { invalid } from "../../core/errors.ts";
import { type Estimate, quoteOf } from "../../core/evals/estimate.ts";
import type { Eval, EvalConfig } from "../../core/evals/evals.ts";
import { formatList, plural } from "../../core/format.ts";
import type { Job } from "../../core/jobs/job.ts";
import type { Proposal } from "../../core/schemas.ts";
import type { Caller } from "../../operations/caller.ts";
import { seesTest, visibleSplits } from "../../operations/seal.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { Executor } from "../executor/executor.ts";
import type { Judge } from "../executor/steps.ts";
import { prepareJudges } from "../judges/index.ts";
import { coveredOutputs } from "../ratings/covered.ts";
import type { Services } from "../services.ts";
import { createCalibrationWorker, estimateCalibration } from "./calibration-job.ts";
import type { CalibrationRequest } from "./requests.ts";

/** Checks, prices and starts calibration jobs, one for each judge. */
export function createCalibrationStarter(services: Services, executor: Executor) {
  const { models, jobs, workspace, catalog } = services;
  const worker = createCalibrationWorker(services, executor);
  jobs.register(worker);

  /** Why the judge can score none of the rated outputs that the caller may read; null if it can score one. */
  async function problemOf(db: Db, judges: Judge[], evaluation: Eval, caller: Caller): Promise<string | null> {
    let first: string | null = null;
    for await (const page of coveredOutputs(services, db, evaluation, { splits: visibleSplits(caller) })) {
      for (const { item } of page) {
        const problems = judges.map((judge) => judge.problemWith(item));
        if (problems.includes(null)) return null;
        first ??= problems[0] ?? null;
      }
    }
    return first;
  }

  async function check(db: Db, { eval_id, eval_config_ids }: CalibrationRequest, caller: Caller) {
    const evaluation = await catalog.getEval(db, eval_id);
    const task = await workspace.tasks.get(db, evaluation.task_id);
    const wanted = eval_config_ids
      ? await Promise.all([...new Set(eval_config_ids)].map((id) => catalog.getEvalConfig(db, id)))
      : (await catalog.listEvalConfigs(db, eval_id)).filter(({ judge }) => judge.type !== "imported");
    if (wanted.length === 0)
      throw invalid(`The eval "${evaluation.name}" has no judge that can run. Create one first.`);
    const judges: EvalConfig[] = [];
    let refusal: string | undefined;
    for (const judge of wanted) {
      if (judge.eval_id !== eval_id) {
        throw invalid(`The judge "${judge.name}" is not part of the eval "${evaluation.name}". Check the ids.`);
      }
      const problem = await problemOf(
        db,
        await prepareJudges(services, judge.judge, evaluation.scores, { only: "single" }),
        evaluation,
        caller,
      );
      if (problem === null) judges.push(judge);
      else
        refusal ??= `The judge "${judge.name}" can score none of the rated outputs. The first one's problem: ${problem}`;
    }
    if (refusal && (eval_config_ids || judges.length === 0)) throw invalid(refusal);
    const splits = visibleSplits(caller);
    let total = 0;
    for await (const page of coveredOutputs(services, db, evaluation, { splits })) total += page.length;
    if (total === 0)
      throw invalid(
        `No output of "${task.name}" has a rating for the eval "${evaluation.name}". A person has to rate some first.`,
      );
    return { task, judges, total, params: judges.map(({ id }) => ({ eval_id, eval_config_id: id, splits })) };
  }

  return {
    estimate: async (db: Db, request: CalibrationRequest, caller: Caller): Promise<Estimate> =>
      estimateCalibration(services, db, (await check(db, request, caller)).params),

    async propose(db: Db, request: CalibrationRequest, caller: Caller): Promise<Proposal> {
      const { judges, total, params } = await check(db, request, caller);
      const names = formatList(judges.map(({ name }) => `"${name}"`));
      return {
        summary: `Have ${names} score ${plural(total, "rated output")}, to measure agreement with the ratings.`,
        spend: quoteOf(await estimateCalibration(services, db, params), request.budget),
      };
    },

    /** Checks a request, and returns the write that starts its jobs. */
    async prepareStart(db: Db, request: CalibrationRequest, caller: Caller): Promise<(tx: Tx) => Promise<Job[]>> {
      const { task, total, params } = await check(db, request, caller);
      const concurrency = request.concurrency ?? (await models.settings()).job_concurrency;
      const shared = { project_id: task.project_id, total, concurrency, sealed: seesTest(caller) };
      const newJobs = params.map((ofJudge) => ({ ...shared, params: ofJudge }));
      return (tx) => jobs.start(tx, worker, newJobs, caller, { budget: request.budget });
    },
  };
}
