"""Runs one Python function for Whetstone: ``python runner.py FILE NAME``.

Whetstone starts this file by its path, with the project's own Python, so the package need not be installed there.
"""

from __future__ import annotations

import importlib
import importlib.machinery
import importlib.util
import os
import sys
from pathlib import Path
from types import CodeType, ModuleType
from typing import BinaryIO

if not __package__:
    # This folder must not hide the user's modules. Its parent comes first only until the package has loaded.
    _here = Path(__file__).resolve().parent
    sys.path[:] = [str(_here.parent), *(entry for entry in sys.path if Path(entry).resolve() != _here)]

from whetstone._calls import Function, describe_error, encode
from whetstone._server import Server


class _SourceLoader(importlib.machinery.SourceFileLoader):
    """Skips cached bytecode, which misses an edit that keeps the file's size and second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class _NotFoundError(Exception):
    pass


def import_file(file: Path) -> ModuleType:
    """Imports a file as its project would: inside its package if it is in one, so that relative imports work."""
    parts = [] if file.stem == "__init__" else [file.stem]
    root = file.parent
    while (root / "__init__.py").exists() and root != root.parent:
        parts.insert(0, root.name)
        root = root.parent
    sys.path[:0] = [str(root), os.getcwd()]
    sys.path.append(str(file.parent))

    name = ".".join(parts)
    if len(parts) > 1:
        importlib.import_module(".".join(parts[:-1]))
    if name in sys.modules:
        if getattr(sys.modules[name], "__file__", None) == str(file):
            return sys.modules[name]
        name = f"_user_{name}"

    loader = _SourceLoader(name, str(file))
    spec = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def _load(file: Path, name: str) -> Function:
    if not file.is_file():
        raise _NotFoundError(f"There is no file {file}.")
    module = import_file(file)
    value: object = module
    for key in name.split("."):
        value = getattr(value, key, None)
    if callable(value):
        # The scorers of autoevals are classes whose instances are called.
        return Function(value() if isinstance(value, type) else value)

    own = [key for key, each in vars(module).items() if callable(each) and each.__module__ == module.__name__]
    way_out = f"Its functions are: {', '.join(own)}." if own else "Define one."
    raise _NotFoundError(f'{file} has no function "{name}". {way_out}')


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Moves the protocol out of the user's reach, C extensions and subprocesses included."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return requests, replies


def main() -> None:
    _, file, name = sys.argv
    sys.argv[:] = [file]
    requests, replies = _take_standard_streams()
    if not __package__:
        sys.path.append(sys.path.pop(0))

    try:
        function = _load(Path(file), name)
    except BaseException as error:
        message = str(error) if isinstance(error, _NotFoundError) else describe_error(error)["message"]
        replies.write(encode({"id": "loaded", "error": message}))
        replies.flush()
        return
    replies.write(encode({"id": "loaded", "result": True}))
    replies.flush()
    Server(function, requests, replies).run()


if __name__ == "__main__":
    main()
