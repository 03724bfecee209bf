"""Start Crop Reviewer: prepare .venv beside this file when needed, then open the app.

    python launch.py [-p DIR] [--host H] [--port N] [--share]

It needs only Python 3.11 or later, and the internet the first time.
"""

import argparse
import hashlib
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
VENV = HERE / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PREPARED = VENV / "prepared"


def prepare() -> None:
    """Install again when the requirements change or this folder moves, and after an install that was cut short."""
    wanted = hashlib.sha256((HERE / "pyproject.toml").read_bytes() + os.fsencode(HERE)).hexdigest()
    if PYTHON.exists() and PREPARED.exists() and PREPARED.read_text() == wanted:
        return
    print("Preparing Crop Reviewer. This takes a minute or two, once.", file=sys.stderr)
    if subprocess.call([sys.executable, "-m", "venv", VENV]):
        sys.exit("Python could not make its environment. On Debian or Ubuntu, install python3-venv and try again.")
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-e", HERE]):
        sys.exit("The install failed, for the reason above. Check the internet connection and try again.")
    PREPARED.write_text(wanted)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (older Pythons run this file too)
        sys.exit("Crop Reviewer needs Python 3.11 or later. Install it from python.org and try again.")
    parser = argparse.ArgumentParser(description="Open Crop Reviewer in the browser.")
    parser.add_argument("-p", "--project", default="review-project", metavar="DIR", help="the project's folder")
    parser.add_argument("--port", help="by default, the first free one from 7860")
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets in your network, once there are accounts")
    parser.add_argument("--share", action="store_true", help="get a public link from Gradio, once there are accounts")
    options = parser.parse_args()
    prepare()
    command = [str(PYTHON), "-P", "-m", "reviewer", "-p", options.project, "serve", "--open", "--host", options.host]
    command += ["--share"] if options.share else []
    command += ["--port", options.port] if options.port else []
    if os.name == "nt":  # where exec would hand the prompt back while the app runs
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
