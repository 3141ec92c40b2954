import { conflict, forbidden, invalid } from "../core/errors.ts";
import { type Estimate, quoteOf } from "../core/evals/estimate.ts";
import { formatCount } from "../core/format.ts";
import { hasEnded } from "../core/jobs/job.ts";
import { canonicalJson } from "../core/json.ts";
import { isPractice } from "../core/models/practice.ts";
import type { Budget } from "../core/schemas.ts";
import { type Brief, MOST_ITEMS, SAMPLES } from "../core/synthesis/item-plans.ts";
import type { Outline } from "../core/synthesis/outline.ts";
import type { Services } from "../evals/services.ts";
import type { Caller } from "../operations/caller.ts";
import { seesTest } from "../operations/seal.ts";
import type { Db, Tx } from "../storage/store.ts";
import { createWritingWorker } from "./job.ts";
import { estimateOrder, type Order, type TaskForm } from "./order.ts";
import { problemWithOutline } from "./plan-outline.ts";
import { lastJobOf, lockPlan, NOTHING_DROPPED, type StoredPlan, savePlan } from "./plans.ts";

/** Each order works out all the seeds before its own. */
const MOST_SEEDS = 2 * MOST_ITEMS;
/** Replies are long, and a crash loses those in flight. */
const MOST_CONCURRENCY = 8;

export type PlanEdit = Partial<Brief> & { outline?: Outline; version?: number };

export type Synthesis = ReturnType<typeof createSynthesis>;

/** Checks, prices and starts the jobs of item plans. */
export function createSynthesis(services: Services) {
  const { models, jobs, workspace } = services;
  const worker = createWritingWorker(services);
  jobs.register(worker);

  async function checkModel(model: string | null): Promise<string> {
    if (model === null || isPractice(model)) {
      throw invalid("Writing items takes a real model. Connect a provider in Settings, and name one of its models.");
    }
    await models.describe({ model });
    return model;
  }

  async function requireIdle(db: Db, plan: StoredPlan, caller: Caller): Promise<void> {
    const job = await lastJobOf(services, db, plan, caller);
    if (job && !hasEnded(job.status)) {
      throw conflict(`The plan's job ${job.id} is ${job.status}. Let it finish, resume it or cancel it first.`);
    }
  }

  /** Without a count, the order is for samples. */
  async function orderOf(db: Db, plan: StoredPlan, count: number | undefined, caller: Caller): Promise<Order> {
    const { id: plan_id, task_id, description, examples, model, outline, version, next_seed } = plan;
    const { proportions } = await workspace.datasets.state(db, task_id);
    const brief = { description, examples, model };
    const order = { plan_id, task_id, brief, outline, version, proportions, by_agent: !seesTest(caller) };
    if (count === undefined) {
      if (next_seed > 0) throw conflict("This plan's items are written. Read those, or edit it to get new samples.");
      return { ...order, stage: "samples", first_seed: 0, count: SAMPLES, samples: [] };
    }
    if (!outline) throw conflict("The plan has no outline yet. Wait for its job, or write samples, which plans one.");
    if (next_seed + count > MOST_SEEDS) {
      throw invalid(`A plan gives at most ${formatCount(MOST_SEEDS)} items. Edit it, or start another.`);
    }
    return { ...order, stage: "items", first_seed: next_seed, count, samples: next_seed === 0 ? plan.samples : [] };
  }

  async function estimate(db: Db, plan: StoredPlan, count: number | undefined, caller: Caller): Promise<Estimate> {
    const order = await orderOf(db, plan, count, caller);
    const task = await workspace.tasks.get(db, plan.task_id);
    return estimateOrder(services, db, task, { ...order, samples: plan.samples }, order.count - order.samples.length);
  }

  return {
    estimate,

    /** Fills in what a request leaves to its task and the settings, and prices the outline and the samples. */
    async draft(db: Db, request: Partial<Brief> & { task_id?: string }): Promise<{ brief: Brief; estimate: Estimate }> {
      const task = request.task_id === undefined ? undefined : await workspace.tasks.get(db, request.task_id);
      const description = request.description ?? task?.instruction.trim();
      if (!description) throw invalid("Give a description of the task: what comes in, and what a right answer is.");
      const model = await checkModel(request.model ?? (await models.settings()).assistant_model);
      const brief = { description, examples: request.examples ?? "", model };
      const form: TaskForm = task ?? { input_schema: null, output_schema: null };
      return { brief, estimate: await estimateOrder(services, db, form, { brief, outline: null, samples: [] }) };
    },

    async quote(db: Db, plan: StoredPlan, count: number | undefined, budget: Budget | undefined, caller: Caller) {
      await requireIdle(db, plan, caller);
      return quoteOf(await estimate(db, plan, count, caller), budget);
    },

    async start(tx: Tx, planId: string, count: number | undefined, budget: Budget | undefined, caller: Caller) {
      const plan = await lockPlan(tx, planId);
      await requireIdle(tx, plan, caller);
      const params = await orderOf(tx, plan, count, caller);
      const { project_id } = await workspace.tasks.get(tx, plan.task_id);
      const concurrency = Math.min(MOST_CONCURRENCY, (await models.settings()).job_concurrency);
      const newJob = { project_id, params, total: params.count, concurrency, sealed: params.stage === "items" };
      const [job] = await jobs.start(tx, worker, [newJob], caller, { budget });
      if (!job) throw new Error("No job was started");
      const next = params.stage === "items" ? { next_seed: params.first_seed + params.count } : { samples: [] };
      await savePlan(tx, { ...plan, ...next, dropped: NOTHING_DROPPED, job_id: job.id });
      return { plan_id: plan.id, task_id: plan.task_id, job_id: job.id };
    },

    checkModel,

    async edit(tx: Tx, id: string, { version, ...changes }: PlanEdit, caller: Caller): Promise<StoredPlan> {
      const plan = await lockPlan(tx, id);
      if (plan.author.kind === "person" && caller.actor.kind === "agent") {
        throw forbidden("This plan is the user's. Ask them to edit it, or start your own with plan_items.");
      }
      if (version !== undefined && version !== plan.version) {
        throw conflict(
          "The plan has been edited elsewhere since you opened it. Read it again, and repeat your change.",
        );
      }
      await requireIdle(tx, plan, caller);
      const problem = changes.outline && problemWithOutline(changes.outline);
      if (problem) throw invalid(problem);
      const edited = { ...plan, ...changes };
      if (canonicalJson(edited) === canonicalJson(plan)) return plan;
      return savePlan(tx, { ...edited, version: plan.version + 1, samples: [], next_seed: 0, job_id: null });
    },
  };
}
