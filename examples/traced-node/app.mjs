// A support bot that sends OpenTelemetry traces, through the AI SDK's own telemetry. See docs/traces.md.
import { createOpenAI } from "@ai-sdk/openai";
import { trace } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { generateText, stepCountIs, tool } from "ai";
import { z } from "zod";

// The exporter takes its address and key from OTEL_EXPORTER_OTLP_TRACES_ENDPOINT and OTEL_EXPORTER_OTLP_TRACES_HEADERS.
const provider = new NodeTracerProvider({
  resource: resourceFromAttributes({ "service.name": "support-bot" }),
  spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
});
provider.register();
const tracer = trace.getTracer("support-bot");

const model = createOpenAI().chat(process.env.MODEL ?? "gpt-5-mini");

const ARTICLES = [
  "Returns: send an item back within 30 days for a full refund.",
  "Delivery: orders arrive in 2 to 4 working days.",
  "Payment: we take cards and bank transfers, and charge when an order ships.",
];

const QUESTIONS = [
  "Where is order 1042?",
  "How long do returns stay open?",
  "Can I make a payment by bank transfer?",
  "When does delivery usually happen?",
  "Has order 2210 shipped yet?",
  "Do returns cost anything?",
  "When is my payment taken?",
  "Is there delivery on Sundays?",
];

const findOrder = tool({
  description: "Look up an order by its number.",
  inputSchema: z.object({ number: z.number() }),
  execute: async ({ number }) => ({ number, status: "shipped" }),
});

/** The attributes are OpenInference's, since the AI SDK doesn't see a search of your own. */
function search(question) {
  const span = tracer.startSpan("search", {
    attributes: { "openinference.span.kind": "RETRIEVER", "input.value": question },
  });
  const found = ARTICLES.filter((article) => question.toLowerCase().includes(article.split(":")[0].toLowerCase()));
  for (const [index, text] of found.entries()) span.setAttribute(`retrieval.documents.${index}.document.content`, text);
  span.end();
  return found;
}

function answer(question, session) {
  return tracer.startActiveSpan("answer", { attributes: { "session.id": session } }, async (span) => {
    try {
      const { text } = await generateText({
        model,
        system: `Answer the customer in one sentence.\n\n${search(question).join("\n")}`,
        prompt: question,
        tools: { findOrder },
        stopWhen: stepCountIs(3),
        experimental_telemetry: { isEnabled: true },
      });
      return text;
    } finally {
      span.end();
    }
  });
}

try {
  for (const [index, question] of QUESTIONS.entries()) {
    console.log(`${question}\n  ${await answer(question, `chat-${Math.floor(index / 2) + 1}`)}`);
  }
} finally {
  await provider.shutdown();
}
