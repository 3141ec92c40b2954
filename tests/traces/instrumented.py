"""Holds one chat, with a tool call, under each instrumentation that the arguments name."""

import importlib
import sys

from openai import OpenAI
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))

for module in sys.argv[1:]:
    instrumentor = importlib.import_module(module).OpenAIInstrumentor()
    instrumentor.instrument(tracer_provider=provider)
    with provider.get_tracer("test").start_as_current_span(module):
        create = OpenAI().chat.completions.create
        messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Where is order 7?"}]
        asked = create(model="gpt-4o-mini", messages=messages).choices[0].message
        result = {"role": "tool", "tool_call_id": asked.tool_calls[0].id, "content": "shipped"}
        create(model="gpt-4o-mini", messages=[*messages, asked.model_dump(exclude_none=True), result])
    instrumentor.uninstrument()

provider.shutdown()
