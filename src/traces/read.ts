import { sql } from "kysely";
import { notFound } from "../core/errors.ts";
import { clip } from "../core/format.ts";
import { isJsonObject } from "../core/json.ts";
import type { Span, SpanOutline, Trace, TraceFilter } from "../core/traces/traces.ts";
import { inTreeOrder } from "../core/traces/tree.ts";
import { ItemInput } from "../core/workspace/items.ts";
import { inputGist } from "../core/workspace/template.ts";
import type { Viewer } from "../operations/caller.ts";
import { seesTest } from "../operations/seal.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Db } from "../storage/store.ts";
import type { Tables } from "../storage/tables/index.ts";
import type { TraceSummary } from "../storage/tables/traces.ts";
import { leavesOf, textsIn } from "../workspace/items/search.ts";
import { readPages } from "../workspace/read-pages.ts";
import { contentOf, inputOf, outputOf } from "./conventions/index.ts";
import { textOf } from "./conventions/messages.ts";
import { structured } from "./conventions/values.ts";
import type { TraceRow } from "./stores.ts";

const LISTED_CHARACTERS = 2000;
const OUTLINE_CHARACTERS = 200;
const LONG_SESSION = 500;

type SpanRow = Tables["spans"];
export type Place = Pick<TraceRow, "started_at" | "number">;

/** To a viewer that can't see test, a trace that is not open is one that doesn't exist. */
const isVisible = (viewer: Viewer, { agent_access }: TraceRow): boolean => seesTest(viewer) || agent_access === "open";

export function toTrace(row: TraceRow): Trace {
  const { label, session, input, output, error, models, start, end } = fromJson(row.summary);
  return {
    ...row,
    name: label?.value.name ?? "",
    service: label?.value.service ?? null,
    session_id: session?.value ?? null,
    input: input?.value ?? null,
    output: output?.value ?? null,
    error: error?.value ?? null,
    models,
    duration_ms: roundMs(end - start),
  };
}

const roundMs = (ms: number): number => Math.round(ms * 100) / 100;

function clipped(value: unknown): unknown {
  if (typeof value === "string") return clip(value, LISTED_CHARACTERS);
  if (Array.isArray(value)) return value.map(clipped);
  return isJsonObject(value) ? Object.fromEntries(Object.entries(value).map(([key, it]) => [key, clipped(it)])) : value;
}

/** With long texts cut, for a listing. */
export function toListedTrace(row: TraceRow): Trace {
  const { input, output, ...trace } = toTrace(row);
  return {
    ...trace,
    input: input && ItemInput.parse(clipped(input)),
    output: output && clip(output, LISTED_CHARACTERS),
  };
}

/** Without a project, the earliest that has a trace with this id. */
export async function getTrace(db: Db, id: string, projectId: string | undefined, viewer: Viewer): Promise<TraceRow> {
  const rows = await db
    .selectFrom("traces")
    .innerJoin("projects", "projects.id", "traces.project_id")
    .selectAll("traces")
    .where("traces.id", "=", id)
    .where("projects.deleted", "=", 0)
    .orderBy("projects.number")
    .execute();
  const row = rows.find((it) => it.project_id === (projectId ?? it.project_id) && isVisible(viewer, it));
  if (!row) throw notFound("trace", id);
  return row;
}

export interface Search {
  projectId: string;
  filter: TraceFilter;
  viewer: Viewer;
  order: "newest" | "oldest";
  /** A trace to start after. */
  after?: Place;
}

/** The matching traces, by when they started. A page may be empty, so that a reader can give up between any two reads. */
export async function* searchTraces(db: Db, search: Search): AsyncGenerator<TraceRow[]> {
  const { projectId, filter, viewer, order, after } = search;
  const [direction, beyond] = order === "newest" ? (["desc", sql`<`] as const) : (["asc", sql`>`] as const);
  const inSession = await tracesInSession(db, projectId, filter.session_id);
  if (inSession?.length === 0) return;
  const all = db.selectFrom("traces").selectAll();
  let traces = inSession ? all.where("number", "in", inSession) : all.where("project_id", "=", projectId);
  if (filter.since !== undefined) traces = traces.where("started_at", ">=", filter.since);
  if (filter.until !== undefined) traces = traces.where("started_at", "<", filter.until);
  const read = (last: Place | undefined = after, limit: number): Promise<TraceRow[]> =>
    (last ? traces.where(sql<boolean>`(started_at, number) ${beyond} (${last.started_at}, ${last.number})`) : traces)
      .orderBy("started_at", direction)
      .orderBy("number", direction)
      .limit(limit)
      .execute();

  const needle = filter.search?.toLowerCase();
  // The other conditions are not put to the database, where a rare match would make one read walk the whole table.
  for await (const page of readPages<TraceRow>(read)) {
    const rows: TraceRow[] = [];
    for (const row of page) {
      if (!isVisible(viewer, row) || !matches(row, filter)) continue;
      const isFound = !needle || mentions(row, needle) || (filter.in_spans && (await spansMention(db, row, needle)));
      if (isFound) rows.push(row);
    }
    yield rows;
  }
}

