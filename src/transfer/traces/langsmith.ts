// LangSmith's runs, from its SDKs, its API and its bulk export. They become spans with OpenInference's attributes.
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import { firstAmount, firstText, objectIn, structured } from "../../traces/conventions/values.ts";
import type { ReadSpan } from "../../traces/span.ts";
import { fieldsOf, idOf, NO_ID, NO_TIME, timeOf, withoutAbsent } from "./fields.ts";

export function* spansOfLangSmithRun(row: JsonObject): Generator<ReadSpan> {
  yield spanOf(row);
  const inherited = { traceid: row.traceid ?? row.id ?? row.runid, parentrunid: row.id ?? row.runid };
  for (const child of Array.isArray(row.childruns) ? row.childruns.filter(isJsonObject) : []) {
    yield* spansOfLangSmithRun({ ...inherited, ...fieldsOf(child) });
  }
}

function spanOf(row: JsonObject): ReadSpan {
  const [id, parent_id, start] = [idOf(row.id ?? row.runid), idOf(row.parentrunid) ?? null, timeOf(row.starttime)];
  // A trace's id is that of its root run, with which every run's dotted_order begins.
  const root = firstText(row.dottedorder)?.match(/^[^Z]+Z([^.]+)/)?.[1];
  const trace_id = idOf(row.traceid ?? root) ?? (parent_id ? undefined : id);
  if (!trace_id || !id) return { rejected: NO_ID };
  if (start === undefined) return { rejected: NO_TIME };

  const extra = objectIn(row.extra);
  const metadata = { ...objectIn(extra.metadata), ...objectIn(row.metadata) };
  const usage = objectIn(metadata.usage_metadata ?? objectIn(row.outputs).usage_metadata);
  const attributes = withoutAbsent({
    "openinference.span.kind": row.runtype,
    "input.value": structured(row.inputs),
    "output.value": structured(row.outputs),
    "llm.provider": metadata.ls_provider,
    "llm.model_name": metadata.ls_model_name ?? objectIn(extra.invocation_params).model,
    "llm.token_count.prompt": firstAmount(row.prompttokens, usage.input_tokens) || undefined,
    "llm.token_count.completion": firstAmount(row.completiontokens, usage.output_tokens) || undefined,
    "llm.cost.total": firstAmount(row.totalcost) || undefined,
    // A run's own session_id names its project. A conversation is named in its metadata.
    "session.id": metadata.session_id ?? metadata.thread_id ?? metadata.conversation_id,
    "tag.tags": structured(row.tags),
    metadata,
  });
  const [end, error] = [Math.max(start, timeOf(row.endtime) ?? start), firstText(row.error) ?? null];
  const record = { name: firstText(row.name) ?? "", start, end, error, attributes, resource: {}, events: [] };
  return { trace_id, id, parent_id, record };
}
