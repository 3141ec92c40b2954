"""The benchmark's eval in Inspect AI. Prints its accuracy, and the CPU time of the whole process."""

import json
import sys
import time

import inspect_ai
from inspect_ai.dataset import Sample, csv_dataset
from inspect_ai.scorer import match

file, template, url, model, concurrency, log_folder = sys.argv[1:]


def to_sample(row: dict[str, str]) -> Sample:
    return Sample(input=template.replace("{{text}}", row["text"]), target=row["category"])


[log] = inspect_ai.eval(
    inspect_ai.Task(dataset=csv_dataset(file, to_sample), scorer=match("exact")),
    model=f"openai-api/bench/{model}",
    model_base_url=url,
    model_args={"api_key": "none"},
    max_connections=int(concurrency),
    log_dir=log_folder,
    display="none",
)
if log.results is None:
    sys.exit(str(log.error))
print(json.dumps({"accuracy": log.results.scores[0].metrics["accuracy"].value, "cpu_seconds": time.process_time()}))
