"""A support bot that sends OpenTelemetry traces, through OpenInference's instrumentation. See docs/traces.md."""

import os

from openai import OpenAI
from openinference.instrumentation import TracerProvider, using_session
from openinference.instrumentation.openai import OpenAIInstrumentor
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace.export import BatchSpanProcessor

# The exporter takes its address and key from OTEL_EXPORTER_OTLP_TRACES_ENDPOINT and OTEL_EXPORTER_OTLP_TRACES_HEADERS.
provider = TracerProvider(resource=Resource.create({"service.name": "support-bot"}))
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
OpenAIInstrumentor().instrument(tracer_provider=provider)
tracer = provider.get_tracer("support-bot")

client = OpenAI()

ARTICLES = [
    "Returns: send an item back within 30 days for a full refund.",
    "Delivery: orders arrive in 2 to 4 working days.",
    "Payment: we take cards and bank transfers, and charge when an order ships.",
]

QUESTIONS = [
    "How long do returns stay open?",
    "Can I make a payment by bank transfer?",
    "When does delivery usually happen?",
    "Do returns cost anything?",
    "When is my payment taken?",
    "Is there delivery on Sundays?",
]


def search(question: str) -> list[str]:
    with tracer.start_as_current_span("search", openinference_span_kind="retriever") as span:
        span.set_input(question)
        found = [article for article in ARTICLES if article.split(":")[0].lower() in question.lower()]
        for index, text in enumerate(found):
            span.set_attribute(f"retrieval.documents.{index}.document.content", text)
        return found


@tracer.chain
def answer(question: str) -> str:
    system = "\n".join(["Answer the customer in one sentence.", *search(question)])
    reply = client.chat.completions.create(
        model=os.environ.get("MODEL", "gpt-5-mini"),
        messages=[{"role": "system", "content": system}, {"role": "user", "content": question}],
    )
    return reply.choices[0].message.content or ""


if __name__ == "__main__":
    for index, question in enumerate(QUESTIONS):
        with using_session(f"chat-{index // 2 + 1}"):
            print(f"{question}\n  {answer(question)}")
    provider.shutdown()
