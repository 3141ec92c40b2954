import type { Clock } from "../core/clock.ts";
import { notFound } from "../core/errors.ts";
import { newId } from "../core/ids.ts";
import type { Task } from "../core/workspace/tasks.ts";
import { authorOf, type Caller } from "../operations/caller.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Db, Tx } from "../storage/store.ts";
import type { Tables } from "../storage/tables/index.ts";
import * as datasets from "./items/datasets.ts";
import type { Projects } from "./projects.ts";
import { compileSchema } from "./safe-schema.ts";
import { nextNumber } from "./sequence.ts";

export type TaskEdit = Partial<Pick<Task, "name" | "instruction" | "input_schema" | "output_schema">>;
export type NewTask = TaskEdit & { id?: string; project_id?: string | null; name: string };

const toTask = (row: Tables["tasks"]): Task => ({
  id: row.id,
  project_id: row.project_id,
  name: fromJson(row.name),
  instruction: fromJson(row.instruction),
  input_schema: fromJson(row.input_schema),
  output_schema: fromJson(row.output_schema),
  default_run_config_id: row.default_run_config_id,
  author: fromJson(row.author),
  created_at: row.created_at,
});

const toColumns = ({
  name,
  instruction = "",
  input_schema = null,
  output_schema = null,
}: TaskEdit & { name: string }) => ({
  name: toJson(name),
  instruction: toJson(instruction),
  input_schema: toJson(input_schema),
  output_schema: toJson(output_schema),
});

const live = (db: Db) => db.selectFrom("tasks").selectAll().where("deleted", "=", 0).orderBy("number");

export async function getTask(db: Db, id: string): Promise<Task> {
  const row = await live(db).where("id", "=", id).executeTakeFirst();
  if (!row) throw notFound("task", id);
  return toTask(row);
}

/** Gets a task, and makes other writers to it, its prompts or its run configs wait for `tx`. */
export async function lockTask(tx: Tx, id: string): Promise<Task> {
  await tx.updateTable("tasks").set({ deleted: 0 }).where("id", "=", id).where("deleted", "=", 0).execute();
  return getTask(tx, id);
}

/** Call it before the transaction that stores them, since the first use loads the validator. */
async function checkSchemas({ input_schema, output_schema }: TaskEdit): Promise<void> {
  if (input_schema) await compileSchema(input_schema, "The input schema");
  if (output_schema) await compileSchema(output_schema, "The output schema");
}

export function createTasks(clock: Clock, projects: Projects) {
  return {
    get: getTask,
    checkSchemas,

    /** Oldest first; without a project, those of all projects. */
    async list(db: Db, projectId?: string): Promise<Task[]> {
      if (projectId === undefined) return (await live(db).execute()).map(toTask);
      await projects.get(db, projectId);
      return (await live(db).where("project_id", "=", projectId).execute()).map(toTask);
    },

    async create(tx: Tx, task: NewTask, caller: Caller): Promise<Task> {
      const row: Tables["tasks"] = {
        id: task.id ?? newId("task"),
        project_id: (await projects.resolve(tx, task.project_id)).id,
        number: await nextNumber(tx, "tasks"),
        ...toColumns(task),
        default_run_config_id: null,
        author: toJson(authorOf(caller)),
        deleted: 0,
        created_at: clock.now(),
      };
      await tx.insertInto("tasks").values(row).execute();
      return toTask(row);
    },

    async update(tx: Tx, id: string, changes: TaskEdit): Promise<Task> {
      const task = { ...(await lockTask(tx, id)), ...changes };
      await tx.updateTable("tasks").set(toColumns(task)).where("id", "=", id).execute();
      return task;
    },

    async setDefault(tx: Tx, id: string, default_run_config_id: string | null): Promise<Task> {
      const task = await lockTask(tx, id);
      await tx.updateTable("tasks").set({ default_run_config_id }).where("id", "=", id).execute();
      return { ...task, default_run_config_id };
    },

    /** Hides the task and its items until the sweeper takes them, with the files imported into it unless `keepFiles`. */
    async remove(tx: Tx, id: string, { keepFiles = false } = {}): Promise<void> {
      await datasets.lock(tx, id);
      await lockTask(tx, id);
      await tx.updateTable("tasks").set({ deleted: 1 }).where("id", "=", id).execute();
      await tx.updateTable("item_batches").set({ state: "discarded" }).where("task_id", "=", id).execute();
      if (keepFiles) await tx.deleteFrom("imports").where("task_id", "=", id).execute();
    },
  };
}
