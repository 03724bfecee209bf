"""Long work, in a process of its own: its time and memory are not the reviewers', nor tied to a page."""

import json
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_PATIENCE_S = 30


class Job:
    def __init__(self, folder: Path, method: str, arguments: Mapping[str, object]) -> None:
        self.method, self.step, self.done, self.total = method, "Starting", 0, None
        self.folder, self.arguments, self.ticket = folder, arguments, uuid.uuid4().hex
        self.ending: Mapping[str, Any] | None = None
        """`done` or `failed`, with its message."""
        self._since = (time.monotonic(), 0)
        command = [sys.executable, "-P", "-m", "reviewer.ui.worker"]
        self._process: Any = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        print(json.dumps([str(folder), method, arguments]), file=self._process.stdin, flush=True)
        self._listener = threading.Thread(target=self._listen, name="model job", daemon=True)
        self._listener.start()

    @property
    def minutes_left(self) -> int | None:
        began, first = self._since
        seconds = time.monotonic() - began
        if not self.total or self.done <= first or seconds < 5:
            return None
        return round(seconds * (self.total - self.done) / (self.done - first) / 60)

    def stop(self) -> None:
        """What it has done is kept."""
        self._process.stdin.close()
        self._listener.join(_PATIENCE_S)
        self._process.kill()
        self._listener.join()

    def _listen(self) -> None:
        ending = {"failed": "It ended before its time, perhaps for lack of memory. The terminal may say why."}
        with self._process:
            for news in (json.loads(line) for line in self._process.stdout if line.startswith("{")):
                if "progress" not in news:
                    ending = news
                    continue
                self.step, self.done, total = news["progress"]
                if total != self.total:
                    self.total, self._since = total, (time.monotonic(), self.done)
        self.ending = ending
