import { hash } from "node:crypto";
import { invalid } from "../core/errors.ts";
import { quoteOf } from "../core/evals/estimate.ts";
import { formatCount, plural } from "../core/format.ts";
import type { Job } from "../core/jobs/job.ts";
import type { OptimisationEstimate } from "../core/optimiser/optimisation.ts";
import { GOAL_LABELS, type OptimisationRequest } from "../core/optimiser/request.ts";
import type { Proposal } from "../core/schemas.ts";
import type { Executor } from "../evals/executor/executor.ts";
import { currentGeneration, nextGeneration } from "../evals/run/runs.ts";
import type { Services } from "../evals/services.ts";
import type { DescribeOptions } from "../models/index.ts";
import type { Caller } from "../operations/caller.ts";
import type { Db, Tx } from "../storage/store.ts";
import { fingerprintOf } from "../workspace/hash.ts";
import { estimateWork, powerOf } from "./estimate.ts";
import { createOptimiseWorker } from "./job.ts";
import { planOf } from "./plan.ts";
import { insertRecord, NO_PROGRESS, storeCandidates } from "./record.ts";
import { startSearch } from "./search/step.ts";
import { loadSubject } from "./subjects/index.ts";
import type { Subject } from "./subjects/subject.ts";

/** No search gets further into a split than this. */
const MOST_CASES = { train: 10_000, val: 2500 };

export type Optimiser = ReturnType<typeof createOptimiser>;

/** Checks, prices and starts optimisations. Whatever would make one useless is refused here, before it costs anything. */
export function createOptimiser(services: Services, executor: Executor) {
  const { models, jobs, workspace } = services;
  const worker = createOptimiseWorker(services, executor);
  jobs.register(worker);

  async function check(db: Db, request: OptimisationRequest, caller: Caller, options?: DescribeOptions) {
    const plan = await planOf(services, db, request, caller);
    const generation = plan.run_config_id === null ? 0 : await currentGeneration(db, plan.run_config_id);
    const subject = await loadSubject(services, db, { ...plan, generation });
    const [train, val] = [await draw(db, subject, "train", plan.seed), await draw(db, subject, "val", plan.seed)];
    const test_size = await subject.testSize(db, caller);
    const unit = plan.goal === "rubric" ? "rated output" : "item";
    const wayOut = plan.goal === "rubric" ? "Rate more outputs." : "Add some, or split the items again.";
    if (val.count === 0) throw invalid(`There is no ${unit} in the val split to choose a winner on. ${wayOut}`);
    if (train.count === 0 && plan.margin === undefined) {
      throw invalid(`There is no ${unit} in the train split to learn from. ${wayOut}`);
    }
    const look = await subject.previewLook(db);
    const power = await powerOf({ ...plan, test_size }, subject, look);
    if (!power) {
      throw invalid(
        `The test split has ${plural(test_size, unit)}, which could confirm no gain however large${look > 1 ? ` as look ${look}` : ""}. ${wayOut}`,
      );
    }
    const work = await estimateWork(services, db, { ...plan, test_size }, subject, plan.max_calls, options);
    const estimate: OptimisationEstimate = {
      ...work,
      ...power,
      look,
      items: train.count + val.count + test_size,
      parts: plan.parts,
      reflection_model: plan.reflection?.model ?? null,
      splits: { train: train.count, val: val.count, test: test_size },
      test_calls: 2 * test_size,
    };
    if ((request.budget?.calls ?? Number.POSITIVE_INFINITY) <= estimate.test_calls) {
      throw invalid(
        `The look at test takes ${plural(estimate.test_calls, "call")}, so this budget leaves none for the search. Raise it to about ${formatCount(work.calls)}.`,
      );
    }
    return { plan, generation, subject, estimate, cases: { train: train.ids, val: val.ids } };
  }

  return {
    estimate: async (db: Db, request: OptimisationRequest, caller: Caller, options?: DescribeOptions) =>
      (await check(db, request, caller, options)).estimate,

    async propose(db: Db, request: OptimisationRequest, caller: Caller): Promise<Proposal> {
      const { plan, subject, estimate } = await check(db, request, caller);
      const writer = plan.reflection ? `, with ${plan.reflection.model} writing the candidates` : "";
      return {
        summary: `${GOAL_LABELS[plan.goal]} for "${subject.name}" in up to ${plural(plan.max_calls, "call")}${writer}. A winner takes look ${estimate.look} at the sealed test split. ${estimate.note}`,
        spend: quoteOf(estimate, request.budget),
      };
    },

    /** Checks a request, and returns the write that starts its job. */
    async prepareStart(db: Db, request: OptimisationRequest & { resume: boolean }, caller: Caller) {
      const { plan, generation, subject, estimate, cases } = await check(db, request, caller);
      const { project_id } = await workspace.tasks.get(db, plan.task_id);
      const concurrency = request.concurrency ?? (await models.settings()).job_concurrency;
      const config = plan.run_config_id === null ? null : await workspace.runConfigs.get(db, plan.run_config_id);
      const needsGeneration = plan.fresh || config?.app_version === null;
      const { usd = 0, tokens = 0 } = estimate.min_budget ?? {};
      const sizes = { test_size: estimate.splits.test, largest_call: { usd, tokens } };

      return async (tx: Tx): Promise<{ job: Job; estimate: OptimisationEstimate }> => {
        const params = { ...plan, ...sizes, generation: needsGeneration ? await nextGeneration(tx) : generation };
        const total = plan.max_calls + estimate.test_calls;
        const newJob = { project_id, params, total, concurrency, fingerprint: fingerprintOf(plan) };
        const [job] = await jobs.start(tx, worker, [newJob], caller, request);
        if (!job) throw new Error("No job was started");
        const isResumed = await tx.selectFrom("optimisations").select("id").where("id", "=", job.id).executeTakeFirst();
        if (isResumed) return { job, estimate };
        const { state, candidates } = startSearch(subject.baseline);
        await insertRecord(tx, job.id, plan.task_id, { cases, state, progress: NO_PROGRESS });
        await storeCandidates(tx, job.id, candidates);
        return { job, estimate };
      };
    },
  };
}

/** A split's cases in the order of a hash of the seed and their input, so that the same file gives the same search. */
async function draw(db: Db, subject: Subject, split: "train" | "val", seed: number) {
  let ranked: Array<{ id: string; rank: string }> = [];
  let count = 0;
  const trim = (): void => {
    ranked = ranked.sort((a, b) => Number(a.rank > b.rank) - Number(a.rank < b.rank)).slice(0, MOST_CASES[split]);
  };
  for await (const page of subject.cases(db, split)) {
    count += page.length;
    for (const { id, item } of page)
      ranked.push({ id, rank: hash("sha1", `${seed}/${item.input_hash}/${item.output}`) });
    if (ranked.length >= 2 * MOST_CASES[split]) trim();
  }
  trim();
  return { count, ids: ranked.map(({ id }) => id) };
}
