import { invalid } from "../../core/errors.ts";
import type { PlannedLook } from "../../core/evals/coverage.ts";
import { quoteOf } from "../../core/evals/estimate.ts";
import type { Eval } from "../../core/evals/evals.ts";
import { describePart } from "../../core/evals/figures.ts";
import { plural } from "../../core/format.ts";
import type { Job } from "../../core/jobs/job.ts";
import { pairwiseIn } from "../../core/judges/index.ts";
import type { Proposal } from "../../core/schemas.ts";
import { variablesIn, WHOLE_INPUT } from "../../core/workspace/template.ts";
import type { StartOptions } from "../../jobs/index.ts";
import type { DescribeOptions } from "../../models/index.ts";
import { type Caller, SYSTEM } from "../../operations/caller.ts";
import { defaultSplit, includesTest, isSealed } from "../../operations/seal.ts";
import type { Db, Tx } from "../../storage/store.ts";
import { fingerprintOf } from "../../workspace/hash.ts";
import type { StoredItem, StoredRunConfig } from "../../workspace/index.ts";
import type { Executor } from "../executor/executor.ts";
import { planCases } from "../executor/plan.ts";
import { previewLook } from "../honesty/ledger.ts";
import type { Evals } from "../index.ts";
import { requireUsableScorers } from "../judges/scorer-access.ts";
import { baselineOf } from "../pairwise/baseline.ts";
import { loadRenderer } from "../targets/index.ts";
import { createEvalWorker } from "./eval-job.ts";
import { findFailures } from "./failures.ts";
import { estimateRun, estimateSealedRun, type PreparedRun, prepareRun } from "./prepare-run.ts";
import type { ComparisonRequest, RunRequest } from "./requests.ts";
import { currentGeneration, nextGeneration } from "./runs.ts";

/** Stands for a fresh run's generation until its job is made. Nothing is stored under it. */
const PENDING_GENERATION = 2 ** 31 - 1;
/** Progress is kept in 32-bit columns. */
const MOST_OUTPUTS = 1_000_000_000;

/** A request that can run. */
interface CheckedRun {
  run: PreparedRun;
  project_id: string;
  items: number;
  /** Unset for an agent on test, who gets `look` instead. */
  firstItem?: StoredItem;
  look?: PlannedLook;
}

