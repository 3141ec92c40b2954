"""Prompts by label, with a cache and a fallback, so that an application never fails because Whetstone is down."""

from __future__ import annotations

import contextlib
import hashlib
import logging
import os
import threading
import time
import urllib.parse
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from whetstone._workspace import NotFoundError, Workspace, user_folder

_log = logging.getLogger("whetstone")


@dataclass(frozen=True)
class _Prompt:
    workspace: Workspace
    label: str
    task: str | None
    name: str
    part: str

    def fetch(self, token: str | None, timeout: float) -> str:
        query = "" if self.task is None else "?" + urllib.parse.urlencode({"task": self.task})
        path = f"/api/labels/{urllib.parse.quote(self.label, safe='')}/prompts{query}"
        items = self.workspace.get(path, token, timeout)["items"]
        named = [item for item in items if item["name"] == self.name]
        if len(named) > 1:
            raise LookupError(
                f"Several tasks have it. Give one as `task`: {', '.join(it['task_name'] for it in named)}."
            )
        text = named[0][self.part] if named else None
        if isinstance(text, str):
            return text
        names = ", ".join(item["name"] for item in items)
        raise NotFoundError(f"The label {self.label} has no such text. Its prompts are: {names}.")


class _Entry:
    """The last text of one prompt, in memory and on disk. None stands for the fallback."""

    def __init__(self, prompt: _Prompt, file: Path | None) -> None:
        self._prompt = prompt
        self._file = file
        self._is_failing = False
        self.text: str | None = None
        self.stale_at = 0.0
        self.fetch: threading.Thread | None = None
        self.first_answer = threading.Event()
        # A disk that is full or read-only only means that there is no cache.
        with contextlib.suppress(OSError, ValueError):
            self.text = file.read_bytes().decode() if file else None

    def refresh(self, token: str | None, timeout: float, ttl: float) -> None:
        try:
            self._keep(self._prompt.fetch(token, timeout))
            self._is_failing = False
        except Exception as error:
            # Someone took the label off, so its last text must go out of use.
            if isinstance(error, NotFoundError):
                self._keep(None)
            if not self._is_failing:
                message = 'Whetstone could not give the prompt "%s", so the last known text or the fallback is used. %s'
                _log.warning(message, self._prompt.name, error)
            self._is_failing = True
        finally:
            self.stale_at = time.monotonic() + ttl
            self.first_answer.set()

    def _keep(self, text: str | None) -> None:
        is_new, self.text = text != self.text, text
        if not (is_new and self._file):
            return
        with contextlib.suppress(OSError, ValueError):
            if text is None:
                return self._file.unlink()
            draft = self._file.with_suffix(f".{uuid.uuid4().hex}")
            self._file.parent.mkdir(parents=True, exist_ok=True)
            draft.touch(mode=0o600)
            draft.write_bytes(text.encode())
            draft.replace(self._file)


_entries: dict[_Prompt, _Entry] = {}
_lock = threading.Lock()


def get_prompt(
    name: str,
    *,
    fallback: str,
    label: str = "production",
    task: str | None = None,
    part: Literal["system", "template"] | None = None,
    url: str | None = None,
    token: str | None = None,
    data: str | os.PathLike[str] | None = None,
    ttl_seconds: float = 60,
    timeout_seconds: float = 2,
    cache_dir: str | os.PathLike[str] | Literal[False] | None = None,
) -> str:
    """The text that has a label. It raises nothing, and only its first call waits for the server.

    While the server is down it gives the last text that was fetched, even by an earlier process, or else ``fallback``.
    A text older than ``ttl_seconds`` is fetched again in the background. Failures go to the ``whetstone`` logger.
    """
    prompt = _Prompt(Workspace.find(url, data), label, task, name, part or "text")
    with _lock:
        if prompt not in _entries:
            file_name = f"{hashlib.sha256(ascii(prompt).encode()).hexdigest()[:32]}.txt"
            folder = user_folder("cache") / "prompts" if cache_dir is None else cache_dir
            _entries[prompt] = _Entry(prompt, Path(folder, file_name) if folder else None)
        entry = _entries[prompt]
        # Asked of the thread and not of a flag, since a forked worker inherits flags but no threads.
        if time.monotonic() >= entry.stale_at and not (entry.fetch and entry.fetch.is_alive()):
            entry.fetch = threading.Thread(
                target=entry.refresh, args=(token, timeout_seconds, ttl_seconds), daemon=True
            )
            with contextlib.suppress(RuntimeError):
                entry.fetch.start()
    # A socket's own time-out bounds neither a name's look-up nor an answer that trickles in.
    entry.first_answer.wait(timeout_seconds)
    entry.first_answer.set()
    text = entry.text
    return fallback if text is None else text
