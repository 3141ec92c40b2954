"""Prints the runs that LangSmith's own SDK records for a small pipeline, as JSON Lines. Nothing is sent to LangSmith."""

import json

from langsmith import traceable, tracing_context
from langsmith.run_helpers import get_current_run_tree
from langsmith.wrappers import wrap_openai
from openai import OpenAI

client = wrap_openai(OpenAI())
roots = []


@traceable(run_type="retriever")
def search(query):
    return [{"page_content": "Returns: within 30 days.", "type": "Document", "metadata": {"source": "returns.md"}}]


@traceable(metadata={"thread_id": "chat-1"})
def answer(question):
    roots.append(get_current_run_tree())
    search(question)
    reply = client.chat.completions.create(model="gpt-4o-mini", messages=[{"role": "user", "content": question}])
    return reply.choices[0].message.content


with tracing_context(enabled="local"):
    answer("How long do returns stay open?")

FIELDS = "id name run_type start_time end_time inputs outputs error extra tags trace_id parent_run_id dotted_order".split()
for run in [*roots[0].child_runs, roots[0]]:
    print(json.dumps({field: getattr(run, field) for field in FIELDS}, default=str))
