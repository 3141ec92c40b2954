import { InvalidFieldsError, invalid, notFound, UserError } from "../core/errors.ts";
import type { NewEval } from "../core/evals/evals.ts";
import { withUsualBaseline } from "../core/judges/index.ts";
import type { ImportResult } from "../core/transfer/imports.ts";
import { prepareEval } from "../evals/catalog-operations.ts";
import type { Caller } from "../operations/caller.ts";
import type { ReadContext, StagedContext } from "../operations/define.ts";
import type { Db } from "../storage/store.ts";
import type { Transfer } from "../transfer/index.ts";
import { importFile } from "../transfer/operations.ts";
import { prepareRunConfig } from "../workspace/operations/run-configs.ts";
import type { AppliedEval, EvalDefinition, TaskFromFile, TaskFromSuite } from "./definition.ts";
import { adoptDefaults, findOrCreateTask } from "./tasks.ts";

/**
 * Stores each part of a definition, then starts all of its jobs in one transaction. Storing a part that exists returns
 * it, so after a crash the same definition carries on. A task that was imported for jobs that never start is removed.
 */
export async function applyEval(
  services: Transfer,
  definition: EvalDefinition,
  context: StagedContext<AppliedEval>,
): Promise<AppliedEval> {
  const { store, workspace, runs } = services;
  const { db, commit } = context;
  const { task, dry_run, store_only } = definition;
  const caller = await withBudgetOf(db, context.caller, definition.budget_of);
  const { task_id, isNew, imported = null } = await openTask(services, definition, context);
  let isKept = !isNew;
  try {
    const synced = "suite" in task ? await naming(task, "task", syncSuite(services, task_id, task, context)) : null;
    const { configs, ...ids } = await storeParts(services, task_id, definition, context);
    const run_config_ids = configs.map(({ id }) => id);
    const request = { ...definition, ...ids, task_id, run_config_ids };
    const stored = { ...ids, task_id, run_config_ids, imported, synced, jobs: [], estimates: [] };
    if (dry_run) {
      const estimates = [];
      for (const { id: run_config_id, name } of configs) {
        estimates.push({
          name,
          ...(await runs.evalJobs.estimate(db, { ...request, run_config_id }, caller, { keyless: true })),
        });
      }
      return { ...stored, estimates };
    }
    const start = store_only ? null : await runs.evalJobs.prepareStart(db, request, caller);
    const applied = await commit(async (tx) => {
      if ("suite" in task) await adoptDefaults(services, tx, { ...ids, task_id, run_config_id: run_config_ids[0] });
      return { ...stored, jobs: (await start?.(tx)) ?? [] };
    });
    isKept = true;
    return applied;
  } finally {
    if (!isKept) {
      await store.write((tx) => workspace.tasks.remove(tx, task_id, { keepFiles: true })).finally(workspace.sweep);
    }
  }
}

async function withBudgetOf(db: Db, caller: Caller, jobId: string | undefined): Promise<Caller> {
  if (jobId === undefined) return caller;
  const job = await db.selectFrom("jobs").select("grant_id").where("id", "=", jobId).executeTakeFirst();
  if (!job) throw notFound("job", jobId);
  return { ...caller, payer: { ...caller.payer, grantId: job.grant_id } };
}

/** For a suite, a refusal says which part of the definition it is about, so that the client can name the line. */
const naming = <T>(task: EvalDefinition["task"], path: string, work: Promise<T>): Promise<T> =>
  work.catch((error: unknown) => {
    const isRefusal = "suite" in task && error instanceof UserError && error.code === "invalid_request";
    throw isRefusal && !(error instanceof InvalidFieldsError)
      ? new InvalidFieldsError([{ path, problem: error.message }])
      : error;
  });

async function openTask(
  services: Transfer,
  { task, dry_run: trial }: EvalDefinition,
  context: ReadContext,
): Promise<{ task_id: string; isNew: boolean; imported?: ImportResult | null }> {
  if ("id" in task) return { task_id: task.id, isNew: false };
  if ("suite" in task) {
    return services.store.write((tx) => findOrCreateTask(services, tx, task.suite, { caller: context.caller, trial }));
  }
  const found = await findOrImport(services, task, context);
  return { ...found, isNew: found.imported !== null };
}

async function syncSuite(services: Transfer, task_id: string, task: TaskFromSuite, context: ReadContext) {
  const { store, workspace } = services;
  const { data, output_schema = null } = task;
  await workspace.tasks.checkSchemas({ output_schema });
  const synced = await (await import("./sync-items.ts")).syncItems(services, task_id, data, context);
  await store.write((tx) => workspace.tasks.update(tx, task_id, { output_schema }));
  return synced;
}

async function findOrImport(
  services: Transfer,
  { name, output_schema, ...file }: TaskFromFile,
  context: ReadContext,
): Promise<{ task_id: string; imported: ImportResult | null }> {
  const { store, workspace } = services;
  await workspace.tasks.checkSchemas({ output_schema });
  const existing = (await workspace.tasks.list(context.db)).find((task) => task.name === name);
  if (existing) return { task_id: existing.id, imported: null };
  const imported = await importFile(services, { ...file, new_task: { name } }, { ...context, commit: store.write });
  return { task_id: imported.task_id, imported };
}

async function storeParts(
  { store, workspace, evals }: Transfer,
  task_id: string,
  definition: EvalDefinition,
  context: ReadContext,
) {
  const output_schema = "id" in definition.task ? undefined : definition.task.output_schema;
  if (output_schema) await store.write((tx) => workspace.tasks.update(tx, task_id, { output_schema }));

  const configs: Array<{ id: string; name: string }> = [];
  for (const [index, given] of definition.run_configs.entries()) {
    const config = await ("id" in given
      ? workspace.runConfigs.get(context.db, given.id)
      : store.write(
          await naming(
            definition.task,
            `run_configs.${index}`,
            prepareRunConfig(workspace, { ...given, task_id }, context),
          ),
        ));
    if (configs.some(({ id }) => id === config.id)) {
      throw invalid(`${config.name} is given twice. To run it more than once, use repeats.`);
    }
    configs.push(config);
  }

  async function storeEval(given: Omit<NewEval, "task_id">) {
    const judge = given.judge && (await withUsualBaseline(given.judge, configs[0]?.id));
    const input = { ...given, judge, task_id };
    const prepared = prepareEval(evals.services, input, context).catch(async (error: unknown) => {
      if ("suite" in definition.task) await refuseMember(input);
      throw error;
    });
    return store.write(await naming(definition.task, "eval", prepared));
  }

  /** Finds which judge of a panel a refusal is about, by trying each alone. */
  async function refuseMember({ judge, scores = [], ...rest }: NewEval): Promise<void> {
    for (const [index, member] of (judge?.type === "panel" ? judge.judges : []).entries()) {
      const own = scores.filter(({ name }) => (member.scores ?? [member.name]).includes(name));
      const alone = { ...rest, judge: member.judge, scores: own.length > 0 ? own : undefined };
      await naming(definition.task, `eval.${index}`, prepareEval(evals.services, alone, context));
    }
  }
  const evaluation =
    "id" in definition.eval ? { ...definition.eval, eval_config_id: null } : await storeEval(definition.eval);
  return {
    eval_id: evaluation.id,
    eval_config_id: definition.eval_config_id ?? evaluation.eval_config_id ?? undefined,
    configs,
  };
}
