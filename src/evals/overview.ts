import type { Overview } from "../core/evals/overview.ts";
import { clip } from "../core/format.ts";
import { UNFINISHED_STATUSES } from "../core/jobs/job.ts";
import { looksIn } from "../core/statistics/looks.ts";
import type { Task } from "../core/workspace/tasks.ts";
import type { ReadContext } from "../operations/define.ts";
import { listComparisons } from "./honesty/comparisons.ts";
import { readLedger } from "./honesty/ledger.ts";
import type { Services } from "./services.ts";

/** Of each kind of thing, so that the overview of a large project still fits a model's context. */
const MOST = 10;

const newest = <T extends { id: string }>(all: T[], alwaysId: string | null = null): T[] =>
  all.filter(({ id }, index) => id === alwaysId || index >= all.length - MOST);

/** It reads only kept counts, and never an item or a result. */
export async function overview(
  services: Services,
  projectId: string | undefined,
  context: ReadContext,
): Promise<Overview> {
  const { db } = context;
  const project = await services.workspace.projects.find(db, projectId);
  if (!project) return { project: null, tasks: [], task_count: 0, open_jobs: [] };
  const tasks = await services.workspace.tasks.list(db, project.id);
  const open = await db
    .selectFrom("jobs")
    .select("id")
    .where("project_id", "=", project.id)
    .where("status", "in", UNFINISHED_STATUSES)
    .orderBy("number", "desc")
    .limit(MOST)
    .execute();
  const jobs = await services.jobs.getMany(
    db,
    open.map(({ id }) => id),
    context.caller,
  );
  return {
    project,
    tasks: await Promise.all(newest(tasks).map((task) => taskOverview(services, task, context))),
    task_count: tasks.length,
    open_jobs: jobs.map(({ id, status, progress }) => ({ id, status, ...progress })),
  };
}

async function taskOverview(
  services: Services,
  task: Task,
  { db, caller }: ReadContext,
): Promise<Overview["tasks"][number]> {
  const { workspace, catalog } = services;
  const configs = await workspace.runConfigs.list(db, task.id);
  const evals = newest(await catalog.listEvals(db, task.id)).map(async (evaluation) => ({
    ...evaluation,
    scores: evaluation.scores.map(({ key }) => key),
    tags: evaluation.filter.tags,
    judges: newest(await catalog.listEvalConfigs(db, evaluation.id), evaluation.default_eval_config_id),
  }));
  return {
    ...task,
    evals: await Promise.all(evals),
    instruction: clip(task.instruction, 300),
    dataset: await workspace.datasets.describe(db, task.id, caller),
    run_configs: newest(configs, task.default_run_config_id),
    run_config_count: configs.length,
    test_looks: looksIn(await readLedger(services, db, task.id)),
    last_comparison: (await listComparisons(db, caller, { task_id: task.id, limit: 1 })).items[0] ?? null,
  };
}
