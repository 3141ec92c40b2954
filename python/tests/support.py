"""The built command, and folders and servers that end with a test."""

from __future__ import annotations

import json
import re
import subprocess
import tempfile
import unittest
import urllib.request
from pathlib import Path
from typing import Any

COMMAND = ["node", str(Path(__file__).resolve().parents[2] / "dist" / "node" / "whetstone.js")]


def temp_dir(test: unittest.TestCase) -> Path:
    folder = tempfile.TemporaryDirectory()
    test.addCleanup(folder.cleanup)
    return Path(folder.name)


class Server:
    def __init__(self, test: unittest.TestCase) -> None:
        self.data = temp_dir(test)
        arguments = [*COMMAND, "serve", "--data", str(self.data), "--port", "0", "--no-open"]
        self._process = subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True)
        test.addCleanup(self.stop)
        links = (re.search(r"(http://\S+)/\?token=(\S+)", line) for line in self._process.stdout)
        self.url, self.token = next(link for link in links if link).groups()

    def call(self, method: str, path: str, **body: Any) -> Any:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = urllib.request.Request(
            self.url + path, json.dumps(body).encode() if body else None, headers, method=method
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return json.load(response)

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait()
        self._process.stdout.close()
