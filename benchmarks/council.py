"""Time a council against a server that takes a fixed time to answer, and print the figures as JSON.

python -m benchmarks.council DATA

The server is on loopback, in this process, and the command runs in another.
"""

import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

import reviewer
from benchmarks.commands import command
from tests.scripted import ScriptedServer, vote

CASES = ((1, 4, 1.0, 200), (8, 4, 1.0, 200), (8, 16, 2.0, 800))
"""Members, each one's concurrency, the latency in seconds, and photos."""


def measure(start, folder, members, concurrency, latency, photos):
    """`whole` is the command from its start to its end, on photos that it has not opened before."""
    with ScriptedServer() as server, reviewer.open(shutil.copytree(start, folder)) as project:
        server.set_members(project, f"concurrency = {concurrency}", **{f"member{n}": vote() for n in range(members)})
        server.latency, began = latency, time.monotonic()
        command(folder, "council", "--yes", "--limit", photos)
        whole, sending = time.monotonic() - began, server.seen[-1].at + latency - server.seen[0].at
        allowed, replies = members * concurrency / latency, len(project.replies())
        return {
            "members": members,
            "concurrency": concurrency,
            "latency": latency,
            "replies": replies,
            "allowed a second": allowed,
            "share while sending": round(replies / sending / allowed, 3),
            "share over the whole command": round(replies / whole / allowed, 3),
            "most at once for a member": max(server.peak.values()),
        }


def main():
    with tempfile.TemporaryDirectory() as scratch:
        start = Path(scratch, "start")
        command(start, "import", Path(sys.argv[1]).resolve() / "plantdoc" / "published.csv")
        for number, case in enumerate(CASES):
            print(json.dumps(measure(start, Path(scratch, str(number)), *case)), flush=True)


if __name__ == "__main__":
    main()
