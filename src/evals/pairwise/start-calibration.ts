import { invalid } from "../../core/errors.ts";
import { quoteOf } from "../../core/evals/estimate.ts";
import { formatList, plural } from "../../core/format.ts";
import { pairwiseIn } from "../../core/judges/index.ts";
import type { Caller } from "../../operations/caller.ts";
import { seesTest, visibleSplits } from "../../operations/seal.ts";
import type { Db } from "../../storage/store.ts";
import { estimate } from "../executor/estimate.ts";
import type { Executor } from "../executor/executor.ts";
import { scoreNamed } from "../results/view.ts";
import { countCases } from "../run/evaluate-slice.ts";
import type { CalibrationRequest } from "../run/requests.ts";
import type { createCalibrationStarter } from "../run/start-calibration.ts";
import type { Services } from "../services.ts";
import { createPreferenceWorker, preparePreferences } from "./calibration-job.ts";

type Starter = ReturnType<typeof createCalibrationStarter>;

/** A win rate is calibrated by people's preferences, and any other score by their ratings. */
export function withPreferences(byRatings: Starter, services: Services, executor: Executor): Starter {
  const byPreferences = createPreferenceStarter(services, executor);
  async function starterFor(db: Db, { eval_id, score }: CalibrationRequest): Promise<Starter> {
    return scoreNamed(await services.catalog.getEval(db, eval_id), score).format === "win_rate"
      ? byPreferences
      : byRatings;
  }
  return {
    estimate: async (db, request, caller) => (await starterFor(db, request)).estimate(db, request, caller),
    propose: async (db, request, caller) => (await starterFor(db, request)).propose(db, request, caller),
    prepareStart: async (db, request, caller) => (await starterFor(db, request)).prepareStart(db, request, caller),
  };
}

function createPreferenceStarter(services: Services, executor: Executor): Starter {
  const { models, jobs, workspace, catalog } = services;
  const worker = createPreferenceWorker(services, executor);
  jobs.register(worker);

  async function check(db: Db, { eval_id, eval_config_ids }: CalibrationRequest, caller: Caller) {
    const evaluation = await catalog.getEval(db, eval_id);
    const task = await workspace.tasks.get(db, evaluation.task_id);
    const named =
      eval_config_ids && Promise.all([...new Set(eval_config_ids)].map((id) => catalog.judgeOf(db, evaluation, id)));
    const judges = (await (named ?? catalog.listEvalConfigs(db, eval_id))).filter(({ judge }) => pairwiseIn(judge));
    const params = judges.map(({ id }) => ({ eval_id, eval_config_id: id, splits: visibleSplits(caller) }));
    const prepare = () => Promise.all(params.map((each) => preparePreferences(services, db, each)));
    const [first] = await prepare();
    if (!first) throw invalid(`The eval "${evaluation.name}" has no pairwise judge. Create one first.`);
    const { total } = await countCases(first.cases);
    if (total === 0) {
      throw invalid(
        `Nobody has chosen between two outputs of "${task.name}". A person has to import a file with two output columns and a winner column, or choose on the eval's Side by side tab.`,
      );
    }
    return { task, judges, total, params, estimate: async () => estimate(db, await prepare()) };
  }

  return {
    estimate: async (db, request, caller) => (await check(db, request, caller)).estimate(),

    async propose(db, request, caller) {
      const { judges, total, estimate } = await check(db, request, caller);
      const names = formatList(judges.map(({ name }) => `"${name}"`));
      return {
        summary: `Have ${names} judge ${plural(total, "pair")} of outputs in both orders, to measure agreement with people's preferences.`,
        spend: quoteOf(await estimate(), request.budget),
      };
    },

    async prepareStart(db, request, caller) {
      const { task, total, params } = await check(db, request, caller);
      const concurrency = request.concurrency ?? (await models.settings()).job_concurrency;
      const newJobs = params.map((each) => ({
        project_id: task.project_id,
        total,
        concurrency,
        sealed: seesTest(caller),
        params: each,
      }));
      return (tx) => jobs.start(tx, worker, newJobs, caller, { budget: request.budget });
    },
  };
}
