import { isJsonObject, type JsonObject } from "../../core/json.ts";
import { isTooDeep, MAX_JSON_DEPTH } from "../../core/limits.ts";
import { spansOfRequest } from "../../traces/otlp/request.ts";
import type { ReadSpan } from "../../traces/span.ts";
import { fieldsOf, foldName } from "./fields.ts";
import { spanOfLangfuseObservation, spansOfLangfuseTrace } from "./langfuse.ts";
import { spansOfLangSmithRun } from "./langsmith.ts";

export interface TraceFormat {
  /** As in "The file is …". */
  title: string;
  /** By the folded names of a row's fields. */
  fits(names: Set<string>): boolean;
  spansOf(row: JsonObject): Iterable<ReadSpan>;
}

const hasAll = (names: Set<string>, ...wanted: string[]): boolean => wanted.every((name) => names.has(name));

const LANGFUSE_TRACE_FIELDS =
  "sessionid userid projectid environment release bookmarked public htmlpath observations tags metadata totalcost".split(
    " ",
  );

const FORMATS: TraceFormat[] = [
  { title: "an OTLP export", fits: (names) => names.has("resourcespans"), spansOf: (row) => spansOfRequest(row) },
  {
    title: "a LangSmith export of runs",
    fits: (names) => hasAll(names, "runtype", "starttime"),
    spansOf: (row) => spansOfLangSmithRun(fieldsOf(row)),
  },
  {
    title: "a Langfuse export of observations",
    fits: (names) => hasAll(names, "id", "traceid", "starttime", "type"),
    spansOf: (row) => [spanOfLangfuseObservation(fieldsOf(row))],
  },
  {
    title: "a Langfuse export of traces",
    // Its scores have nearly the same fields, and a value.
    fits: (names) =>
      hasAll(names, "id", "timestamp", "name") &&
      ["input", "output", "observations"].some((name) => names.has(name)) &&
      !names.has("value") &&
      LANGFUSE_TRACE_FIELDS.filter((name) => names.has(name)).length >= 2,
    spansOf: (row) => spansOfLangfuseTrace(fieldsOf(row)),
  },
];

export function formatOf(names: Iterable<string>): TraceFormat | undefined {
  const folded = new Set(Array.from(names, foldName));
  return FORMATS.find(({ fits }) => fits(folded));
}

/** Where an API's answer, or the download of one trace or session, keeps its rows. */
const ENVELOPES = ["data", "runs", "trace", "traces", "observations"];

export function rowsIn(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  if (!isJsonObject(value) || formatOf(Object.keys(value))) return [value];
  const inner = ENVELOPES.filter((name) => typeof value[name] === "object" && value[name] !== null);
  return inner.length > 0 ? inner.flatMap((name) => value[name]) : [value];
}

/** A spreadsheet may have given these a decimal comma or a unit. */
const AMOUNTS = ["latency", "total_cost", "prompt_tokens", "completion_tokens"];

export function spansOfRow(row: unknown): Iterable<ReadSpan> {
  const format = isJsonObject(row) && formatOf(Object.keys(row));
  if (!isJsonObject(row) || !format) return [{ rejected: "The row is not a span, trace, observation or run." }];
  if (!("resourceSpans" in row) && isTooDeep(row)) {
    return [{ rejected: `The row is nested more than ${MAX_JSON_DEPTH} levels deep.` }];
  }
  const fields = fieldsOf(row);
  const garbled = AMOUNTS.find(
    (name) =>
      /\d/.test(String(fields[foldName(name)]).normalize("NFKC")) && Number.isNaN(Number(fields[foldName(name)])),
  );
  return garbled ? [{ rejected: `The row's ${garbled} is not a number written like 1234.5.` }] : format.spansOf(row);
}
