import { z } from "zod";
import { invalid } from "../core/errors.ts";
import { Eval, EvalConfig, NewEval, NewEvalConfig } from "../core/evals/evals.ts";
import { Id } from "../core/ids.ts";
import { scorersIn } from "../core/judges/index.ts";
import { pageFrom, pageOf, paging } from "../core/paging.ts";
import { Deleted, Name } from "../core/schemas.ts";
import { defineOperation, type Operations, type ReadContext } from "../operations/define.ts";
import type { Tx } from "../storage/store.ts";
import { scoresOf } from "./catalog.ts";
import { isPersonsEval } from "./honesty/ownership.ts";
import { setScorersOpen } from "./judges/scorer-access.ts";
import { checkJudge, shownTo } from "./judges/setup.ts";
import type { Services } from "./services.ts";

export const EvalId = Id.describe("The eval's id.");

/** Checks an eval's judge, and returns the write that creates both. */
export async function prepareEval(
  services: Pick<Services, "catalog" | "platform" | "models" | "workspace">,
  input: NewEval,
  context: ReadContext,
) {
  const scores = scoresOf(input);
  const judge = input.judge && (await checkJudge(services, context, { ...input, scores }, input.judge));
  return (tx: Tx) => services.catalog.createEval(tx, context.caller, { ...input, judge });
}

export const catalogOperations = ({ catalog, platform, models, workspace }: Services): Operations => ({
  create_eval: defineOperation({
    route: "POST /api/evals",
    summary: "Create an eval, with its first judge if one is given. An identical one is returned and not repeated.",
    role: "member",
    agent: "allow",
    effect: "staged",
    status: 201,
    input: NewEval,
    output: Eval.extend({ eval_config_id: Id.nullable().describe("The id of the judge that was given.") }),
    run: async (input, context) =>
      context.commit(await prepareEval({ catalog, platform, models, workspace }, input, context)),
  }),

  list_evals: defineOperation({
    route: "GET /api/evals",
    summary: "List a task's evals, the oldest first.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ task_id: Id.describe("The task."), ...paging }),
    output: pageOf(Eval),
    async run(input, { db }) {
      const task = await workspace.tasks.get(db, input.task_id);
      return pageFrom(await catalog.listEvals(db, task.id), input);
    },
  }),

  get_eval: defineOperation({
    route: "GET /api/evals/{id}",
    summary: "Get an eval.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ id: EvalId }),
    output: Eval,
    run: ({ id }, { db }) => catalog.getEval(db, id),
  }),

  update_eval: defineOperation({
    route: "PATCH /api/evals/{id}",
    summary: "Rename an eval, or choose its default judge. Its items and scores never change.",
    role: "member",
    agent: "approval",
    effect: "write",
    input: z.object({
      id: EvalId,
      name: Name.optional().describe("Its new name."),
      default_eval_config_id: Id.optional().describe("The judge to use where none is named."),
    }),
    output: Eval,
    async alwaysAsk({ id, default_eval_config_id }, { db }) {
      const evaluation = await catalog.getEval(db, id);
      const current = evaluation.default_eval_config_id;
      return (default_eval_config_id ?? current) !== current && isPersonsEval(db, evaluation);
    },
    async propose({ id, name, default_eval_config_id }, { db }) {
      const evaluation = await catalog.getEval(db, id);
      const judge = default_eval_config_id && (await catalog.judgeOf(db, evaluation, default_eval_config_id));
      const changes = [
        name !== undefined && `Rename the eval "${evaluation.name}" to "${name}".`,
        judge &&
          `Score the eval "${evaluation.name}" with the judge "${judge.name}" (${judge.judge.type}) from now on.`,
      ];
      return {
        summary: changes.filter(Boolean).join(" ") || `Leave the eval "${evaluation.name}" as it is.`,
        spend: null,
      };
    },
    run: (input, { tx }) => catalog.updateEval(tx, input),
  }),

  delete_eval: defineOperation({
    route: "DELETE /api/evals/{id}",
    summary: "Delete an eval with its judges, results and comparisons.",
    role: "member",
    agent: "deny",
    effect: "write",
    input: z.object({ id: EvalId }),
    output: Deleted,
    async run({ id }, { tx }) {
      await catalog.deleteEval(tx, id);
      return { id };
    },
  }),

  create_eval_config: defineOperation({
    route: "POST /api/eval_configs",
    summary: "Add a judge to an eval. Judges never change: to edit one, make another with it as the parent.",
    role: "member",
    agent: "allow",
    effect: "staged",
    status: 201,
    input: NewEvalConfig,
    output: EvalConfig,
    async run(input, { db, caller, commit }) {
      const parent = input.parent_id === undefined ? null : await catalog.getEvalConfig(db, input.parent_id);
      const evaluation = await catalog.getEval(db, input.eval_id);
      const judge = await checkJudge(
        { platform, models, workspace },
        { db, caller },
        evaluation,
        input.judge,
        parent?.judge,
      );
      return commit(async (tx) =>
        shownTo({ db: tx, caller }, await catalog.createEvalConfig(tx, caller, { ...input, judge })),
      );
    },
  }),

  list_eval_configs: defineOperation({
    route: "GET /api/eval_configs",
    summary: "List an eval's judges, the oldest first.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ eval_id: EvalId, ...paging }),
    output: pageOf(EvalConfig),
    async run(input, { db, caller }) {
      const evaluation = await catalog.getEval(db, input.eval_id);
      const judges = await catalog.listEvalConfigs(db, evaluation.id);
      return pageFrom(await Promise.all(judges.map((judge) => shownTo({ db, caller }, judge))), input);
    },
  }),

  get_eval_config: defineOperation({
    route: "GET /api/eval_configs/{id}",
    summary: "Get a judge.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ id: Id.describe("The judge's id.") }),
    output: EvalConfig,
    run: async ({ id }, context) => shownTo(context, await catalog.getEvalConfig(context.db, id)),
  }),

  update_eval_config: defineOperation({
    route: "PATCH /api/eval_configs/{id}",
    summary: "Open a judge's scorers to agents, or close them. That holds for every judge that runs the same programs.",
    role: "owner",
    agent: "deny",
    effect: "write",
    input: z.object({
      id: Id.describe("The judge's id."),
      open_to_agents: z.boolean().describe("Whether agents may run its scorers, and use them in judges of their own."),
    }),
    output: EvalConfig,
    async run({ id, open_to_agents }, { tx, caller }) {
      const config = await catalog.getEvalConfig(tx, id);
      if (scorersIn(config.judge).length === 0) {
        throw invalid(`The judge "${config.name}" runs no code of yours, so agents can always use it.`);
      }
      await setScorersOpen(tx, config.judge, open_to_agents);
      return shownTo({ db: tx, caller }, config);
    },
  }),
});
