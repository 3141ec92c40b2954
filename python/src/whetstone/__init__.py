"""Whetstone for Python: ``evaluate`` or ``optimize`` a suite, and fetch a prompt by its label with ``get_prompt``."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from whetstone._evaluate import SuiteError, evaluate
    from whetstone._optimize import optimize
    from whetstone._prompts import get_prompt
    from whetstone._results import Estimate, GateResult, OptimizeResult, SuiteResult, TargetResult
else:
    _MODULES = {"SuiteError": "_evaluate", "evaluate": "_evaluate", "get_prompt": "_prompts", "optimize": "_optimize"}

    def __getattr__(name: str) -> object:
        """Loads on first use, since the runner imports this package into the user's app, which needs none of it."""
        if name not in __all__:
            raise AttributeError(f"module 'whetstone' has no attribute {name!r}")
        return getattr(importlib.import_module(f"whetstone.{_MODULES.get(name, '_results')}"), name)


__all__ = [
    "Estimate",
    "GateResult",
    "OptimizeResult",
    "SuiteError",
    "SuiteResult",
    "TargetResult",
    "evaluate",
    "get_prompt",
    "optimize",
]
