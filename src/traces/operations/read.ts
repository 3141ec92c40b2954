import { z } from "zod";
import { Id } from "../../core/ids.ts";
import { pageOf, paging, placeIn, toPage } from "../../core/paging.ts";
import { Split } from "../../core/schemas.ts";
import { Span, SpanOutline, Trace, TraceFilter } from "../../core/traces/traces.ts";
import { projectOf } from "../../operations/caller.ts";
import { defineOperation, type Operations, type ReadContext } from "../../operations/define.ts";
import { seesTest } from "../../operations/seal.ts";
import type { Traces } from "../index.ts";
import { getSpan, getTrace, outlineOf, type Place, searchTraces, toListedTrace, toTrace } from "../read.ts";
import { readStore, type TraceRow } from "../stores.ts";
import { itemsOfTraces } from "../to-items.ts";

const TRACES_FOR_CHOICES = 1000;
const MOST_CHOICES = 50;

export const project_id = Id.optional().describe("By default the conversation's project, or the first.");
const inProject = Id.optional().describe("Needed only where several projects have a trace with this id.");

function placeOf(cursor: string): Place {
  const { key, id } = placeIn(cursor, Number.MAX_SAFE_INTEGER);
  return { started_at: key, number: placeIn(`${id}-0`, Number.MAX_SAFE_INTEGER).key };
}

export function traceReadOperations({ workspace }: Traces): Operations {
  /** The newest first. */
  async function* matching(
    { project_id, ...filter }: TraceFilter & { project_id?: string },
    { db, caller, signal }: ReadContext,
    after?: Place,
  ): AsyncGenerator<TraceRow> {
    const project = await workspace.projects.find(db, projectOf(caller, project_id));
    if (!project) return;
    for await (const page of searchTraces(db, {
      projectId: project.id,
      filter,
      viewer: caller,
      order: "newest",
      after,
    })) {
      signal.throwIfAborted();
      yield* page;
    }
  }

  return {
    list_traces: defineOperation({
      route: "GET /api/traces",
      summary:
        "List the traces of the user's app, newest first, with long texts cut. Agents get none that is held back.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({ project_id, ...TraceFilter.shape, ...paging }),
      output: pageOf(Trace),
      async run({ cursor, limit, ...filter }, context) {
        const rows: TraceRow[] = [];
        for await (const row of matching(filter, context, cursor === undefined ? undefined : placeOf(cursor))) {
          if (rows.push(row) > limit) break;
        }
        const page = toPage(rows, limit, ({ started_at, number }) => `${started_at}-${number}`);
        return { ...page, items: page.items.map(toListedTrace) };
      },
    }),

    count_traces: defineOperation({
      route: "GET /api/trace_count",
      summary: "Count the traces that match a filter. Agents count none that is held back.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({ project_id, ...TraceFilter.shape }),
      output: z.object({ count: z.number().int().describe("How many match.") }),
      async run(filter, context) {
        let count = 0;
        for await (const _ of matching(filter, context)) count++;
        return { count };
      },
    }),

    get_trace_overview: defineOperation({
      route: "GET /api/trace_overview",
      summary: "Get the names, services and models of the latest traces, to filter by, and how much is stored.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({ project_id }),
      output: z.object({
        names: z.array(z.string()).describe("The traces' names."),
        services: z.array(z.string()).describe("The services that sent them."),
        models: z.array(z.string()).describe("The models that they called."),
        stored: z
          .object({
            trace_count: z.number().int().describe("How many traces."),
            span_count: z.number().int().describe("How many spans."),
            bytes: z.number().int().describe("The size that counts towards the retention limit."),
          })
          .nullable()
          .describe("All that the project holds; null for agents."),
      }),
      async run({ project_id }, context) {
        const { db, caller } = context;
        const latest: Array<Pick<Trace, "name" | "service" | "models">> = [];
        for await (const row of matching({ project_id }, context)) {
          const { name, service, models } = toTrace(row);
          if (latest.push({ name, service, models }) >= TRACES_FOR_CHOICES) break;
        }
        const choices = (values: Array<string | null>): string[] =>
          [...new Set(values.flatMap((value) => value || []))].slice(0, MOST_CHOICES).sort();
        const project = await workspace.projects.find(db, project_id);
        return {
          names: choices(latest.map(({ name }) => name)),
          services: choices(latest.map(({ service }) => service)),
          models: choices(latest.flatMap(({ models }) => models)),
          stored: seesTest(caller) ? await readStore(db, project?.id ?? "") : null,
        };
      },
    }),

    get_trace: defineOperation({
      route: "GET /api/traces/{id}",
      summary: "Get a trace with its whole input and output, an outline of its spans, and the items made from it.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({ id: Id.describe("The trace's id."), project_id: inProject }),
      output: Trace.extend({
        spans: z.array(SpanOutline).describe("Each after its parent, and siblings in the order in which they ran."),
        items: z
          .array(
            z.object({
              id: Id.describe("The item's id."),
              task_id: Id.describe("Its task."),
              split: Split.describe("Its split."),
            }),
          )
          .describe("The items that were made from it."),
      }),
      async run({ id, project_id }, { db, caller }) {
        const row = await getTrace(db, id, project_id, caller);
        const items = (await itemsOfTraces(db, [id])).filter(({ split }) => caller.splits.includes(split));
        return { ...toTrace(row), spans: await outlineOf(db, row), items };
      },
    }),

    get_span: defineOperation({
      route: "GET /api/traces/{id}/spans/{span_id}",
      summary: "Get one span of a trace, with its messages, passages and attributes.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: z.object({
        id: Id.describe("The trace's id."),
        span_id: Id.describe("The span's id."),
        project_id: inProject,
      }),
      output: Span,
      run: async ({ id, span_id, project_id }, { db, caller }) =>
        getSpan(db, await getTrace(db, id, project_id, caller), span_id),
    }),
  };
}