/** Their numbers, from the index of sessions. Undefined for a session so long that a walk through all is as quick. */
async function tracesInSession(db: Db, projectId: string, session: string | undefined): Promise<number[] | undefined> {
  if (session === undefined) return undefined;
  const traces = db.selectFrom("traces").select("number").where("project_id", "=", projectId);
  const rows = await traces.where("session", "=", toJson(session)).limit(LONG_SESSION).execute();
  return rows.length < LONG_SESSION ? rows.map(({ number }) => number) : undefined;
}

function matches(row: TraceRow, filter: TraceFilter): boolean {
  const { name, service, model, session_id, failed, min_duration_ms, agent_access } = filter;
  if (agent_access && row.agent_access !== agent_access) return false;
  if (session_id !== undefined && row.session !== toJson(session_id)) return false;
  if ((name ?? service ?? model ?? failed ?? min_duration_ms) === undefined) return true;
  const { label, models, error, start, end } = fromJson(row.summary);
  return (
    (name === undefined || label?.value.name === name) &&
    (service === undefined || label?.value.service === service) &&
    (model === undefined || models.includes(model)) &&
    (failed === undefined || failed === (error !== null)) &&
    end - start >= (min_duration_ms ?? 0)
  );
}

const has = (texts: Array<string | undefined>, needle: string): boolean =>
  texts.some((text) => text?.toLowerCase().includes(needle));

function mentions({ id, summary }: TraceRow, needle: string): boolean {
  if (id.toLowerCase() === needle) return true;
  // Parsing costs more than looking, and few traces pass this look.
  if (!has([summary], JSON.stringify(needle).slice(1, -1))) return false;
  const { label, session, input, output, error }: TraceSummary = fromJson(summary);
  return has([label?.value.name, session?.value, output?.value, error?.value, ...textsIn(input?.value ?? "")], needle);
}

async function spansMention(db: Db, trace: TraceRow, needle: string): Promise<boolean> {
  for await (const row of spansOf(db, trace)) {
    const { name, error, attributes, events } = fromJson(row.record);
    const values = [attributes, ...events.map((event) => event.attributes)].flatMap(Object.values).map(structured);
    if (has([name, error ?? "", ...leavesOf(values.map((value) => value ?? null))], needle)) return true;
  }
  return false;
}

/** In no useful order. */
export async function* spansOf(db: Db, { number }: TraceRow): AsyncGenerator<SpanRow> {
  const spans = db.selectFrom("spans").selectAll().where("trace_number", "=", number).orderBy("id");
  const read = (last: SpanRow | undefined, limit: number) =>
    (last ? spans.where("id", ">", last.id) : spans).limit(limit).execute();
  for await (const page of readPages(read)) yield* page;
}

function readSpan({ record: stored, ...row }: SpanRow, traceStart: number) {
  const record = fromJson(stored);
  const content = contentOf(record);
  const facts = {
    ...row,
    name: content.kind === "tool" ? (content.tool ?? record.name) : record.name,
    kind: content.kind,
    model: content.model ?? null,
    error: record.error,
    offset_ms: roundMs(record.start - traceStart),
    duration_ms: roundMs(record.end - record.start),
  };
  return { record, content, facts };
}

/** Each span after its parent, and siblings in the order in which they ran. */
export async function outlineOf(db: Db, trace: TraceRow): Promise<SpanOutline[]> {
  const { start } = fromJson(trace.summary);
  const spans: SpanOutline[] = [];
  for await (const row of spansOf(db, trace)) {
    const { content, facts } = readSpan(row, start);
    const input = content.input_messages?.at(-1)?.content ?? inputGist(inputOf(content) ?? "");
    const output = content.passages ? textOf(content.passages) : (outputOf(content) ?? "");
    spans.push({
      ...facts,
      name: clip(facts.name, OUTLINE_CHARACTERS),
      error: facts.error && clip(facts.error, OUTLINE_CHARACTERS),
      input: clip(input, OUTLINE_CHARACTERS),
      output: clip(output, OUTLINE_CHARACTERS),
    });
  }
  // OpenTelemetry for JavaScript rounds a start to the millisecond, so a quick step often ties with the one after it.
  spans.sort((a, b) => a.offset_ms - b.offset_ms || a.duration_ms - b.duration_ms);
  return inTreeOrder(spans).map(({ span }) => span);
}

export async function getSpan(db: Db, trace: TraceRow, id: string): Promise<Span> {
  const spans = db.selectFrom("spans").selectAll().where("trace_number", "=", trace.number);
  const row = await spans.where("id", "=", id).executeTakeFirst();
  if (!row) throw notFound("span in this trace", id);
  const { record, content, facts } = readSpan(row, fromJson(trace.summary).start);
  const { input = null, output = null, input_messages, output_messages, passages } = content;
  return {
    ...record,
    ...facts,
    input: input_messages ? null : input,
    output: output_messages || passages ? null : output,
    input_messages: input_messages ?? [],
    output_messages: output_messages ?? [],
    passages: passages ?? [],
  };
}
