"""Keeps a suite's functions in this process, with their closures and mocks, to be called over loopback."""

from __future__ import annotations

import contextlib
import secrets
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from whetstone._calls import Function
from whetstone._server import Server

# The command that stands for a function of this process. `whetstone run` puts its relay in that place.
_HOSTED = "<hosted>"
_LONGEST_GREETING = 200


def _replace_functions(suite: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Function]]:
    """The suite as JSON can hold it, and its functions by their paths."""
    functions: dict[str, Function] = {}

    def replaced(entry: Any, section: str, index: int, field: str) -> Any:
        given: Callable[..., object] | None = entry.get(field) if isinstance(entry, Mapping) else None
        if not callable(given):
            return entry
        path = f"{section}.{index}.{field}"
        # The scorers of autoevals are classes whose instances are called.
        functions[path] = Function(given() if isinstance(given, type) else given)
        name = getattr(given, "__name__", type(given).__name__)
        usual = {"name": name if name.isidentifier() else f"scorer_{index + 1}"} if field == "scorer" else {}
        return {**usual, **entry, field: {"command": _HOSTED, "args": [path]}}

    written = dict(suite)
    for section, field in (("targets", "app"), ("judges", "scorer")):
        if isinstance(suite.get(section), (list, tuple)):
            written[section] = [replaced(entry, section, index, field) for index, entry in enumerate(suite[section])]
    return written, functions


@contextlib.contextmanager
def host_functions(suite: Mapping[str, Any]) -> Iterator[dict[str, object]]:
    """Yields the request for the command, and answers its calls until the block ends."""
    written, functions = _replace_functions(suite)
    if not functions:
        yield {"suite": written}
        return
    token = secrets.token_hex(16)
    by_greeting = {f"{token} {path}\n".encode(): function for path, function in functions.items()}

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            connection: socket.socket = self.request
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            with (
                contextlib.suppress(OSError),
                connection.makefile("rb") as requests,
                connection.makefile("wb") as replies,
            ):
                function = by_greeting.get(requests.readline(_LONGEST_GREETING))
                if function:
                    connection.sendall(b"\n")
                    Server(function, requests, replies).run()

    class Listener(socketserver.ThreadingTCPServer):
        daemon_threads = True
        request_queue_size = socket.SOMAXCONN

    with Listener(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        try:
            yield {"suite": written, "host": {"port": listener.server_address[1], "token": token}}
        finally:
            listener.shutdown()
