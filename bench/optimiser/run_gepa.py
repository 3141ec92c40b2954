"""Runs the gepa package. It asks its parent process, a JSON line at a time, for every answer and every score."""

import json
import sys

import gepa
from gepa.adapters.default_adapter.default_adapter import EvaluationResult

PARENT = sys.stdout
sys.stdout = sys.stderr
calls = 0


def ask(**question):
    print(json.dumps(question), file=PARENT, flush=True)
    return json.loads(sys.stdin.readline())


def complete(role, messages):
    global calls
    calls += 1
    if isinstance(messages, str):
        messages = [{"role": "user", "content": messages}]
    return ask(type=role, messages=messages)


def score(row, output):
    verdict = ask(type="score", output=output, expected=row["answer"])
    return EvaluationResult(score=verdict["score"], feedback=verdict["feedback"])


def examples(rows):
    return [{"input": row["text"], "answer": row["label"], "additional_context": {}} for row in rows]


class Silent:
    def log(self, message):
        pass


job = ask(type="job")
result = gepa.optimize(
    seed_candidate={"system": job["prompt"]},
    trainset=examples(job["train"]),
    valset=examples(job["val"]),
    task_lm=lambda messages: complete("task", messages),
    reflection_lm=lambda prompt: complete("reflection", prompt),
    evaluator=score,
    # Its own limit leaves out the reflection model. It stops between iterations, and so may go a little over.
    stop_callbacks=lambda _state: calls >= job["calls"],
    logger=Silent(),
    seed=job["seed"],
    **job["options"],
)
ask(type="result", prompt=result.best_candidate["system"], calls=calls)
