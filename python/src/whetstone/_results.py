"""What ``whetstone run`` and ``whetstone optimize`` print for one suite with ``--json``."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, TypeVar


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval. Both are None where no row has a score."""

    mean: float | None
    ci95: list[float] | None


@dataclass(frozen=True)
class TargetResult(Estimate):
    """``mean`` and ``ci95`` are those of the first score."""

    target: str
    run_config_id: str
    total: int
    scored: int
    errors: int
    cost_usd: float | None
    cut_off: int
    reused: int
    scores: dict[str, Estimate]


@dataclass(frozen=True)
class Difference:
    difference: float | None
    ci95: list[float] | None
    p_value: float | None
    verdict: Literal["better", "worse", "inconclusive"] | None


@dataclass(frozen=True)
class Comparison(Difference):
    """A later target against the first."""

    baseline_id: str
    candidate_id: str


@dataclass(frozen=True)
class BaselineComparison(Difference):
    """A target against the baseline file. ``regressions`` are the rows that passed there and now fail."""

    target: str
    score: str
    before: float | None
    after: float | None
    wins: int
    losses: int
    regressions: list[str]


@dataclass(frozen=True)
class GateResult:
    rule: Literal["min", "max", "fail_on", "margin", "no_regressions"]
    score: str
    target: str
    status: Literal["passed", "failed", "undecided", "skipped"]
    passed: bool
    message: str


@dataclass(frozen=True)
class SuiteResult:
    """It has ``passed`` if every row was scored and no gate failed. Otherwise ``problems`` say why not."""

    name: str
    file: str
    status: Literal["passed", "failed", "incomplete"]
    passed: bool
    problems: list[str]
    results: list[TargetResult]
    comparisons: list[Comparison]
    baseline: list[BaselineComparison]
    gates: list[GateResult]
    job_ids: list[str]

    def __bool__(self) -> bool:
        """Otherwise ``assert evaluate(suite)`` could never fail."""
        return self.passed


@dataclass(frozen=True)
class Best:
    """The winner on val, or the baseline. ``model`` and ``rubric`` are set only for the goals that change them."""

    run_config_id: str | None
    system: str | None
    template: str | None
    prompts: dict[str, str]
    model: str | None
    rubric: str | None
    val_score: float | None


@dataclass(frozen=True)
class Look(Difference):
    """The winner against the baseline, on test."""

    gain_confirmed: bool
    as_good: bool | None


@dataclass(frozen=True)
class OptimizeResult:
    """It is ``confirmed`` if test showed the gain or the margin. ``problems`` say why a run is incomplete."""

    best: Best
    comparison: Look | None
    confirmed: bool
    summary: str
    calls: dict[str, int]
    status: Literal["pending", "running", "paused", "succeeded", "failed", "cancelled"]
    problems: list[str]
    job_id: str

    def __bool__(self) -> bool:
        return self.confirmed


_Record = TypeVar(
    "_Record",
    Estimate,
    TargetResult,
    Comparison,
    BaselineComparison,
    GateResult,
    SuiteResult,
    Best,
    Look,
    OptimizeResult,
)


def _record(kind: type[_Record], printed: Mapping[str, Any], **parsed: Any) -> _Record:
    """Leaves out the fields that a later command has added."""
    return kind(**{**{field.name: printed[field.name] for field in fields(kind)}, **parsed})


def parse_result(printed: Mapping[str, Any]) -> SuiteResult:
    return _record(
        SuiteResult,
        printed,
        results=[
            _record(TargetResult, each, scores={key: _record(Estimate, it) for key, it in each["scores"].items()})
            for each in printed["results"]
        ],
        comparisons=[_record(Comparison, each) for each in printed["comparisons"]],
        baseline=[_record(BaselineComparison, each) for each in printed["baseline"]],
        gates=[_record(GateResult, each) for each in printed["gates"]],
    )


def parse_optimize_result(printed: Mapping[str, Any]) -> OptimizeResult:
    comparison = printed["comparison"] and _record(Look, printed["comparison"])
    return _record(OptimizeResult, printed, best=_record(Best, printed["best"]), comparison=comparison)
