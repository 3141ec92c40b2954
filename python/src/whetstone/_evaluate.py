"""Runs a suite through the ``whetstone`` command, which does all of the work."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Union

from whetstone._calls import encode
from whetstone._host import host_functions
from whetstone._results import SuiteResult, parse_result

PathArgument = Union[str, "os.PathLike[str]"]


class SuiteError(Exception):
    """The suite could not be run at all. One that ran gives a result, even if it failed."""


def evaluate(
    suite: Mapping[str, Any] | PathArgument,
    *,
    cwd: PathArgument | None = None,
    data: PathArgument | None = None,
    baseline: PathArgument | None = None,
    save_baseline: PathArgument | None = None,
    junit: PathArgument | None = None,
    summary: PathArgument | None = None,
    fresh: bool = False,
    concurrency: int | None = None,
    budget: float | None = None,
    budget_tokens: int | None = None,
    budget_calls: int | None = None,
    command: Sequence[str] | None = None,
) -> SuiteResult:
    """Runs a suite, or a suite's file, as ``whetstone run`` does with the flags of these names.

    A suite's ``app`` and ``scorer`` may be functions, which are called on threads of this process. Paths are relative
    to ``cwd``. ``command`` starts Whetstone: by default the nearest ``node_modules``' own, or else that on the PATH.
    """
    options = {
        "data": data,
        "baseline": baseline,
        "save-baseline": save_baseline,
        "junit": junit,
        "summary": summary,
        "concurrency": concurrency,
        "budget": budget,
        "budget-tokens": budget_tokens,
        "budget-calls": budget_calls,
        "fresh": fresh,
    }
    return parse_result(run_on_suite("run", suite, options, cwd, command))


def _flags(name: str, value: object) -> list[str]:
    if value is None or isinstance(value, bool):
        return [f"--{name}"] if value else []
    values = value if isinstance(value, (list, tuple)) else [value]
    return [f"--{name}={each}" for each in values]


def run_on_suite(
    verb: str,
    suite: Mapping[str, Any] | PathArgument,
    options: Mapping[str, object],
    cwd: PathArgument | None,
    command: Sequence[str] | None,
) -> Any:
    """Returns what the command prints with ``--json``. ``options`` become its flags."""
    flags = [flag for name, value in options.items() for flag in _flags(name, value)]
    arguments = [*(command or _find_command(Path(cwd or ".").resolve())), verb, "--json", "--from-library", *flags]
    hosted = (
        host_functions(suite) if isinstance(suite, Mapping) else contextlib.nullcontext({"suite": os.fspath(suite)})
    )
    with hosted as request:
        try:
            line = encode(request)
        except (TypeError, ValueError) as error:
            raise SuiteError(
                "The suite holds a value that JSON can't. Only `app` and `scorer` can be functions."
            ) from error
        printed, errors = _run(arguments, line, cwd)
    if not printed.startswith("{"):
        raise SuiteError(re.sub(r"(?m)^error: ", "", errors.strip()) or "The run was stopped.")
    return json.loads(printed)


def _find_command(folder: Path) -> list[str]:
    folders = [str(each / "node_modules" / ".bin") for each in (folder, *folder.parents)]
    found = shutil.which("whetstone", path=os.pathsep.join([*folders, os.environ.get("PATH", "")]))
    if found is None:
        raise SuiteError("The whetstone command was not found. Install it with npm, or pass `command`.")
    return [found]


def _run(arguments: list[str], request: bytes, cwd: PathArgument | None) -> tuple[str, str]:
    """The command's input stays open. Closing it, as Ctrl-C or this process's death does, pauses the run."""
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            child = subprocess.Popen(arguments, cwd=cwd, stdin=subprocess.PIPE, stdout=stdout, stderr=stderr)
        except OSError as error:
            raise SuiteError(f"{arguments[0]} could not be started: {error}") from error
        # A command that refuses its flags ends before it has read anything.
        with contextlib.suppress(BrokenPipeError), child:
            assert child.stdin is not None
            child.stdin.write(request)
            child.stdin.flush()
            child.wait()
        stdout.seek(0)
        stderr.seek(0)
        return stdout.read().decode(), stderr.read().decode(errors="replace")
