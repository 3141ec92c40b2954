import { invalid } from "../../core/errors.ts";
import type { Eval } from "../../core/evals/evals.ts";
import { plural } from "../../core/format.ts";
import type { Job } from "../../core/jobs/job.ts";
import type { Budget, Proposal } from "../../core/schemas.ts";
import type { DescribeOptions } from "../../models/index.ts";
import { type Caller, seesTest } from "../../operations/caller.ts";
import type { Db, Tx } from "../../storage/store.ts";
import { fingerprintOf } from "../../workspace/hash.ts";
import { isSealed } from "../honesty/seal.ts";
import { estimateRun, quoteOf } from "./estimate.ts";
import { createEvalWorker } from "./eval-worker.ts";
import type { ComparisonRequest, RunRequest, StartRequest } from "./requests.ts";
import { currentGeneration, nextGeneration } from "./runs.ts";
import type { Services } from "./services.ts";
import { type PreparedRun, prepareRun, survey, type Unit } from "./survey.ts";

/** Stands for a fresh run's generation until its job is made. Nothing is stored under it. */
const UNBORN_GENERATION = 2 ** 31 - 1;
/** Progress is kept in 32-bit columns. */
const MOST_UNITS = 1_000_000_000;

/** A request that has been found sound. */
interface Checked {
  run: PreparedRun;
  project_id: string;
  items: number;
  /** The first unit that can be run. */
  first: Unit;
}

interface Terms {
  concurrency: number;
  budget: Budget | undefined;
}

/** Checks, prices and starts eval jobs. Whatever would make a job fail at once is refused here instead. */
export function createEvalStarter(services: Services) {
  const { platform, models, jobs, workspace, evals } = services;
  const worker = createEvalWorker(services);
  jobs.register(worker);

  /** Refuses ids that don't belong together, and returns the task and the judge that they name. */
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

  async function check(db: Db, request: RunRequest, caller: Caller, options?: DescribeOptions): Promise<Checked> {
    const { eval_id, run_config_id, repeats, fresh, sample = null } = request;
    const { project_id, eval_config_id } = await resolveIds(db, request);
    const split = request.split ?? (seesTest(caller) ? null : "val");
    const generation = fresh ? UNBORN_GENERATION : await currentGeneration(db, run_config_id);
    const seed = sample === null ? 0 : request.seed;
    const params = { eval_id, eval_config_id, run_config_id, split, sample, seed, repeats, generation, fresh };
    await evals.checkRun(db, caller, params);
    const run = await prepareRun(services, db, params, caller, options);
    const items = await run.selection.count();
    if (items * repeats > MOST_UNITS)
      throw invalid("That is over a billion outputs. Lower `repeats`, or take a sample.");
    return { run, project_id, items, first: await firstRunnable(db, run, caller) };
  }

  async function termsOf({ concurrency, budget }: ComparisonRequest | RunRequest): Promise<Terms> {
    return { concurrency: concurrency ?? (await models.settings()).job_concurrency, budget };
  }

  async function start(tx: Tx, all: Checked[], { concurrency, budget }: Terms, caller: Caller, resume = false) {
    const newJobs = [];
    for (const { run, project_id, items } of all) {
      const params = { ...run.params };
      if (params.fresh) params.generation = await nextGeneration(tx);
      const sealed = params.split === null || params.split === "test";
      const fingerprint = fingerprintOf(run.params);
      newJobs.push({ project_id, params, total: items * params.repeats, concurrency, sealed, fingerprint });
    }
    return jobs.start(tx, worker, newJobs, caller, { budget, resume });
  }

  return {
    async estimate(db: Db, request: RunRequest, caller: Caller, options?: DescribeOptions) {
      const { run, first } = await check(db, request, caller, options);
      const shown = run.producer.config.kind === "model" && !isSealed(caller, run.params);
      const first_request = shown ? run.producer.plan(first.item).turns : null;
      return { ...(await estimateRun(services, db, run)), first_request };
    },

    async propose(db: Db, request: RunRequest, caller: Caller): Promise<Proposal> {
      const { run, items } = await check(db, request, caller);
      const estimate = await estimateRun(services, db, run);
      const cached =
        estimate.budget && estimate.calls === 0 ? " All of it is stored already, so it costs nothing." : "";
      return { summary: inWords(run, items) + cached, spend: quoteOf(estimate, request.budget) };
    },

    /** Checks a request, and returns the write that starts its job. */
    async prepareStart(db: Db, request: StartRequest, caller: Caller): Promise<(tx: Tx) => Promise<Job>> {
      const checked = await check(db, request, caller);
      const terms = await termsOf(request);
      return async (tx) => {
        const [job] = await start(tx, [checked], terms, caller, request.resume);
        if (!job) throw new Error("No job was started");
        return job;
      };
    },

    /** Starts a job for each run config, or none at all. */
    async startComparison(request: ComparisonRequest, caller: Caller): Promise<Job[]> {
      const all: Checked[] = [];
      for (const run_config_id of new Set(request.run_config_ids)) {
        all.push(await check(platform.store.db, { ...request, run_config_id }, caller));
      }
      const terms = await termsOf(request);
      return platform.store.write((tx) => start(tx, all, terms, caller));
    },
  };
}

/** Refuses a run in which no item can be run, such as one whose judge needs expected outputs that the task lacks. */
async function firstRunnable(db: Db, run: PreparedRun, caller: Caller): Promise<Unit> {
  let problem: string | undefined;
  for await (const units of survey(db, run, run.selection.pages())) {
    for (const unit of units) {
      if (unit.source.type !== "impossible") return unit;
      problem ??= unit.source.error.message;
    }
  }
  if (problem === undefined) throw invalid(noItems(run.evaluation, run.params.split));
  const cause = isSealed(caller, run.params) ? "Try it on val to see why." : `The first one's problem: ${problem}`;
  throw invalid(`None of these items can be evaluated. ${cause}`);
}

function noItems({ name, filter }: Eval, split: string | null): string {
  const tagged = filter.tags.length > 0 ? ` tagged ${filter.tags.join(" and ")}` : "";
  return `The eval "${name}" has nothing to run: its task has no ${split ? `${split} ` : ""}items${tagged}. Add some first.`;
}

function inWords({ evaluation, judgeConfig, producer, params }: PreparedRun, items: number): string {
  const { split, sample, repeats, fresh } = params;
  const { name, model } = producer.config;
  const scope = `${sample === null ? "" : "a sample of "}${plural(items, split ? `${split} item` : "item")}`;
  return [
    `Run the eval "${evaluation.name}" on ${scope}${repeats > 1 ? `, ${repeats} times each,` : ""}`,
    ` with "${name}"${model && !name.includes(model) ? ` (${model})` : ""}, judged by "${judgeConfig.name}".`,
    fresh ? " Stored outputs will not be reused." : "",
    split === "test" ? " This counts as a look at the sealed test split." : "",
  ].join("");
}
