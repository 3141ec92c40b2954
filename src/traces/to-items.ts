import { chunksOf } from "../core/chunks.ts";
import { conflict, invalid } from "../core/errors.ts";
import { newId } from "../core/ids.ts";
import type { JsonObject } from "../core/json.ts";
import type { TracesAdded } from "../core/traces/traces.ts";
import type { ItemInput } from "../core/workspace/items.ts";
import { unwrapLoneColumn } from "../core/workspace/near-copies.ts";
import type { AppToolCall, Passage } from "../core/workspace/outputs.ts";
import type { Task } from "../core/workspace/tasks.ts";
import { projectOf } from "../operations/caller.ts";
import type { ReadContext } from "../operations/define.ts";
import { seesTest } from "../operations/seal.ts";
import { yieldBetween } from "../platform/yield-between.ts";
import { fromJson } from "../storage/json.ts";
import type { Db, Store, Tx } from "../storage/store.ts";
import type { NewItem, Workspace } from "../workspace/index.ts";
import { published, relativesOf } from "../workspace/items/read.ts";
import { compileSchema } from "../workspace/safe-schema.ts";
import { contentOf } from "./conventions/index.ts";
import { decideNow, linkedToOpen } from "./hold-back.ts";
import { spansOf, toTrace } from "./read.ts";
import { createReasons } from "./span.ts";
import type { TraceRow } from "./stores.ts";

const TRACES_PER_STEP = 50;
const BATCH_PREFIX = "traces";

export const NO_INPUT = "No span records an input. Turn on the capture of messages in your instrumentation.";
const ON_BOTH_SIDES =
  "The trace is held back, but agents can read one with the same input or session, so it fits neither in test nor outside it.";
const RELATIVE_IN_TEST = "Agents could read the trace, and its input or session is in the task's test split already.";

export interface ItemsRequest {
  /** An existing task, or the name of one to make. */
  task: Task | { name: string; project_id: string };
  /** Oldest first. For a caller that can't see test, those that are held back go into test unseen. */
  traces: AsyncIterable<TraceRow[]>;
  tags: string[];
}

export async function taskFor(
  { store, workspace }: { store: Store; workspace: Workspace },
  { task_id, new_task }: { task_id?: string; new_task?: { name: string; project_id?: string } },
  { db, caller }: ReadContext,
): Promise<ItemsRequest["task"]> {
  if (task_id && !new_task) return workspace.tasks.get(db, task_id);
  if (task_id || !new_task) throw invalid("Give either task_id or new_task.");
  const project = await store.write((tx) => workspace.projects.resolve(tx, projectOf(caller, new_task.project_id)));
  return { name: new_task.name, project_id: project.id };
}

/** Stages an item for each trace. `publish` shows them all at once, and `discard` belongs in a `finally`. */
export async function stageItems(
  { store, workspace }: { store: Store; workspace: Workspace },
  { task, traces, tags }: ItemsRequest,
  { db, caller, signal }: ReadContext,
): Promise<{ publish(tx: Tx): Promise<TracesAdded>; discard(): Promise<void> }> {
  const task_id = "id" in task ? task.id : newId("task");
  const schema = "id" in task ? task.input_schema : null;
  const problemWith = schema && (await compileSchema(schema));
  const { columns } = await workspace.datasets.describe(db, task_id, caller);
  const fingerprint = newId(BATCH_PREFIX);
  const known = new Set([fingerprint, ...(await batchesFromTraces(db, task_id))]);
  const reasons = createReasons();
  let already_present = 0;

  async function itemsOf(page: TraceRow[]): Promise<Array<{ trace_id: string; item: NewItem }>> {
    const rows = await decided(store, task.project_id, page);
    const present = await itemsOfTraces(
      db,
      rows.map(({ id }) => id),
    );
    const nearOpen = await linkedToOpen(db, task.project_id, rows);
    const links = rows.map(({ copy_hash, session }) => ({
      copy_hash: copy_hash ?? undefined,
      group: session && fromJson(session),
    }));
    const inTest = seesTest(caller)
      ? (await relativesOf(db, task_id, links)).filter(({ split }) => split === "test")
      : [];

    const made = [];
    for (const row of rows) {
      const { input: asked, output, session_id: group } = toTrace(row);
      const isOpen = row.agent_access === "open";
      // Nothing that such a caller is told may depend on a trace that it can't read, nor may its schema turn one away.
      const isSealed = !isOpen && !seesTest(caller);
      const skip = (reason: string): void => (isSealed ? undefined : reasons.add(reason));
      const input = asked && fitToColumns(asked, Object.keys(schema?.properties ?? {}), columns);
      const problem = input && !isSealed && (await problemWith?.(input));
      const isItem = present.some((item) => item.trace_id === row.id && item.task_id === task_id);
      const hasRelativeInTest = inTest.some((it) => it.copy_hash === row.copy_hash || (group && it.group === group));
      if (isItem) already_present += Number(!isSealed);
      else if (!input) skip(NO_INPUT);
      else if (!isOpen && nearOpen.has(row)) skip(ON_BOTH_SIDES);
      else if (isOpen && hasRelativeInTest) skip(RELATIVE_IN_TEST);
      else if (problem) skip(`The input doesn't fit the task's input schema: ${problem}.`);
      else {
        const place = { row: { hash: row.copy_hash ?? "", bucket: row.bucket ?? 0 }, group, fromOpenTrace: isOpen };
        const item: NewItem = { input, output, metadata: await metadataOf(db, row), tags, ...place };
        made.push({ trace_id: row.id, item: isSealed ? { ...item, split: "test" as const } : item });
      }
    }
    return made;
  }

  const batch = await workspace.batches.stage({ task_id, fingerprint, caller });
  try {
    for await (const page of traces) {
      for await (const rows of yieldBetween(chunksOf(page, TRACES_PER_STEP))) {
        signal.throwIfAborted();
        const made = await itemsOf(rows);
        const ids = await batch.add(made.map(({ item }) => item));
        const links = made.map(({ trace_id }, index) => ({ item_id: ids[index] ?? "", task_id, trace_id }));
        if (links.length > 0) await store.write((tx) => tx.insertInto("trace_items").values(links).execute());
      }
    }
  } catch (error) {
    await batch.discard();
    throw error;
  }

  return {
    discard: batch.discard,
    async publish(tx) {
      if (!("id" in task)) await workspace.tasks.create(tx, { id: task_id, ...task }, caller);
      const { added, counts } = await batch.publish(tx);
      const skipped = reasons.list();
      if (added + already_present === 0) {
        const why = skipped.map(({ message }) => message).join(" ") || "Check the filter.";
        throw invalid(`No trace makes an item. ${why}`);
      }
      // So that a task which is made of traces has something to score. One that exists may have a baseline of its own.
      if (!("id" in task)) await workspace.runConfigs.create(tx, { task_id, kind: "logged" }, caller);
      if ((await batchesFromTraces(tx, task_id)).some((other) => !known.has(other))) {
        throw conflict("Other traces were added to this task meanwhile, perhaps the same ones. Try again.");
      }
      return { task_id, counts, already_present, skipped };
    },
  };
}

