import { invalid } from "../core/errors.ts";
import type { ImportResult } from "../core/transfer/imports.ts";
import { prepareEval } from "../evals/catalog-operations.ts";
import type { ReadContext, StagedContext } from "../operations/define.ts";
import type { Transfer } from "../transfer/index.ts";
import { importFile } from "../transfer/operations.ts";
import { prepareRunConfig } from "../workspace/operations/run-configs.ts";
import type { AppliedEval, EvalDefinition, TaskFromFile } from "./definition.ts";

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
  const { db, caller, commit } = context;
  const { task, dry_run } = definition;
  const { task_id, imported } =
    "id" in task ? { task_id: task.id, imported: null } : await findOrImport(services, task, context);
  let started = false;
  try {
    const { configs, ...ids } = await storeParts(services, task_id, definition, context);
    const request = { ...definition, ...ids, task_id };
    if (dry_run) {
      const estimates = [];
      for (const { id: run_config_id, name } of configs) {
        estimates.push({
          name,
          ...(await runs.evalJobs.estimate(db, { ...request, run_config_id }, caller, { keyless: true })),
        });
      }
      return { imported, jobs: [], estimates };
    }
    const start = await runs.evalJobs.prepareStart(
      db,
      { ...request, run_config_ids: configs.map(({ id }) => id) },
      caller,
    );
    const applied = await commit(async (tx) => ({ imported, jobs: await start(tx), estimates: [] }));
    started = true;
    return applied;
  } finally {
    if (imported && !started) {
      await store.write((tx) => workspace.tasks.remove(tx, task_id, { keepFiles: true })).finally(workspace.sweep);
    }
  }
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

  const evaluation =
    "id" in definition.eval
      ? { ...definition.eval, eval_config_id: null }
      : await store.write(await prepareEval(evals.services, { ...definition.eval, task_id }, context));

  const configs: Array<{ id: string; name: string }> = [];
  for (const given of definition.run_configs) {
    const config = await ("id" in given
      ? workspace.runConfigs.get(context.db, given.id)
      : store.write(await prepareRunConfig(workspace, { ...given, task_id }, context)));
    if (configs.some(({ id }) => id === config.id)) {
      throw invalid(`${config.name} is given twice. To run it more than once, use repeats.`);
    }
    configs.push(config);
  }
  return {
    eval_id: evaluation.id,
    eval_config_id: definition.eval_config_id ?? evaluation.eval_config_id ?? undefined,
    configs,
  };
}
