import { type Attributes, ROOT_CONTEXT, trace } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  type ReadableSpan,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-node";
import type { Server } from "./whetstone.ts";

const SPANS_PER_TRACE = 5;
/** An SDK's usual batch. Most of its ends fall inside a trace. */
const SPANS_PER_EXPORT = 512;
const EXPORTERS = 4;

const PROSE = "An order can be returned within thirty days if it is unworn and still has its labels. ";

const inParts = (...turns: Array<[role: string, content: string]>): string =>
  JSON.stringify(turns.map(([role, content]) => ({ role, parts: [{ type: "text", content }] })));

/** A question, a search, two model calls and a tool: about 5 kB. One question in ten holds an email address. */
function record(provider: BasicTracerProvider, number: number): void {
  const tracer = provider.getTracer("bench");
  const question = `Question ${number}: can I return these boots? ${number % 10 === 0 ? `I am c${number}@example.com.` : ""}`;
  const answer = `Answer ${number}: ${PROSE}`;
  const call = {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": "openai",
    "gen_ai.request.model": "gpt-5-mini",
    "gen_ai.input.messages": inParts(["system", PROSE.repeat(10)], ["user", question]),
    "gen_ai.output.messages": inParts(["assistant", answer]),
    "gen_ai.usage.input_tokens": 220,
    "gen_ai.usage.output_tokens": 25,
  };
  const passages = [0, 1, 2].map((index) => [`retrieval.documents.${index}.document.content`, PROSE.repeat(3)]);
  const steps: Attributes[] = [
    { "openinference.span.kind": "RETRIEVER", "input.value": question, ...Object.fromEntries(passages) },
    call,
    { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "find_order", "gen_ai.tool.call.result": "shipped" },
    call,
  ];
  const session = `session-${Math.floor(number / 3)}`;
  const root = tracer.startSpan("answer", {
    attributes: { "input.value": question, "output.value": answer, "session.id": session },
  });
  for (const attributes of steps) tracer.startSpan("step", { attributes }, trace.setSpan(ROOT_CONTEXT, root)).end();
  root.end();
}

/** Sends spans with OpenTelemetry's own protobuf exporter, as fast as they are acknowledged. */
export async function sendSpans(server: Server, count: number): Promise<void> {
  const { key } = await server.call("create_trace_key", {});
  const recorded = new InMemorySpanExporter();
  const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(recorded)] });
  let traces = 0;

  function nextBatch(): ReadableSpan[] {
    const waiting = recorded.getFinishedSpans();
    while (waiting.length < SPANS_PER_EXPORT && traces * SPANS_PER_TRACE < count) record(provider, traces++);
    return waiting.splice(0, SPANS_PER_EXPORT);
  }

  async function keepSending(): Promise<void> {
    const headers = { authorization: `Bearer ${key}` };
    const exporter = new OTLPTraceExporter({ url: `${server.url}/v1/traces`, headers, timeoutMillis: 60_000 });
    for (let batch = nextBatch(); batch.length > 0; batch = nextBatch()) {
      const spans = batch;
      await new Promise<void>((resolve, reject) =>
        exporter.export(spans, ({ error }) => (error ? reject(error) : resolve())),
      );
    }
    await exporter.shutdown();
  }
  await Promise.all(Array.from({ length: EXPORTERS }, keepSending));
}
