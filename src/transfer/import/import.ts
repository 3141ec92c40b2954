import { setImmediate } from "node:timers/promises";
import { invalid } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import type { ImportResult } from "../../core/transfer/imports.ts";
import { MAX_TAGS_PER_ITEM } from "../../core/workspace/items.ts";
import { type Caller, projectOf } from "../../operations/caller.ts";
import type { StagedContext } from "../../operations/define.ts";
import { seesTest } from "../../operations/seal.ts";
import { toJson } from "../../storage/json.ts";
import type { Tx } from "../../storage/store.ts";
import type { NewItem, Published, Workspace } from "../../workspace/index.ts";
import { openHistory } from "./history.ts";
import { type ImportPlan, SEPARATED } from "./plan.ts";
import { startReimport } from "./reimport.ts";

type Target = { task_id?: string; new_task?: { name: string; project_id?: string } };

/** Stages the plan's items in batches, and publishes them in one short transaction. */
export async function importItems(
  workspace: Workspace,
  plan: ImportPlan,
  { tags = [], ...target }: Target & { tags?: string[] },
  { db, caller, commit }: StagedContext<ImportResult>,
): Promise<ImportResult> {
  const { table, mapping, fingerprint } = plan;
  const task_id = target.task_id ?? newId("task");
  const hasItems = (await workspace.items.count(db, { task_id })) > 0;
  const history = await openHistory(db, task_id, plan, hasItems);
  const reimport = hasItems ? await startReimport(workspace, task_id, plan, history, { db, caller }) : undefined;
  const tagged = (item: NewItem): NewItem =>
    tags.length === 0 ? item : { ...item, tags: [...tags, ...(item.tags ?? [])].slice(0, MAX_TAGS_PER_ITEM) };

  const batch = await workspace.batches.stage({ task_id, fingerprint, caller });
  try {
    let [rows, open] = [0, 0];
    for await (const planned of plan.batches) {
      rows += planned.length;
      open += planned.filter(({ sealed }) => !sealed).length;
      const recalled = history.recall(planned);
      const fresh = reimport ? await reimport.filterNewRows(recalled) : recalled;
      history.note(fresh);
      // Planning a batch and placing it each take tens of milliseconds while their code is cold.
      await setImmediate();
      await batch.add(fresh.map(({ item }) => tagged(item)));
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
      await history.store(tx);
      const { added, counts, repeated, separated } = published;
      const apart = separated > 0 ? [{ message: SEPARATED, count: separated, lines: [] }] : [];
      const { updated, findings: changes } = (await reimport?.finish(tx, added)) ?? { updated: 0, findings: [] };
      return {
        task_id,
        file: table.file,
        mapping,
        added,
        counts,
        updated,
        already_present: rows - added - updated,
        repeated,
        skipped,
        warnings: [...warnings, ...apart, ...changes],
      };
    });
  } finally {
    await batch.discard();
  }
}

async function remember(
  tx: Tx,
  task_id: string,
  plan: ImportPlan,
  caller: Caller,
  { added, distinct }: Published,
): Promise<void> {
  const { fingerprint, source, sha256, mapping } = plan;
  // An agent that took the label for the input has put every label in test, which says nothing about any row.
  const tellsRowsApart = seesTest(caller) || added - distinct <= added / 10;
  const shape = tellsRowsApart ? toJson({ input: mapping.input, input_as: mapping.input_as }) : null;
  await tx
    .insertInto("imports")
    .values({ task_id, fingerprint, source, sha256, shape, by_agent: seesTest(caller) ? 0 : 1 })
    .onConflict((on) => on.doNothing())
    .execute();
  if (!seesTest(caller)) return;
  const { sheet: _, ...reading } = plan.reading;
  const options = toJson(reading);
  await tx
    .insertInto("file_readings")
    .values({ sha256, options })
    .onConflict((on) => on.column("sha256").doUpdateSet({ options }))
    .execute();
}
