"""Finds a workspace's server, as the command and the TypeScript library do, and reads from it."""

from __future__ import annotations

import json
import os
import sys
import urllib.error
import urllib.parse
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal


class NotFoundError(Exception):
    """The server answered that it has no such thing."""


def user_folder(kind: Literal["data", "cache"]) -> Path:
    home = Path(os.path.expanduser("~"))
    if sys.platform == "darwin":
        return home / "Library" / {"data": "Application Support", "cache": "Caches"}[kind] / "whetstone"
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or home / "AppData" / "Local") / "whetstone" / kind.title()
    usual = home / {"data": ".local/share", "cache": ".cache"}[kind]
    return Path(os.environ.get(f"XDG_{kind.upper()}_HOME") or usual) / "whetstone"


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would send the token along."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


@dataclass(frozen=True)
class Workspace:
    """An address, or else a data folder, which stands for one workspace whichever port that is served on today."""

    url: str | None
    folder: str | None

    @classmethod
    def find(cls, url: str | None, data: str | os.PathLike[str] | None) -> Workspace:
        address = url or (os.environ.get("WHETSTONE_URL") if data is None else None)
        if address:
            return cls(address, None)
        return cls(None, os.path.abspath(data or os.environ.get("WHETSTONE_DATA") or user_folder("data")))

    def get(self, path: str, token: str | None, timeout: float) -> Any:
        origin, usual_token = self._server()
        request = urllib.request.Request(origin + path, headers={"Authorization": f"Bearer {token or usual_token}"})
        is_local = urllib.parse.urlsplit(origin).hostname in ("localhost", "127.0.0.1", "::1")
        opener = urllib.request.build_opener(_NoRedirects, urllib.request.ProxyHandler({} if is_local else None))
        try:
            with opener.open(request, timeout=timeout) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            with error:
                body = error.read()
            # A proxy's own 404 says nothing about the label.
            if error.code == 404 and b'"not_found"' in body:
                raise NotFoundError(json.loads(body)["error"]["message"]) from None
            raise

    def _server(self) -> tuple[str, str]:
        if self.url:
            # The link that `whetstone serve` prints has the token in it.
            parts = urllib.parse.urlsplit(self.url)
            token = urllib.parse.parse_qs(parts.query).get("token", [os.environ.get("WHETSTONE_TOKEN", "")])[0]
            return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}", token.strip()
        try:
            server = json.loads(Path(self.folder or "", "server.json").read_bytes())
            # A killed server leaves its file behind, and whatever has its port by now must not be sent the token.
            # On Windows, any signal would end the process.
            if sys.platform != "win32":
                os.kill(server["pid"], 0)
        except OSError:
            raise ConnectionError(
                f'No server is running for {self.folder}. Start "whetstone serve", or set WHETSTONE_URL.'
            ) from None
        return server["url"], server["token"]