/** Checks, prices and starts eval jobs. Whatever would make a job fail at once is refused here instead. */
export function createEvalStarter(evals: Evals, executor: Executor) {
  const { services } = evals;
  const { models, jobs, workspace } = services;
  const worker = createEvalWorker(evals, executor);
  jobs.register(worker);

  /** Refuses ids that don't belong together, and returns the project and the judge that they name. */
  async function resolveIds(db: Db, request: RunRequest) {
    const evaluation = await evals.getEval(db, request.eval_id);
    const task = await workspace.tasks.get(db, request.task_id ?? evaluation.task_id);
    const project = await workspace.projects.get(db, request.project_id ?? task.project_id);
    const config = await workspace.runConfigs.get(db, request.run_config_id);
    const judgeId = request.eval_config_id ?? evaluation.default_eval_config_id;
    if (judgeId === null) throw invalid(`The eval "${evaluation.name}" has no judge yet. Create one first.`);
    const judge = await evals.getEvalConfig(db, judgeId);
    const mismatch = (part: string, whole: string) =>
      invalid(`The ${part} is not part of the ${whole}. Check the ids.`);
    if (task.project_id !== project.id) throw mismatch(`task "${task.name}"`, `project "${project.name}"`);
    if (evaluation.task_id !== task.id) throw mismatch(`eval "${evaluation.name}"`, `task "${task.name}"`);
    if (config.task_id !== task.id) throw mismatch(`run config "${config.name}"`, `task "${task.name}"`);
    if (judge.eval_id !== evaluation.id) throw mismatch(`judge "${judge.name}"`, `eval "${evaluation.name}"`);
    return { project_id: project.id, eval_config_id: judge.id };
  }

  async function requireInputSent(db: Db, { name, prompt_id }: StoredRunConfig): Promise<void> {
    const prompt = prompt_id === null ? null : await workspace.prompts.get(db, prompt_id);
    if (!prompt || prompt.template === null || variablesIn(`${prompt.system ?? ""}\n${prompt.template}`).length > 0)
      return;
    throw invalid(
      `The template of "${name}" has no {{column}}, so no item's input would reach the model. Add {{${WHOLE_INPUT}}}, or give the text as the system text.`,
    );
  }

  async function check(db: Db, request: RunRequest, caller: Caller, options?: DescribeOptions): Promise<CheckedRun> {
    const { eval_id, run_config_id, repeats, fresh, baseline_id, sample = null } = request;
    const { project_id, eval_config_id } = await resolveIds(db, request);
    const split = request.split ?? (request.failures_of ? "train" : defaultSplit(caller));
    const failures = await findFailures(services, db, request, { eval_id, eval_config_id, split });
    const baseline = await baselineOf(services, db, (await evals.getEvalConfig(db, eval_config_id)).judge);
    const called = [await workspace.runConfigs.get(db, run_config_id), ...(baseline ? [baseline] : [])];
    for (const { app_id } of caller.actor.kind === "agent" ? called : []) {
      if (app_id !== undefined) await workspace.apps.requireUsable(db, app_id, caller);
    }
    const unversioned = called.some(({ app_version }) => app_version === null) || undefined;
    // New outputs of a pairwise judge's baseline change the result as much as new ones of its own, and make it a new look.
    const generations = await Promise.all(called.map(({ id }) => currentGeneration(db, id)));
    const generation = fresh || unversioned ? PENDING_GENERATION : Math.max(...generations);
    const seed = sample === null ? 0 : request.seed;
    const params = {
      eval_id,
      eval_config_id,
      run_config_id,
      split,
      sample,
      seed,
      ...(failures && { failures }),
      repeats,
      generation,
      fresh,
      unversioned,
      baseline_id,
    };
    await evals.checkRun(db, caller, params);
    const run = await prepareRun(services, db, params, caller, options);
    await requireUsableScorers(db, run.judgeConfig.judge, caller);
    await requireInputSent(db, run.runConfig);
    const items = await run.selection.count();
    if (items * repeats > MOST_OUTPUTS)
      throw invalid("That is over a billion outputs. Lower `repeats`, or take a sample.");
    if (items === 0) throw invalid(noItems(run.evalDefinition, split));
    if (!isSealed(caller, params)) return { run, project_id, items, firstItem: await firstRunnableItem(db, run) };
    return { run, project_id, items, look: await previewLook(services, db, run.evalDefinition.task_id, params) };
  }

  return {
    async estimate(db: Db, request: RunRequest, caller: Caller, options?: DescribeOptions) {
      const { run, firstItem, look = null } = await check(db, request, caller, options);
      if (!firstItem) return { ...(await estimateSealedRun(services, db, run)), first_request: null, look };
      const render = await loadRenderer(services, db, run.runConfig);
      return { ...(await estimateRun(db, run, caller)), first_request: render?.(firstItem.input) ?? null, look };
    },

    /** Only a person sees a proposal, so its estimate is of the very items. */
    async propose(db: Db, request: RunRequest, caller: Caller): Promise<Proposal> {
      const { run, items, look } = await check(db, request, caller);
      const estimate = await estimateRun(db, run, SYSTEM);
      const cached =
        estimate.budget && estimate.calls === 0 ? " All of it is stored already, so it costs nothing." : "";
      return { summary: describeRun(run, items, look) + cached, spend: quoteOf(estimate, request.budget) };
    },

    /** Checks a request, and returns the write that starts a job for each run config, under one budget. */
    async prepareStart(
      db: Db,
      request: ComparisonRequest & StartOptions,
      caller: Caller,
    ): Promise<(tx: Tx) => Promise<Job[]>> {
      const { budget, resume, sequential } = request;
      const checked: CheckedRun[] = [];
      for (const run_config_id of new Set(request.run_config_ids)) {
        checked.push(await check(db, { ...request, run_config_id }, caller));
      }
      const concurrency = request.concurrency ?? (await models.settings()).job_concurrency;
      return async (tx) => {
        const newJobs = [];
        let shared: number | undefined;
        for (const { run, project_id, items } of checked) {
          const params = { ...run.params };
          if (params.fresh || params.unversioned) params.generation = shared ?? (await nextGeneration(tx));
          // Under a pairwise judge the jobs share their new generation, so that all meet the same outputs of the baseline.
          if (params.generation !== run.params.generation && pairwiseIn(run.judgeConfig.judge))
            shared = params.generation;
          const sealed = includesTest(params.split);
          const fingerprint = fingerprintOf(run.params);
          newJobs.push({ project_id, params, total: items * params.repeats, concurrency, sealed, fingerprint });
        }
        return jobs.start(tx, worker, newJobs, caller, { budget, resume, sequential });
      };
    },
  };
}

/** Refuses a run in which no item can be run, such as one whose judge needs expected outputs that the task lacks. */
async function firstRunnableItem(db: Db, run: PreparedRun): Promise<StoredItem> {
  const evaluation = run.evaluation();
  let idle = evaluation.judges;
  let first: StoredItem | undefined;
  let problem: string | undefined;
  for await (const plans of planCases(db, evaluation)) {
    for (const { testCase, output } of plans) {
      if (output.type === "impossible") problem ??= output.error.message;
      else {
        first ??= testCase.item;
        idle = idle.filter((judge) => judge.problemWith(testCase.item) !== null);
        if (idle.length === 0) return first;
      }
    }
  }
  const [judge] = idle;
  if (!first || !judge) throw invalid(`None of these items can be evaluated. The first one's problem: ${problem}`);
  throw invalid(
    `The judge "${judge.name}" can score none of these items. The first one's problem: ${judge.problemWith(first)}`,
  );
}

function noItems({ name, filter }: Eval, split: string | null): string {
  const tagged = filter.tags.length > 0 ? ` tagged ${filter.tags.join(" and ")}` : "";
  return `The eval "${name}" has nothing to run: its task has no ${split ? `${split} ` : ""}items${tagged}. Add some first.`;
}

function describeRun(
  { evalDefinition, judgeConfig, runConfig, params }: PreparedRun,
  items: number,
  look?: PlannedLook,
): string {
  const { split, sample, failures, repeats, fresh } = params;
  const { name, model } = runConfig;
  const counted = plural(items, split ? `${split} item` : "item");
  const scope = failures
    ? `${counted} (${describePart({ sample, failures_of: failures.of })})`
    : `${sample === null ? "" : "a sample of "}${counted}`;
  return [
    `Run the eval "${evalDefinition.name}" on ${scope}${repeats > 1 ? `, ${repeats} times each,` : ""}`,
    ` with "${name}"${model && !name.includes(model) ? ` (${model})` : ""}, judged by "${judgeConfig.name}".`,
    runConfig.app_name ? ` It calls your app "${runConfig.app_name}".` : "",
    fresh ? " Stored outputs will not be reused." : "",
    look ? ` ${look.note}` : "",
  ].join("");
}
