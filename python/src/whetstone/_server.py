"""Answers Whetstone's calls, many at once: plain functions on threads, and coroutines on one event loop."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import json
import queue
import threading
from collections.abc import Awaitable
from concurrent.futures import Future
from typing import IO, Any, Optional

from whetstone._calls import Function, describe_error, encode

_Inbox = queue.SimpleQueue[Optional[dict[str, Any]]]


def _run_loop(loop: asyncio.AbstractEventLoop) -> None:
    with contextlib.closing(loop):
        loop.run_forever()


class Server:
    def __init__(self, function: Function, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._function = function
        self._requests = requests
        self._replies = replies
        self._lock = threading.Lock()
        self._write_lock = threading.Lock()
        self._running: dict[str, Future[None] | None] = {}
        self._first: _Inbox = queue.SimpleQueue()
        self._inboxes = [self._first]
        self._idle = [self._first]
        self._loop: asyncio.AbstractEventLoop | None = None

    def run(self) -> None:
        """Returns when the requests end.

        The calling thread takes every call that it is free for. So with a concurrency of 1, a function stays on the
        thread that imported it, which objects such as SQLite's connections insist on.
        """
        threading.Thread(target=self._read, daemon=True).start()
        self._work(self._first)

    def _read(self) -> None:
        with contextlib.suppress(OSError):
            for line in self._requests:
                request = json.loads(line)
                if request["type"] == "cancel":
                    self._cancel(request["id"])
                else:
                    self._running[request["id"]] = None
                    self._free_inbox().put(request)
        for inbox in self._inboxes:
            inbox.put(None)
        if self._loop:
            self._loop.call_soon_threadsafe(self._loop.stop)

    def _free_inbox(self) -> _Inbox:
        with self._lock:
            if self._idle:
                return self._idle.pop()
        # Whetstone limits the calls in flight, and so the threads. They are daemons, so that one may hang.
        inbox: _Inbox = queue.SimpleQueue()
        self._inboxes.append(inbox)
        threading.Thread(target=self._work, args=(inbox,), daemon=True).start()
        return inbox

    def _work(self, inbox: _Inbox) -> None:
        while (request := inbox.get()) is not None:
            call_id, reply = request["id"], None
            try:
                result = self._function.call(request)
                if inspect.isawaitable(result):
                    self._start(call_id, result)
                else:
                    reply = encode({"id": call_id, "result": result})
            except BaseException as error:
                reply = encode({"id": call_id, "error": describe_error(error)})
            # Before the reply, or the next call could find this thread busy.
            with self._lock:
                self._idle.insert(len(self._idle) if inbox is self._first else 0, inbox)
            if reply:
                self._send(call_id, reply)

    def _start(self, call_id: str, result: Awaitable[object]) -> None:
        with self._lock:
            if not self._loop:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=_run_loop, args=(self._loop,), daemon=True).start()
            future = asyncio.run_coroutine_threadsafe(self._finish(call_id, result), self._loop)
            if call_id in self._running:
                self._running[call_id] = future

    async def _finish(self, call_id: str, result: Awaitable[object]) -> None:
        try:
            reply = encode({"id": call_id, "result": await result})
        except GeneratorExit:
            raise
        except BaseException as error:
            reply = encode({"id": call_id, "error": describe_error(error)})
        self._send(call_id, reply)

    def _cancel(self, call_id: str) -> None:
        """A thread can't be stopped, so its result is only dropped."""
        reply = encode({"id": call_id, "error": "The call was cancelled."})
        if future := self._running.get(call_id):
            future.cancel()
        if self._loop:
            # From the loop, so that silence tells Whetstone that some call is blocking it.
            self._loop.call_soon_threadsafe(self._send, call_id, reply)
        else:
            self._send(call_id, reply)

    def _send(self, call_id: str, reply: bytes) -> None:
        with self._lock:
            if call_id not in self._running:
                return
            del self._running[call_id]
        with self._write_lock, contextlib.suppress(OSError, ValueError):
            self._replies.write(reply)
            self._replies.flush()
