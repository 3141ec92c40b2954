import { conflict, UserError } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import type { KilnImport } from "../../core/transfer/kiln.ts";
import type { Caller } from "../../operations/caller.ts";
import type { StagedContext } from "../../operations/define.ts";
import type { Db, Tx } from "../../storage/store.ts";
import { fingerprintOf } from "../../workspace/hash.ts";
import type { StagedBatch } from "../../workspace/index.ts";
import { compileSchema } from "../../workspace/safe-schema.ts";
import { createFindings } from "../import/findings.ts";
import type { Transfer } from "../index.ts";
import { toValue, unwrapped } from "../read/cells.ts";
import { storeEval } from "./evals.ts";
import { selectionOf } from "./filters.ts";
import { type KilnTaskFolder, type Note, readKilnFolder } from "./folder.ts";
import { itemsOf } from "./items.ts";
import { changedRatings, type ImportedTask, rememberRatings } from "./ratings.ts";
import { storeRunConfigs } from "./run-configs.ts";

type Counts = Omit<KilnImport, "project_id" | "project_name" | "left_out">;
type Publish = (tx: Tx, projectId: string, counts: Counts) => Promise<void>;

/**
 * Stages the items, then stores all else in the one transaction that shows them. That one is longer than others
 * are, because verdicts refer to judges and run configs, which can't be staged.
 */
export async function importKilnProject(
  transfer: Transfer,
  path: string,
  { db, caller, signal, commit }: StagedContext<KilnImport>,
): Promise<KilnImport> {
  const { workspace } = transfer;
  const notes = createFindings();
  const readAt = transfer.clock.now();
  const project = await readKilnFolder(path, notes.add, signal);
  const source = fingerprintOf(["kiln", project.id]);
  const earlier = await importedFrom(db, source);

  const batches: StagedBatch[] = [];
  try {
    const staged: Publish[] = [];
    for (const task of project.tasks) {
      const fingerprint = fingerprintOf([source, task.id]);
      const known = earlier.find((other) => other.fingerprint === fingerprint);
      const task_id = known?.task_id ?? newId("task");
      const batch = await workspace.batches.stage({ task_id, caller });
      batches.push(batch);
      if (!known) {
        staged.push(await stageTask(transfer, caller, batch, { task_id, fingerprint, source }, task, notes.add));
        continue;
      }
      notes.add("A task was imported before. Of what has changed in it since, only its items' ratings are brought in.");
      const runs = itemsOf(task, [], notes.add);
      const storeRatings = await changedRatings(workspace, db, known, { runs, readAt }, notes.add);
      staged.push(async (tx, _projectId, counts) => {
        // The batch is empty. Publishing it takes the task's turn.
        await batch.publish(tx);
        counts.ratings += await storeRatings(tx);
      });
    }

    return await commit(async (tx) => {
      const { id: project_id, name: project_name } = await (earlier[0]
        ? workspace.projects.get(tx, earlier[0].project_id)
        : workspace.projects.create(tx, { name: project.name, description: project.description ?? "" }));
      if ((await importedFrom(tx, source)).length > earlier.length)
        throw conflict(`${project.name} has just been imported.`);
      const counts = { tasks: 0, items: 0, ratings: 0, prompts: 0, run_configs: 0, evals: 0, judges: 0, scores: 0 };
      for (const publish of staged) await publish(tx, project_id, counts);
      return { project_id, project_name, ...counts, left_out: notes.list() };
    });
  } finally {
    for (const batch of batches) await batch.discard();
  }
}

const importedFrom = (db: Db, source: string): Promise<Array<ImportedTask & { project_id: string }>> =>
  db
    .selectFrom("imports")
    .innerJoin("tasks", "tasks.id", "imports.task_id")
    .select(["imports.task_id", "imports.fingerprint", "tasks.project_id"])
    .where("imports.source", "=", source)
    .where("tasks.deleted", "=", 0)
    .execute();

async function stageTask(
  transfer: Transfer,
  caller: Caller,
  batch: StagedBatch,
  imported: ImportedTask & { source: string },
  task: KilnTaskFolder,
  note: Note,
): Promise<Publish> {
  const { workspace } = transfer;
  const { task_id } = imported;
  const evals = task.evals.map((source) => ({ source, selection: selectionOf(source, note) }));
  const items = itemsOf(
    task,
    evals.map(({ selection }) => selection),
    note,
  );
  const ids = await batch.add([...items.values()]);
  const itemIds = new Map([...items.keys()].map((kilnId, index) => [kilnId, ids[index] ?? ""]));
  const input_schema = await schemaOf(task.input_json_schema, note);
  const output_schema = await schemaOf(task.output_json_schema, note);

  return async (tx, project_id, counts) => {
    const { name, instruction } = task;
    await workspace.tasks.create(
      tx,
      { id: task_id, project_id, name, instruction, input_schema, output_schema },
      caller,
    );
    counts.tasks += 1;
    counts.items += (await batch.publish(tx)).added;
    await tx
      .insertInto("imports")
      .values({ ...imported, shape: null, by_agent: 0 })
      .execute();
    await rememberRatings(tx, imported, items);
    counts.ratings += [...items.values()].filter(({ ratings }) => ratings?.length).length;
    const { prompts, configIds } = await storeRunConfigs(workspace, tx, caller, task_id, task, note);
    counts.prompts += prompts;
    counts.run_configs += configIds.size;
    const stored = { task_id, itemIds, configIds, runs: new Map(task.runs.map((run) => [run.id, run])), note };
    for (const { source, selection } of evals) {
      counts.scores += await storeEval(transfer, tx, caller, source, selection.tags, stored);
      counts.evals += 1;
      counts.judges += source.judges.length;
    }
  };
}

async function schemaOf(text: string | null | undefined, note: Note): Promise<JsonObject | null> {
  if (!text) return null;
  const schema = toValue(unwrapped(text) ?? null);
  try {
    if (isJsonObject(schema)) return await compileSchema(schema, "A task's schema").then(() => schema);
    note("A task's schema was left out: it is not a JSON object.");
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    note(`${error.message} It was left out.`);
  }
  return null;
}
