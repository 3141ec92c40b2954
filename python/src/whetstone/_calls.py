"""How a request becomes a call of the user's function, and how its result or error becomes JSON."""

from __future__ import annotations

import dataclasses
import datetime
import decimal
import enum
import inspect
import json
import os
import sys
import traceback
import uuid
from collections.abc import Callable, Mapping
from typing import Any

_APP_FIELDS = ("prompts", "session_id", "messages")
_SCORER_FIELDS = ("input", "output", "expected", "metadata", "context", "tool_calls", "conversation")
_FRAMES_SHOWN = 3
_OWN_FOLDER = os.path.dirname(__file__) + os.sep


class Function:
    """A user's app or scorer, which is given only the keywords that it names."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function
        parameters = inspect.signature(function).parameters.values()
        self._names = {each.name for each in parameters}
        self._takes_all = any(each.kind is each.VAR_KEYWORD for each in parameters)

    def call(self, request: Mapping[str, Any]) -> object:
        if request["type"] == "scorer":
            return self._function(
                **{key: request.get(key) for key in _SCORER_FIELDS if self._takes_all or key in self._names}
            )
        return self._function(request["input"], **{key: request.get(key) for key in _APP_FIELDS if key in self._names})


def _plain(value: Any) -> object:
    """What JSON can hold of a value that it doesn't know."""
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "model_dump"):  # pydantic, and so most SDKs
        return value.model_dump()
    if hasattr(value, "tolist"):  # NumPy
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (set, frozenset)):
        return list(value)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, decimal.Decimal):
        return float(value)
    if isinstance(value, (datetime.date, uuid.UUID, os.PathLike, BaseException)):
        return str(value)
    raise TypeError(
        f"It returned a {type(value).__name__}, which JSON can't hold. Return texts, numbers, lists and dicts."
    )


_encoder = json.JSONEncoder(default=_plain, allow_nan=False, separators=(",", ":"))


def encode(message: Mapping[str, object]) -> bytes:
    return _encoder.encode(message).encode() + b"\n"


def describe_error(error: BaseException) -> dict[str, str]:
    """An error as the protocol has it, with the frames that are in the user's own files."""
    text = "".join(traceback.format_exception_only(type(error), error)).strip()
    elsewhere = (_OWN_FOLDER, os.path.dirname(os.__file__), "<")
    frames = [
        f"    at {frame.name} ({frame.filename}:{frame.lineno})"
        for frame in reversed(traceback.extract_tb(error.__traceback__))
        if not frame.filename.startswith(elsewhere) and "site-packages" not in frame.filename
    ]
    kind = "rate_limited" if getattr(error, "status_code", None) == 429 else "failed"
    if isinstance(error, ModuleNotFoundError):
        kind = "down"
        text += f". Install it for {sys.executable}, or give the project a .venv that has it."
    return {"kind": kind, "message": "\n".join([text, *frames[:_FRAMES_SHOWN]])}
