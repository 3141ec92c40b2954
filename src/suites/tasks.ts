import { createNamer } from "../core/namer.ts";
import type { Caller } from "../operations/caller.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Db, Tx } from "../storage/store.ts";
import type { Transfer } from "../transfer/index.ts";
import type { StoredItem } from "../workspace/index.ts";
import { copyItems, setAsideName } from "../workspace/items/replace.ts";
import { lockTask } from "../workspace/tasks.ts";
import type { AppliedSuite, SuiteIdentity } from "./definition.ts";

/** The suites that have a task, the oldest first. */
export async function listSuites(db: Db): Promise<AppliedSuite[]> {
  const rows = await db
    .selectFrom("suites")
    .innerJoin("tasks", "tasks.id", "suites.task_id")
    .selectAll("suites")
    .where("tasks.deleted", "=", 0)
    .orderBy("tasks.number")
    .execute();
  return rows.map((row) => ({ ...row, source: fromJson(row.source), name: fromJson(row.name) }));
}

/** Another task of that name is somebody else's, and its items must not be made to follow this suite. */
async function createTask({ workspace }: Transfer, tx: Tx, wanted: string, caller: Caller): Promise<string> {
  const taken = (await workspace.tasks.list(tx)).map(({ name }) => name);
  const name = createNamer(taken)(wanted);
  return (await workspace.tasks.create(tx, { name }, caller)).id;
}

/** A `trial` task stands in for the suite's own, which is left as it is. */
export async function findOrCreateTask(
  services: Transfer,
  tx: Tx,
  { source, name }: SuiteIdentity,
  { caller, trial }: { caller: Caller; trial: boolean },
): Promise<{ task_id: string; isNew: boolean }> {
  const own = (await listSuites(tx)).find((suite) => suite.source === source && suite.name === name);
  if (own && !trial) return { task_id: own.task_id, isNew: false };
  const task_id = await createTask(services, tx, name, caller);
  if (!trial) {
    await tx
      .insertInto("suites")
      .values({ task_id, source: toJson(source), name: toJson(name) })
      .execute();
  }
  return { task_id, isNew: true };
}

/**
 * Makes the suite's judge and first target the defaults, so that the assistant starts from what the file says. A winner
 * that was made the default in the workbench stays so until the first target changes.
 */
export async function adoptDefaults(
  { workspace, evals }: Transfer,
  tx: Tx,
  ids: { task_id: string; eval_id: string; eval_config_id?: string; run_config_id?: string },
): Promise<void> {
  const { task_id, eval_id, eval_config_id, run_config_id = null } = ids;
  if (eval_config_id) await evals.updateEval(tx, { id: eval_id, default_eval_config_id: eval_config_id });
  const suite = (await listSuites(tx)).find((each) => each.task_id === task_id);
  if (suite?.run_config_id === run_config_id) return;
  await workspace.tasks.setDefault(tx, task_id, run_config_id);
  await tx.updateTable("suites").set({ run_config_id }).where("task_id", "=", task_id).execute();
}

/** Copies items, with their ratings and preferences, to a task beside the suite's. */
export async function setAside(
  services: Transfer,
  tx: Tx,
  taskId: string,
  items: StoredItem[],
  caller: Caller,
): Promise<void> {
  if (items.length === 0) return;
  const { workspace } = services;
  const { name } = await lockTask(tx, taskId);
  const earlier = (await listSuites(tx)).find(({ task_id }) => task_id === taskId)?.set_aside_task_id;
  const set_aside_task_id =
    (await workspace.tasks.list(tx)).find(({ id }) => id === earlier)?.id ??
    (await createTask(services, tx, setAsideName(name), caller));
  await tx.updateTable("suites").set({ set_aside_task_id }).where("task_id", "=", taskId).execute();
  await copyItems(workspace, tx, set_aside_task_id, items, caller);
}
