"""Runs the Python of a promptfoo config: its providers, assertions, transforms, prompts and test generators."""

from __future__ import annotations

import asyncio
import functools
import inspect
import json
import math
import textwrap
import threading
from pathlib import Path
from typing import Any

from whetstone.runner import import_file

_loading = threading.Lock()


@functools.cache
def _from_source(source: str, parameters: str) -> Any:
    body = source if "\n" in source.strip() or source.startswith("return ") else f"return {source}"
    scope: dict[str, Any] = {"json": json, "math": math}
    exec(f"def inline({parameters}):\n{textwrap.indent(body, '    ')}", scope)
    return scope["inline"]


_from_file = functools.cache(import_file)


def main(call: dict[str, Any]) -> dict[str, object]:
    """What the code returned, or what it threw. Code that can't be loaded, or lacks a name or a module, raises."""
    with _loading:
        if "source" in call:
            function = _from_source(call["source"], ", ".join(call["args"]))
        else:
            function = getattr(_from_file(Path(call["file"])), call["name"])
    try:
        value = function(*call["args"].values())
        return {"value": asyncio.run(value) if inspect.iscoroutine(value) else value}
    except (NameError, ImportError):
        raise
    except Exception as error:
        return {"threw": f"{type(error).__name__}: {error}"}