/** A trace that becomes an item can't wait for its root span any longer. */
async function decided(store: Store, projectId: string, rows: TraceRow[]): Promise<TraceRow[]> {
  if (rows.every(({ bucket }) => bucket !== null)) return rows;
  const numbers = rows.map(({ number }) => number);
  await store.write((tx) => decideNow(tx, projectId, numbers));
  return tracesNumbered(store.db, numbers);
}

export const tracesNumbered = (db: Db, numbers: number[]): Promise<TraceRow[]> =>
  db.selectFrom("traces").selectAll().where("number", "in", numbers).orderBy("started_at").orderBy("number").execute();

/** A lone text takes the form that the task's inputs have, so that its prompts can name it. */
function fitToColumns(input: ItemInput, inSchema: string[], inItems: string[]): ItemInput {
  const [column, ...others] = inSchema.length > 0 ? inSchema : inItems;
  const text = unwrapLoneColumn(input);
  if (column === undefined || others.length > 0 || typeof text !== "string") return input;
  return column === "input" && inSchema.length === 0 ? text : { [column]: text };
}

/** The link back, and what a judge may need to see beside the output. They stay when the trace is deleted. */
async function metadataOf(db: Db, trace: TraceRow): Promise<JsonObject> {
  const steps = [];
  for await (const { record } of spansOf(db, trace)) {
    const span = fromJson(record);
    steps.push({ ...contentOf(span), start: span.start, end: span.end, name: span.name });
  }
  steps.sort((a, b) => a.start - b.start || a.end - b.end);
  const context: Passage[] = steps.flatMap(({ passages = [] }) => passages);
  const executed: AppToolCall[] = steps.flatMap(({ kind, tool, name, input, output }) =>
    kind === "tool" ? { name: tool ?? name, arguments: input, result: output } : [],
  );
  // Instrumentation of a provider's client sees what the model asks for, and not the tools themselves.
  const requested = steps.flatMap(({ kind, output_messages = [] }) =>
    kind === "llm" ? output_messages.flatMap(({ tool_calls }) => tool_calls) : [],
  );
  const tool_calls = executed.length > 0 ? executed : requested;
  return {
    trace_id: trace.id,
    ...(context.length > 0 && { logged_context: context }),
    ...(tool_calls.length > 0 && { logged_tool_calls: tool_calls }),
  };
}

export const itemsOfTraces = (db: Db, traceIds: string[]) =>
  published(db)
    .innerJoin("trace_items", "trace_items.item_id", "items.id")
    .select(["items.id", "items.task_id", "split", "trace_id"])
    .where("trace_id", "in", traceIds)
    .execute();

/** The task's published batches of items that come from traces. */
async function batchesFromTraces(db: Db, taskId: string): Promise<string[]> {
  const batches = await db
    .selectFrom("item_batches")
    .select("fingerprint")
    .where("task_id", "=", taskId)
    .where("state", "=", "published")
    .execute();
  return batches.flatMap(({ fingerprint }) => (fingerprint?.startsWith(`${BATCH_PREFIX}_`) ? fingerprint : []));
}
