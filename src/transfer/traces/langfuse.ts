// Langfuse's traces and observations, from its tables, its API and its bulk export. They become spans with the
// attributes that its own SDKs send over OTLP.
import { isJsonObject, type JsonObject, parseJson } from "../../core/json.ts";
import { firstAmount, firstText, objectIn, structured } from "../../traces/conventions/values.ts";
import type { ReadSpan } from "../../traces/span.ts";
import { fieldsOf, idOf, NO_ID, NO_TIME, timeOf, withoutAbsent } from "./fields.ts";

/** A trace has an input and an output of its own, and so is a span. Its observations may come in another file. */
const TRACE_SPAN_ID = "trace";

/** An export can hold a text as JSON, quotes and all. */
function unquoted(value: unknown): unknown {
  const inner = typeof value === "string" && /^".*"$/s.test(value) ? parseJson(value) : undefined;
  return typeof inner === "string" ? inner : value;
}

const commonAttributes = (row: JsonObject): JsonObject => ({
  "langfuse.observation.input": unquoted(row.input),
  "langfuse.observation.output": unquoted(row.output),
  "langfuse.observation.metadata": structured(row.metadata),
  "langfuse.trace.tags": structured(row.tags),
  "langfuse.environment": row.environment,
  "session.id": row.sessionid,
  "user.id": row.userid,
});

export function* spansOfLangfuseTrace(row: JsonObject): Generator<ReadSpan> {
  const [trace_id, start] = [idOf(row.id), timeOf(row.timestamp)];
  if (!trace_id) return yield { rejected: NO_ID };
  if (start === undefined) return yield { rejected: NO_TIME };
  const total = firstAmount(row.totalcost);
  const attributes = withoutAbsent({
    ...commonAttributes(row),
    "langfuse.observation.cost_details": total ? { total } : undefined,
  });
  const end = start + 1000 * Math.min(firstAmount(row.latency) ?? 0, 1e6);
  const record = { name: firstText(row.name) ?? "", start, end, error: null, attributes, resource: {}, events: [] };
  yield { trace_id, id: TRACE_SPAN_ID, parent_id: null, record };
  // A listing has only their ids.
  const observations = Array.isArray(row.observations) ? row.observations.filter(isJsonObject) : [];
  for (const observation of observations)
    yield spanOfLangfuseObservation({ traceid: row.id, ...fieldsOf(observation) });
}

export function spanOfLangfuseObservation(row: JsonObject): ReadSpan {
  const [trace_id, id, start] = [idOf(row.traceid), idOf(row.id), timeOf(row.starttime)];
  if (!trace_id || !id) return { rejected: NO_ID };
  if (start === undefined) return { rejected: NO_TIME };
  const usage = { ...objectIn(row.usage), ...objectIn(row.usagedetails) };
  const input = firstAmount(usage.input, row.inputusage, row.prompttokens);
  const output = firstAmount(usage.output, row.outputusage, row.completiontokens);
  const total = firstAmount(objectIn(row.costdetails).total, row.totalcost, row.calculatedtotalcost);
  const attributes = withoutAbsent({
    ...commonAttributes(row),
    "langfuse.observation.type": row.type,
    "langfuse.observation.model.name": row.model ?? row.providedmodelname,
    "langfuse.observation.model.parameters": structured(row.modelparameters),
    // It writes zeros for what it didn't measure.
    "langfuse.observation.usage_details": input || output ? withoutAbsent({ input, output }) : undefined,
    "langfuse.observation.cost_details": total ? { total } : undefined,
  });
  const error = firstText(row.level)?.toUpperCase() === "ERROR" ? (firstText(row.statusmessage) ?? "Failed") : null;
  const end = Math.max(start, timeOf(row.endtime) ?? start);
  const record = { name: firstText(row.name) ?? "", start, end, error, attributes, resource: {}, events: [] };
  return { trace_id, id, parent_id: idOf(row.parentobservationid) ?? TRACE_SPAN_ID, record };
}
