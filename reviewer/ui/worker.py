"""Runs one method of a project for the app, and tells of it in JSON lines. It ends when its input is closed."""

import _thread
import json
import os
import signal
import sys
import threading
from contextlib import redirect_stdout

from reviewer.errors import ReviewerError
from reviewer.importing.summary import describe
from reviewer.project import Project

_LISTED = 5


def main() -> None:
    channel = sys.stdout
    folder, method, arguments = json.loads(sys.stdin.readline())

    def tell(**news: object) -> None:
        print(json.dumps(news), file=channel, flush=True)

    def stop_when_told() -> None:
        os.read(sys.stdin.fileno(), 1)
        _thread.interrupt_main()

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a server started in the background ignores it
    threading.Thread(target=stop_when_told, daemon=True).start()
    try:
        with Project(folder) as project, redirect_stdout(sys.stderr):
            result = getattr(project, method)(**arguments, progress=lambda *step: tell(progress=step))
        problems = (f"  {describe(its)}" for its in getattr(result, "left_out", ())[:_LISTED])
        about = {"folder": str(getattr(result, "folder", "")), "requests": getattr(result, "requests", 0)}
        tell(done="\n".join((str(result), *problems)), **about)
    except ReviewerError as error:
        tell(failed=str(error))
    except KeyboardInterrupt:
        tell(failed="Stopped. Start it again with the same settings, and it goes on from there.")


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    main()
