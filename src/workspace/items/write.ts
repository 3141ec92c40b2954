import { chunksOf } from "../../core/chunks.ts";
import type { Clock } from "../../core/clock.ts";
import { conflict, invalid, type UserError } from "../../core/errors.ts";
import { canonicalJson } from "../../core/json.ts";
import { type Item, type ItemInput, MAX_TAGS_PER_ITEM } from "../../core/workspace/items.ts";
import type { Task } from "../../core/workspace/tasks.ts";
import type { Caller } from "../../operations/caller.ts";
import { seesTest, visibleSplits } from "../../operations/seal.ts";
import { toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import { compileSchema } from "../safe-schema.ts";
import { copyHash, inputHash } from "../split.ts";
import { BATCH_POSITIONS, linksOf, type NewItem, openBatch } from "./batch.ts";
import { createClusters } from "./clusters.ts";
import * as datasets from "./datasets.ts";
import { get, getMany, relativesOf } from "./read.ts";
import { type ItemRow, type StoredItem, tagIndexer, toRow } from "./rows.ts";
import { createTally } from "./tally.ts";

export type ItemEdit = Partial<Omit<Item, "id" | "task_id" | "split" | "revision" | "synthetic">>;

export async function checkInputs(task: Task, inputs: ItemInput[]): Promise<void> {
  if (!task.input_schema) return;
  const problemWith = await compileSchema(task.input_schema);
  for (const [index, input] of inputs.entries()) {
    const problem = await problemWith(input);
    const name = inputs.length > 1 ? `The input of item ${index + 1}` : "The input";
    if (problem) throw invalid(`${name} doesn't fit the task's input schema: ${problem}.`);
  }
}

export async function add(
  tx: Tx,
  clock: Clock,
  task_id: string,
  items: NewItem[],
  caller: Caller,
): Promise<StoredItem[]> {
  for (const { split } of items) visibleSplits(caller, split);
  const batch = await openBatch(tx, clock, { task_id, caller, outsideTest: !seesTest(caller) });
  const clusters = createClusters();
  const linked = items.map((item) => ({ ...item, ...linksOf(item) }));
  for (const item of linked) clusters.add(item);
  const insert = await batch.prepare(
    tx,
    linked.map((item) => ({ ...item, cluster: clusters.of(item) })),
  );
  const added = await insert(tx);
  await batch.publish(tx);
  return added;
}

/** An item keeps its split, unless its new input or group is one that the task already has. */
export async function edit(tx: Tx, before: StoredItem, changes: ItemEdit, caller: Caller): Promise<StoredItem> {
  const { id, task_id } = before;
  const { input, group } = changes;
  const hashes = input === undefined ? before : { input_hash: inputHash(input), copy_hash: copyHash(input) };
  const { input_hash, copy_hash } = hashes;
  const newLinks = {
    copy_hash: copy_hash === before.copy_hash ? undefined : copy_hash,
    group: group === before.group ? null : group,
  };
  const relatives = await relativesOf(tx, task_id, [newLinks]);
  const relative = relatives.find(({ split }) => visibleSplits(caller).includes(split));
  await rewrite(tx, { task_id, ids: [id], caller }, (item) => {
    const edited = withChanges(item, changes);
    if (relative) [edited.split, edited.bucket] = [relative.split, relative.bucket];
    if (input === undefined || input_hash === item.input_hash) return edited;
    return { ...edited, input_hash, copy_hash, ...(!seesTest(caller) && { origin: "agent", synthetic: true }) };
  });
  return get(tx, id, caller);
}

/** Its hashes and its split are left as they are. */
export function withChanges(item: StoredItem, changes: ItemEdit): StoredItem {
  const edited = { ...item, ...changes, tags: [...new Set(changes.tags ?? item.tags)] };
  if (contentOf(edited) !== contentOf(item)) edited.revision++;
  if (changes.confirmed === undefined && labelOf(edited) !== labelOf(item)) edited.confirmed = false;
  return edited;
}

/** Their splits stay. */
export async function setGroups(tx: Tx, taskId: string, idsByGroup: Map<string, string[]>): Promise<void> {
  await datasets.lock(tx, taskId);
  for (const [group, ids] of idsByGroup) {
    for (const chunk of chunksOf(ids)) {
      await tx
        .updateTable("items")
        .set({ group: toJson(group) })
        .where("id", "in", chunk)
        .execute();
    }
  }
}

// The order of columns counts, because an input with no template is sent as its JSON.
const labelOf = ({ input, expected, also_accepted }: Item): string => JSON.stringify([input, expected, also_accepted]);

const contentOf = (item: Item): string => labelOf(item) + canonicalJson([item.output, item.checks, item.metadata]);

export function retag(item: StoredItem, add: string[], remove: string[]): StoredItem {
  const tags = [...new Set([...item.tags.filter((tag) => !remove.includes(tag)), ...add])];
  if (tags.length > MAX_TAGS_PER_ITEM)
    throw invalid(`An item has at most ${MAX_TAGS_PER_ITEM} tags. Remove some first.`);
  return sameTags(tags, item.tags) ? item : { ...item, tags };
}

const sameTags = (a: string[], b: string[]): boolean => a.length === b.length && a.every((tag) => b.includes(tag));

export const openTraceInTest = (itemId: string): UserError =>
  conflict(
    `The item ${itemId} comes from a trace that agents could read, so neither it nor its group and near copies can go to test. Use traces that are held back.`,
  );

/** Returns the item as it should be, the same object to leave it alone, or null to delete it. */
export type Rewrite = (item: StoredItem) => StoredItem | null;

export interface Changes {
  changed: number;
  /** How many of them bring an input into test. */
  intoTest: number;
}

/** The one way that published items change, which keeps the counts and the tags' index in step. */
export async function rewrite(
  tx: Tx,
  { task_id, ids, caller }: { task_id: string; ids: string[]; caller: Caller },
  change: Rewrite,
): Promise<Changes> {
  const record = await datasets.lock(tx, task_id);
  const items = (await getMany(tx, ids, caller)).filter((item) => item.task_id === task_id);
  const changes = items
    .map((before) => ({ before, after: change(before) }))
    .filter(({ before, after }) => before !== after);
  const tally = createTally();
  let newTestItems = 0;
  for (const { before, after } of changes) {
    tally.count(before, -1);
    if (!after) continue;
    if (after.split === "test" && before.origin === "open_trace") throw openTraceInTest(before.id);
    tally.count(after, 1);
    if (after.split === "test" && (before.split !== "test" || before.copy_hash !== after.copy_hash)) newTestItems++;
    const columns = changedColumns(toRow(before), toRow(after));
    if (Object.keys(columns).length > 0)
      await tx.updateTable("items").set(columns).where("id", "=", after.id).execute();
  }
  await reindexTags(
    tx,
    changes.flatMap(({ before, after }) => (after && !sameTags(before.tags, after.tags) ? after : [])),
  );
  await remove(
    tx,
    task_id,
    changes.flatMap(({ before, after }) => (after ? [] : before)),
  );
  await record({ tally, newTestItems });
  return { changed: changes.length, intoTest: newTestItems };
}

/** Setting a column rewrites its indexes, even to the same value. */
function changedColumns(before: Record<string, unknown>, after: ItemRow): Partial<ItemRow> {
  return Object.fromEntries(Object.entries(after).filter(([column, value]) => before[column] !== value));
}

async function reindexTags(tx: Tx, items: StoredItem[]): Promise<void> {
  if (items.length === 0) return;
  await tx
    .deleteFrom("item_tags")
    .where(
      "item_id",
      "in",
      items.map(({ id }) => id),
    )
    .execute();
  await tagIndexer()(tx, items);
}

/** A batch goes with its last item, so that its file can be imported again. */
async function remove(tx: Tx, taskId: string, items: StoredItem[]): Promise<void> {
  if (items.length === 0) return;
  await tx
    .deleteFrom("items")
    .where(
      "id",
      "in",
      items.map(({ id }) => id),
    )
    .execute();
  const batches = new Map(items.map(({ batch_id, position }) => [batch_id, position - (position % BATCH_POSITIONS)]));
  for (const [id, first_position] of batches) {
    const left = await itemsOfBatch(tx, { task_id: taskId, first_position }).limit(1).execute();
    if (left.length === 0) await tx.deleteFrom("item_batches").where("id", "=", id).execute();
  }
}

export const itemsOfBatch = (db: Db, { task_id, first_position }: { task_id: string; first_position: number }) =>
  db
    .selectFrom("items")
    .select("id")
    .where("task_id", "=", task_id)
    .where("position", ">=", first_position)
    .where("position", "<", first_position + BATCH_POSITIONS);
