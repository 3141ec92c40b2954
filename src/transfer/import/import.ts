import { conflict, invalid } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import type { ImportResult } from "../../core/transfer/imports.ts";
import { MAX_TAGS_PER_ITEM } from "../../core/workspace/items.ts";
import type { Caller } from "../../operations/caller.ts";
import { projectOf } from "../../operations/caller.ts";
import type { StagedContext } from "../../operations/define.ts";
import { toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { NewItem, Published, Workspace } from "../../workspace/index.ts";
import { aboutFile } from "./findings.ts";
import { type Plan, SEPARATED } from "./plan.ts";
import { createNewItemFilter } from "./present.ts";

type Target = { task_id?: string; new_task?: { name: string; project_id?: string } };

const REMAPPED =
  "The task had this file under another mapping, so its rows are now there twice. To replace the first import, use a new task.";
const RATINGS_KEPT =
  "Rows that the task had already keep the ratings that they had. To bring in new or changed ratings for them, use a new task.";

/** Stages the plan's items in batches, and publishes them in one short transaction. */
export async function importItems(
  workspace: Workspace,
  plan: Plan,
  { tags = [], ...target }: Target & { tags?: string[] },
  { db, caller, commit }: StagedContext<ImportResult>,
): Promise<ImportResult> {
  const { table, mapping, fingerprint } = plan;
  const task_id = target.task_id ?? newId("task");
  const isKnown = (await workspace.batches.find(db, task_id, fingerprint)) !== undefined;
  const isRemapped = !isKnown && (await hasFile(workspace, db, task_id, plan));
  // It would add test items whose expected outputs the agent chose.
  if (isRemapped && caller.kind === "agent") {
    throw conflict(`This task already has ${table.file}, under another mapping. Import it into a new task.`);
  }
  const hasItems = (await workspace.items.count(db, { task_id })) > 0;
  const keepNew = hasItems ? createNewItemFilter(db, task_id) : async (items: NewItem[]) => items;
  const tagged = (item: NewItem): NewItem =>
    tags.length === 0 ? item : { ...item, tags: [...tags, ...(item.tags ?? [])].slice(0, MAX_TAGS_PER_ITEM) };

  const batch = await workspace.batches.stage({ task_id, fingerprint, caller });
  try {
    let [rows, open] = [0, 0];
    for await (const planned of plan.batches) {
      rows += planned.length;
      open += planned.filter(({ sealed }) => !sealed).length;
      if (!isKnown) await batch.add(await keepNew(planned.map(({ item }) => tagged(item))));
    }
    const { skipped, warnings } = plan.findings();
    if (rows === 0 || (open === 0 && skipped.length > 0)) {
      const why = skipped.map(({ message }) => message).join(" ");
      throw invalid(
        `No row of ${table.file} makes an item. ${why} Check the input columns: ${mapping.input.join(", ")}.`,
      );
    }
    return await commit(async (tx) => {
      if (target.new_task) {
        const { name, project_id } = target.new_task;
        await workspace.tasks.create(tx, { id: task_id, name, project_id: projectOf(caller, project_id) }, caller);
      }
      const published = await batch.publish(tx);
      await remember(tx, task_id, plan, caller, published);
      const { added, counts, repeated, separated } = published;
      const apart = separated > 0 ? [{ message: SEPARATED, count: separated, lines: [] }] : [];
      const again = [
        ...(isRemapped && added > 0 ? [REMAPPED] : []),
        ...(mapping.rating !== null && added < rows ? [RATINGS_KEPT] : []),
      ];
      return {
        task_id,
        file: table.file,
        mapping,
        added,
        counts,
        already_present: rows - added,
        repeated,
        skipped,
        warnings: [...warnings, ...apart, ...again.map(aboutFile)],
      };
    });
  } finally {
    await batch.discard();
  }
}

/** Whether the task has items from this file. */
async function hasFile(workspace: Workspace, db: Db, taskId: string, { source }: Plan): Promise<boolean> {
  const earlier = await db
    .selectFrom("imports")
    .select("fingerprint")
    .where("task_id", "=", taskId)
    .where("source", "=", source)
    .execute();
  for (const { fingerprint } of earlier) if (await workspace.batches.find(db, taskId, fingerprint)) return true;
  return false;
}

async function remember(
  tx: Tx,
  task_id: string,
  plan: Plan,
  caller: Caller,
  { added, repeated }: Published,
): Promise<void> {
  const { fingerprint, source, sha256, mapping } = plan;
  // An agent that took the label for the input has put every label in test, which says nothing about any row.
  const tellsRowsApart = caller.kind === "person" || repeated <= added / 10;
  const shape = tellsRowsApart ? toJson({ input: mapping.input, input_as: mapping.input_as }) : null;
  await tx
    .insertInto("imports")
    .values({ task_id, fingerprint, source, shape, by_agent: caller.kind === "agent" ? 1 : 0 })
    .onConflict((on) => on.doNothing())
    .execute();
  if (caller.kind === "agent") return;
  const { sheet: _, ...reading } = plan.reading;
  const options = toJson(reading);
  await tx
    .insertInto("file_readings")
    .values({ sha256, options })
    .onConflict((on) => on.column("sha256").doUpdateSet({ options }))
    .execute();
}
