import { canonicalJson } from "../../core/json.ts";
import type { Finding } from "../../core/transfer/imports.ts";
import { MAX_TAGS_PER_ITEM } from "../../core/workspace/items.ts";
import type { Caller } from "../../operations/caller.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { StoredItem, Workspace } from "../../workspace/index.ts";
import { contentOf, copyItems, replaceItems, setAsideName } from "../../workspace/items/replace.ts";
import { shortHash } from "../../workspace/split.ts";
import { parseCell } from "../read/cells.ts";
import { findColumn } from "../read/names.ts";
import { rootOf } from "../read/paths.ts";
import { aboutFile, createFindings } from "./findings.ts";
import type { History, Recalled } from "./history.ts";
import type { ImportPlan } from "./plan.ts";
import { filledIn } from "./present.ts";
import { idOf } from "./row-ids.ts";

const UPDATED = "The task had an item with the row's id and other values. It now has the row's.";

/** Rows that change the item which has their id. */
export interface Corrections {
  /** The item that each row is, by its id. */
  find(rows: Recalled[]): Promise<Array<StoredItem | undefined>>;
  /** Notes what the row changes. False where the item has been edited here and the row has not, so the edit stays. */
  consider(row: Recalled, item: StoredItem): boolean;
  store(tx: Tx): Promise<{ updated: number; findings: Finding[] }>;
}

const valuesOf = (item: Recalled["item"]): string => {
  const { tags: _, group: __, metadata, ...content } = contentOf(item);
  return canonicalJson([content, filledIn(metadata)]);
};

/** An item's id is in its metadata, where every import keeps the columns that have no other role. */
async function itemsById({ items }: Workspace, db: Db, task_id: string, column: string, inFile: Map<string, number>) {
  const found = new Map<string, { id: string; sameInput: boolean } | null>();
  for await (const page of items.pages(db, { task_id })) {
    for (const { id, metadata, copy_hash } of page) {
      // The fields of a column called metadata are the item's own.
      const all: Record<string, unknown> = { metadata, ...metadata };
      const root = rootOf(Object.keys(all), column);
      const value = all[findColumn(Object.keys(all), root) ?? root] ?? null;
      const rowId = idOf({ line: 0, cells: new Map([[root, parseCell(JSON.stringify(value))]]) }, column);
      const input = inFile.get(rowId);
      if (input !== undefined)
        found.set(rowId, found.has(rowId) ? null : { id, sameInput: input === shortHash(copy_hash) });
    }
  }
  return found;
}

export async function startCorrections(
  workspace: Workspace,
  taskId: string,
  { mapping, table }: ImportPlan,
  { column, inputs }: NonNullable<ImportPlan["ids"]>,
  { db, caller, history }: { db: Db; caller: Caller; history: History },
): Promise<Corrections> {
  const byId = await itemsById(workspace, db, taskId, column, await inputs());
  const matches = [...byId.values()].filter((match) => match !== null);
  // Two unrelated files may both number their rows from 1, and neither must overwrite the other unasked.
  const isSameData = Boolean(mapping.id) || matches.filter((it) => it.sameInput).length > matches.length / 2;
  const changed = new Map<string, Recalled>();
  const findings = createFindings();

  return {
    async find(rows) {
      const ids = rows.map(({ row }) => {
        const match = byId.get(idOf(row, column));
        return match && (isSameData || match.sameInput) ? match.id : undefined;
      });
      const items = await workspace.items.getMany(
        db,
        ids.filter((id) => id !== undefined),
        caller,
      );
      const stored = new Map(items.map((item) => [item.id, item]));
      return rows.map(({ item: { output = null } }, at) => {
        const item = stored.get(ids[at] ?? "");
        // Another system's output for the same question stands beside the first.
        const isOtherOutput = item && item.output !== null && output !== null && item.output !== output;
        return isOtherOutput && !mapping.id ? undefined : item;
      });
    },

    consider(row, item) {
      if (valuesOf(row.item) === valuesOf(item)) return true;
      if (row.earlier !== "never" && !history.isAsImported(item)) return false;
      changed.set(item.id, row);
      findings.add(UPDATED, row.row.line);
      return true;
    },

    async store(tx) {
      const items = await workspace.items.getMany(tx, [...changed.keys()], caller);
      const edited = items.filter((item) => !history.isAsImported(item));
      if (edited.length > 0) {
        const { name, project_id } = await workspace.tasks.get(tx, taskId);
        const beside = { name: setAsideName(name), project_id };
        const earlier = (await workspace.tasks.list(tx)).find(
          (it) => it.name === beside.name && it.project_id === project_id,
        );
        await copyItems(
          workspace,
          tx,
          (earlier ?? (await workspace.tasks.create(tx, beside, caller))).id,
          edited,
          caller,
        );
        const message = `The item had been edited here too. That version is kept in the task "${beside.name}".`;
        for (const { id } of edited) findings.add(message, changed.get(id)?.row.line);
      }
      const replacements = items.map((before) => {
        const { tags, group, ...content } = contentOf(changed.get(before.id)?.item ?? before);
        const allTags = [...new Set([...before.tags, ...tags])].slice(0, MAX_TAGS_PER_ITEM);
        return { before, changes: { ...content, tags: allTags, group: group ?? before.group } };
      });
      await replaceItems(tx, taskId, replacements, caller);
      const unrelated = `Most rows of ${table.file} that share their ${column} with an item have another input, so those were added as new. To have them replace the items, choose ${column} as the id column (--id-column).`;
      const notes = isSameData || matches.length === 0 ? [] : [aboutFile(unrelated)];
      return { updated: items.length, findings: [...notes, ...findings.list()] };
    },
  };
}
