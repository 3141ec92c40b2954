"""Optimises a suite through the ``whetstone`` command, which does all of the work."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from whetstone._evaluate import PathArgument, run_on_suite
from whetstone._results import OptimizeResult, parse_optimize_result


def optimize(
    suite: Mapping[str, Any] | PathArgument,
    *,
    goal: Literal["prompt", "examples", "rubric", "cheaper_model", "shorter_prompt"] = "prompt",
    parts: Sequence[str] = (),
    reflection_model: str | None = None,
    reflection_base_url: str | None = None,
    max_calls: int | None = None,
    rules: Sequence[str] = (),
    keep: Sequence[str] = (),
    max_words: int | None = None,
    guards: Mapping[str, float] | None = None,
    max_examples: int | None = None,
    margin: float | None = None,
    search_seed: int | None = None,
    write: bool = False,
    cwd: PathArgument | None = None,
    data: PathArgument | None = None,
    fresh: bool = False,
    concurrency: int | None = None,
    budget: float | None = None,
    budget_tokens: int | None = None,
    budget_calls: int | None = None,
    command: Sequence[str] | None = None,
) -> OptimizeResult:
    """Searches for a better version of a suite's first target, as ``whetstone optimize`` does.

    ``guards`` maps each other score that must not get worse to the loss that is allowed. The rest is as for
    ``evaluate``.
    """
    options = {
        "goal": goal,
        "part": parts,
        "reflection-model": reflection_model,
        "reflection-base-url": reflection_base_url,
        "max-calls": max_calls,
        "rule": rules,
        "keep": keep,
        "max-words": max_words,
        "guard": [f"{score}={loss}" for score, loss in (guards or {}).items()],
        "max-examples": max_examples,
        "margin": margin,
        "search-seed": search_seed,
        "write": write,
        "data": data,
        "fresh": fresh,
        "concurrency": concurrency,
        "budget": budget,
        "budget-tokens": budget_tokens,
        "budget-calls": budget_calls,
    }
    return parse_optimize_result(run_on_suite("optimize", suite, options, cwd, command))
