import { z } from "zod";
import { invalid } from "../core/errors.ts";
import { Estimate, quoteOf } from "../core/evals/estimate.ts";
import { clip, plural } from "../core/format.ts";
import { Id } from "../core/ids.ts";
import { pageFrom, pageOf, paging } from "../core/paging.ts";
import { Budget, Name } from "../core/schemas.ts";
import { Brief, ItemCount, ItemPlan, ItemPlanSummary, SAMPLES, USUAL_ITEMS } from "../core/synthesis/item-plans.ts";
import { Outline } from "../core/synthesis/outline.ts";
import type { Services } from "../evals/services.ts";
import { projectOf } from "../operations/caller.ts";
import { defineOperation, type Operations } from "../operations/define.ts";
import { describePlan, getPlan, insertPlan, listPlans } from "./plans.ts";
import type { Synthesis } from "./start.ts";

const id = Id.describe("The item plan's id.");
const budget = Budget.optional().describe("A ceiling, at which the job pauses.");

const Draft = z.object({
  task_id: Id.optional().describe("The task. Its instruction is the default description, and its schemas hold."),
  ...Brief.partial().shape,
  model: Brief.shape.model.optional().describe("The model that writes the items; by default the assistant's."),
});

const Started = z.object({
  plan_id: Id.describe("The item plan."),
  task_id: Id.describe("Its task."),
  job_id: Id.describe("The job. Wait for it, and then read get_item_plan."),
});

export const synthesisOperations = (services: Services, synthesis: Synthesis): Operations => ({
  plan_items: defineOperation({
    route: "POST /api/item_plans",
    summary: "With no file of items: start a job that plans a dataset from a description, and writes ten samples.",
    role: "member",
    agent: "approval",
    effect: "staged",
    status: 201,
    input: Draft.extend({
      new_task: z
        .strictObject({
          name: Name.describe("Its name."),
          project_id: Id.optional().describe("By default the conversation's project, or the first."),
        })
        .optional()
        .describe("In place of task_id: a task to make, with the description as its instruction."),
      budget,
    }),
    output: Started,
    async propose(request, { db }) {
      requireOneTask(request);
      const { brief, estimate } = await synthesis.draft(db, request);
      return {
        summary: `Have ${brief.model} plan a dataset and write ${SAMPLES} samples for: ${clip(brief.description, 300)}`,
        spend: quoteOf(estimate, request.budget),
      };
    },
    async run(request, { db, caller, commit }) {
      const target = requireOneTask(request);
      const { brief } = await synthesis.draft(db, request);
      return commit(async (tx) => {
        const create = ({ name, project_id }: NewTask) =>
          services.workspace.tasks.create(
            tx,
            { name, instruction: brief.description, project_id: projectOf(caller, project_id) },
            caller,
          );
        const taskId = typeof target === "string" ? target : (await create(target)).id;
        const planId = await insertPlan(tx, taskId, brief, caller, services.platform.clock.now());
        return synthesis.start(tx, planId, undefined, request.budget, caller);
      });
    },
  }),

  estimate_item_plan: defineOperation({
    route: "POST /api/item_plans/estimate",
    summary: "Estimate what plan_items would cost. Calls no model.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: Draft,
    output: Estimate,
    run: async (request, { db }) => (await synthesis.draft(db, request)).estimate,
  }),

  list_item_plans: defineOperation({
    route: "GET /api/item_plans",
    summary: "List a task's plans for model-written items, the newest first.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ task_id: Id.describe("The task."), ...paging }),
    output: pageOf(ItemPlanSummary),
    async run({ task_id, ...page }, { db }) {
      await services.workspace.tasks.get(db, task_id);
      return pageFrom(await listPlans(db, task_id), page);
    },
  }),

  get_item_plan: defineOperation({
    route: "GET /api/item_plans/{id}",
    summary: "Get an item plan: its outline, its samples, and once its items are written, what they cover.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ id }),
    output: ItemPlan,
    run: async ({ id }, { db, caller }) => describePlan(services, db, await getPlan(db, id), caller),
  }),

  update_item_plan: defineOperation({
    route: "PATCH /api/item_plans/{id}",
    summary: "Change an item plan. Its samples are discarded, and items that it has written stay.",
    role: "member",
    agent: "allow",
    effect: "staged",
    input: z.object({
      id,
      ...Brief.partial().shape,
      outline: Outline.optional().describe("It is replaced as a whole."),
      version: z.number().int().optional().describe("Refuse the change unless the plan is still at this version."),
    }),
    output: ItemPlan,
    async run({ id, ...changes }, { caller, commit }) {
      if (changes.model !== undefined) await synthesis.checkModel(changes.model);
      return commit(async (tx) => describePlan(services, tx, await synthesis.edit(tx, id, changes, caller), caller));
    },
  }),

  estimate_items: defineOperation({
    route: "GET /api/item_plans/{id}/estimate",
    summary: "Estimate what write_items, or without a count write_samples, would cost. Calls no model.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ id, count: ItemCount.optional().describe("How many items.") }),
    output: Estimate,
    run: async ({ id, count }, { db, caller }) => synthesis.estimate(db, await getPlan(db, id), count, caller),
  }),

  write_samples: defineOperation({
    route: "POST /api/item_plans/{id}/samples",
    summary: "Start a job that writes ten new samples for an item plan.",
    role: "member",
    agent: "approval",
    effect: "write",
    status: 201,
    input: z.object({ id, budget }),
    output: Started,
    async propose({ id, budget }, { db, caller }) {
      const plan = await getPlan(db, id);
      const spend = await synthesis.quote(db, plan, undefined, budget, caller);
      return { summary: `Have ${plan.model} write ${SAMPLES} new samples for the item plan.`, spend };
    },
    run: ({ id, budget }, { tx, caller }) => synthesis.start(tx, id, undefined, budget, caller),
  }),

  write_items: defineOperation({
    route: "POST /api/item_plans/{id}/items",
    summary: "Start a job that writes an item plan's items, and deals them into train, val and test.",
    role: "member",
    agent: "approval",
    effect: "write",
    status: 201,
    input: z.object({ id, count: ItemCount.default(USUAL_ITEMS).describe("How many, its samples included."), budget }),
    output: Started,
    async propose({ id, count, budget }, { db, caller }) {
      const plan = await getPlan(db, id);
      const { name } = await services.workspace.tasks.get(db, plan.task_id);
      return {
        summary: `Have ${plan.model} write ${plural(count, "synthetic item")} into the train, val and test splits of "${name}".`,
        spend: await synthesis.quote(db, plan, count, budget, caller),
      };
    },
    run: ({ id, count, budget }, { tx, caller }) => synthesis.start(tx, id, count, budget, caller),
  }),
});

type NewTask = { name: string; project_id?: string };

function requireOneTask({ task_id, new_task }: { task_id?: string; new_task?: NewTask }): string | NewTask {
  const target = task_id ?? new_task;
  if (!target || (task_id && new_task)) throw invalid("Give either task_id or new_task.");
  return target;
}
