import { z } from "zod";
import { chunksOf } from "../../core/chunks.ts";
import { invalid } from "../../core/errors.ts";
import { Id } from "../../core/ids.ts";
import { Name } from "../../core/schemas.ts";
import { TraceFilter, TracesAdded } from "../../core/traces/traces.ts";
import { Tags } from "../../core/workspace/items.ts";
import { projectOf, SYSTEM } from "../../operations/caller.ts";
import { defineOperation, type Operations, type ReadContext } from "../../operations/define.ts";
import { seesTest } from "../../operations/seal.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import type { Traces } from "../index.ts";
import { getTrace, searchTraces } from "../read.ts";
import { deleteTraces, type TraceRow } from "../stores.ts";
import { stageItems, taskFor } from "../to-items.ts";
import { project_id } from "./read.ts";

const TRACES_PER_DELETE = 50;

const Chosen = z.object({
  ids: z.array(Id).min(1).max(1000).optional().describe("The traces."),
  filter: TraceFilter.optional().describe("Instead of ids: the traces that match. An empty filter matches all."),
});

/** Oldest first. */
async function* chosenTraces(
  projectId: string,
  { ids, filter }: z.infer<typeof Chosen>,
  { db, caller }: ReadContext,
): AsyncGenerator<TraceRow[]> {
  if ((ids === undefined) === (filter === undefined)) throw invalid("Give either ids or filter.");
  if (filter) {
    const search = { projectId, filter, viewer: caller, order: "oldest" } as const;
    // An agent may fill test without seeing it, as from a file. A filter that it could use to ask about the traces
    // that are held back, by how many it adds, takes none of them. Nor does a name that it only guesses.
    const fillsTest = !seesTest(caller) && Object.keys(filter).every((key) => key === "name");
    const viewer = fillsTest && (await hasAny(searchTraces(db, search))) ? SYSTEM : caller;
    return yield* searchTraces(db, { ...search, viewer });
  }
  const rows: TraceRow[] = [];
  for await (const id of yieldBetween(new Set(ids))) rows.push(await getTrace(db, id, projectId, caller));
  yield rows.sort((a, b) => a.started_at - b.started_at);
}

async function hasAny(pages: AsyncIterable<TraceRow[]>): Promise<boolean> {
  for await (const page of pages) if (page.length > 0) return true;
  return false;
}

export const traceChangeOperations = (traces: Traces): Operations => ({
  add_items_from_traces: defineOperation({
    route: "POST /api/traces/items",
    summary:
      "Make an item of each chosen trace, with its output as the logged output. Only held-back traces can go to test; an agent's call takes them too if its filter is empty or only a name.",
    role: "member",
    agent: "allow",
    effect: "staged",
    status: 201,
    input: Chosen.extend({
      task_id: Id.optional().describe("The task that gets the items. The traces are those of its project."),
      new_task: z
        .strictObject({ name: Name.describe("Its name."), project_id })
        .optional()
        .describe("In place of task_id: a task to make, if any trace makes an item."),
      tags: Tags.default([]).describe("Tags for every item."),
    }),
    output: TracesAdded,
    async run({ tags, ids, filter, ...target }, context) {
      const task = await taskFor(traces, target, context);
      const chosen = chosenTraces(task.project_id, { ids, filter }, context);
      const staged = await stageItems(traces, { task, traces: chosen, tags }, context);
      return context.commit(staged.publish).finally(staged.discard);
    },
  }),

  delete_traces: defineOperation({
    route: "POST /api/traces/delete",
    summary: "Delete traces. The items that were made from them stay.",
    role: "member",
    agent: "deny",
    effect: "staged",
    input: Chosen.extend({ project_id }),
    output: z.object({ deleted: z.number().int().describe("How many were deleted.") }),
    async run({ project_id, ...chosen }, context) {
      const project = await traces.workspace.projects.find(context.db, projectOf(context.caller, project_id));
      let deleted = 0;
      for await (const page of chosenTraces(project?.id ?? "", chosen, context)) {
        for await (const rows of yieldBetween(chunksOf(page, TRACES_PER_DELETE))) {
          const numbers = rows.map(({ number }) => number);
          deleted += await traces.store.write((tx) => deleteTraces(tx, project?.id ?? "", numbers));
        }
      }
      return { deleted };
    },
  }),
});
