import { allOf } from "../../src/core/paging.ts";

export const START = Date.UTC(2026, 0, 1);

export const traceId = (number: number) => (number + 1).toString(16).padStart(32, "0");
export const spanId = (number: number) => (number + 1).toString(16).padStart(16, "0");

function anyValue(value) {
  if (typeof value === "string") return { stringValue: value };
  if (typeof value === "boolean") return { boolValue: value };
  if (typeof value === "number") return Number.isInteger(value) ? { intValue: String(value) } : { doubleValue: value };
  return Array.isArray(value)
    ? { arrayValue: { values: value.map(anyValue) } }
    : { kvlistValue: { values: pairs(value) } };
}

const pairs = (attributes: object) =>
  Object.entries(attributes).flatMap(([key, value]) => (value === undefined ? [] : { key, value: anyValue(value) }));

/** A span in OTLP's JSON. Span 0 of a trace is its root, and by default the parent of the others. */
export function span(trace: number, number: number, attributes = {}, options = {}) {
  const {
    parent = number === 0 ? undefined : 0,
    from = number * 10,
    to = 1000 - number * 10,
    events = [],
    ...rest
  } = options;
  const nanoseconds = (ms: number) => `${START + trace * 1000 + ms}000000`;
  return {
    traceId: traceId(trace),
    spanId: spanId(number),
    parentSpanId: parent === undefined ? "" : spanId(parent),
    name: number === 0 ? "answer" : "step",
    startTimeUnixNano: nanoseconds(from),
    endTimeUnixNano: nanoseconds(to),
    attributes: pairs(attributes),
    events: events.map(([name, attributes]) => ({ name, attributes: pairs(attributes) })),
    ...rest,
  };
}

export const exportOf = (spans: object[]) => ({
  resourceSpans: [{ resource: { attributes: pairs({ "service.name": "bot" }) }, scopeSpans: [{ spans }] }],
});

/** A trace of one span: `Question 7` and `Answer 7`, unless the attributes say otherwise. */
export const exchange = (number: number, attributes = {}, options = {}) =>
  span(number, 0, { "input.value": `Question ${number}`, "output.value": `Answer ${number}`, ...attributes }, options);

export const exchanges = (count: number, attributesOf = (_number: number) => ({})) =>
  Array.from({ length: count }, (_, number) => exchange(number, attributesOf(number)));

/** A call to a model in the GenAI conventions, at $0.15 and $0.60 for a million tokens. */
export const modelCall = (question: string, answer: string) => ({
  "gen_ai.operation.name": "chat",
  "gen_ai.provider.name": "openai",
  "gen_ai.request.model": "gpt-4o-mini",
  "gen_ai.input.messages": JSON.stringify([{ role: "user", parts: [{ type: "text", content: question }] }]),
  "gen_ai.output.messages": JSON.stringify([{ role: "assistant", parts: [{ type: "text", content: answer }] }]),
  "gen_ai.usage.input_tokens": 1000,
  "gen_ai.usage.output_tokens": 100,
});

export const post = (app, body, headers = {}) =>
  app.request("/v1/traces", { method: "POST", body, headers: { "content-type": "application/json", ...headers } });

/** Returns the body of a 200. */
export async function send(app, spans: object[], headers = {}) {
  const response = await post(app, JSON.stringify(exportOf(spans)), headers);
  if (response.status !== 200) throw new Error(`${response.status}: ${await response.text()}`);
  return response.json();
}

export const allTraces = (app, filter = {}) =>
  allOf((cursor) => app.call("list_traces", { ...filter, cursor, limit: 500 }));

export const allItems = (app, task_id: string) =>
  allOf((cursor) => app.call("list_items", { task_id, cursor, limit: 500 }));

export const storedIn = async (app, project_id?: string) =>
  (await app.call("get_trace_overview", { project_id })).stored;

/** What an exporter needs to reach the app, as the Traces page gives it. */
export const exporterEnv = (app, key: string) => ({
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${app.url()}/v1/traces`,
  OTEL_EXPORTER_OTLP_TRACES_HEADERS: `Authorization=Bearer%20${key}`,
});

/** A model script for the example apps: it looks an order up, and otherwise repeats the article that it is given. */
export function supportModel(request) {
  const number = request.lastText.match(/order (\d+)/)?.[1];
  if (request.toolResults.length > 0) return "It has shipped.";
  if (number) return { calls: [{ name: "findOrder", arguments: { number: Number(number) } }] };
  return request.system.split("\n").at(-1) || "Within 30 days.";
}
