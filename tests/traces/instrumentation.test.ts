// @module-tag slow
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { describe, expect, test } from "vitest";
import { storageFull } from "../../src/storage/store.ts";
import { startApp } from "../support/app.ts";
import { startModel } from "../support/model.ts";
import { watchProcess } from "../support/process.ts";
import { allTraces, exporterEnv, supportModel } from "./support.ts";

const PYTHON = resolve(process.env.WHETSTONE_TEST_PYTHON ?? "node_modules/.cache/python/bin/python");
const noPython = !existsSync(PYTHON);
if (noPython && process.env.CI) throw new Error(`There is no ${PYTHON}, and CI must run every suite.`);
if (noPython) process.stderr.write("Skipped: the tests of Python's instrumentation. See CONTRIBUTING.md.\n");

async function runInstrumented(command: string, args: string[], env = {}) {
  const [app, model] = [await startApp(), await startModel(supportModel)];
  const { key } = await app.call("create_trace_key");
  const settings = {
    ...exporterEnv(app, key),
    OPENAI_BASE_URL: model.url,
    OPENAI_API_KEY: "none",
    MODEL: "gpt-4o-mini",
  };
  const { code, stdout, stderr } = await watchProcess(spawn(command, args, { env: { ...settings, ...env } })).ended;
  expect(code, stderr).toBe(0);
  return { app, stdout, traces: (await allTraces(app)).toReversed() };
}

async function spansOf(app, { id }) {
  const { spans } = await app.call("get_trace", { id });
  return Promise.all(spans.map((span) => app.call("get_span", { id, span_id: span.id })));
}

test("the Node example's traces have its questions, answers, passages, tool calls and cost", {
  tags: "smoke",
}, async () => {
  const { app, traces } = await runInstrumented(process.execPath, ["examples/traced-node/app.mjs"]);
  expect(traces).toHaveLength(8);
  expect(traces[0]).toMatchObject({
    name: "answer",
    service: "support-bot",
    session_id: "chat-1",
    input: "Where is order 1042?",
    output: "It has shipped.",
    models: ["gpt-4o-mini"],
  });
  const spans = await spansOf(app, traces[0]);
  const ofKind = (kind: string) => spans.filter((span) => span.kind === kind);
  expect(spans.map(({ kind }) => kind).sort()).toEqual(["chain", "llm", "llm", "other", "retriever", "tool"]);
  expect(ofKind("tool")).toMatchObject([{ name: "findOrder", input: { number: 1042 }, output: { status: "shipped" } }]);
  const [first, second] = ofKind("llm");
  expect(first.output_messages[0].tool_calls).toEqual([{ name: "findOrder", arguments: { number: 1042 } }]);
  expect(second.input_messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "tool"]);
  expect(second.input_messages[3].content).toBe('{"number":1042,"status":"shipped"}');

  // The span around the two calls reports tokens too.
  const { input_tokens, output_tokens, cost_usd } = traces[0];
  expect(input_tokens).toBe(first.input_tokens + second.input_tokens);
  expect(cost_usd).toBeCloseTo((input_tokens * 0.15 + output_tokens * 0.6) / 1e6, 12);
  const search = (await spansOf(app, traces[1])).find(({ kind }) => kind === "retriever");
  expect(search.passages).toEqual([{ text: expect.stringMatching(/^Returns/) }]);
});

test.each([
  ["protobuf", ProtobufExporter],
  ["JSON", JsonExporter],
])("Node's %s exporter, with gzip, sends again after a full disk, and nothing is lost", async (_, Exporter) => {
  const app = await startApp();
  const { key } = await app.call("create_trace_key");
  const { store } = app.wired().platform;
  const write = store.write;
  store.write = () => {
    store.write = write;
    return Promise.reject(storageFull("No space left"));
  };
  const headers = { authorization: `Bearer ${key}` };
  const exporter = new Exporter({ url: `${app.url()}/v1/traces`, headers, compression: "gzip", timeoutMillis: 60_000 });
  const provider = new BasicTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] });
  const attributes = { "input.value": "Grüße 🙂", count: -3, share: 0.5, ok: false, list: ["a", "b"] };
  provider.getTracer("test").startSpan("greet", { attributes }).setStatus({ code: 2, message: "Too late" }).end();
  await provider.shutdown();

  expect(store.write).toBe(write);
  const traces = await allTraces(app);
  expect(traces).toMatchObject([{ name: "greet", input: "Grüße 🙂", error: "Too late" }]);
  expect((await spansOf(app, traces[0]))[0].attributes).toEqual(attributes);
});

describe.skipIf(noPython)("in Python", () => {
  test("the example's traces, from OpenInference, have its questions, answers and passages", async () => {
    const { app, traces } = await runInstrumented(PYTHON, ["examples/traced-python/app.py"]);
    expect(traces).toHaveLength(6);
    const article = "Returns: send an item back within 30 days for a full refund.";
    expect(traces[0]).toMatchObject({ input: "How long do returns stay open?", output: article, session_id: "chat-1" });
    expect(await spansOf(app, traces[0])).toMatchObject([
      { kind: "chain" },
      { kind: "retriever", passages: [{ text: article }] },
      { kind: "llm", model: "gpt-4o-mini", input_messages: [{ role: "system" }, { role: "user" }] },
    ]);
  });

  test("OpenTelemetry's, Traceloop's and OpenInference's instrumentations give the same trace", async () => {
    const modules = ["openai_v2", "openai"].map((name) => `opentelemetry.instrumentation.${name}`);
    const { app, traces } = await runInstrumented(
      PYTHON,
      ["tests/traces/instrumented.py", ...modules, "openinference.instrumentation.openai"],
      {
        OTEL_EXPORTER_OTLP_TRACES_COMPRESSION: "gzip",
        OTEL_SEMCONV_STABILITY_OPT_IN: "gen_ai_latest_experimental",
        OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "span_only",
      },
    );
    // Traceloop's stays on once it is taken off, so the last trace has each call twice. Its tokens count once.
    expect(traces.map(({ span_count }) => span_count)).toEqual([3, 3, 5]);
    const { input_tokens } = traces[0];
    for (const trace of traces) {
      expect(trace, trace.name).toMatchObject({ input: "Where is order 7?", output: "It has shipped.", input_tokens });
      expect(trace.cost_usd).toBeGreaterThan(0);
      expect((await spansOf(app, trace)).at(-1).input_messages, trace.name).toEqual([
        { role: "system", content: "Be brief.", tool_calls: [] },
        { role: "user", content: "Where is order 7?", tool_calls: [] },
        { role: "assistant", content: "", tool_calls: [{ name: "findOrder", arguments: { number: 7 } }] },
        { role: "tool", content: "shipped", tool_calls: [] },
      ]);
    }
  });

  test("runs that LangSmith's SDK records are imported as one trace", async () => {
    const { app, stdout } = await runInstrumented(PYTHON, ["tests/traces/langsmith_runs.py"]);
    await app.call("import_traces", { name: "runs.jsonl" }, { file: stdout });
    const traces = await allTraces(app);
    expect(traces).toMatchObject([
      { input: { question: "How long do returns stay open?" }, output: "Within 30 days.", session_id: "chat-1" },
    ]);
    expect(traces[0].cost_usd).toBeGreaterThan(0);
    expect(await spansOf(app, traces[0])).toMatchObject([
      { kind: "chain" },
      { kind: "retriever", passages: [{ text: "Returns: within 30 days.", source: "returns.md" }] },
      { kind: "llm", model: "gpt-4o-mini", output_messages: [{ content: "Within 30 days." }] },
    ]);
  });
});
