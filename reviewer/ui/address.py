"""The address that the app listens on."""

import errno
import socket
from contextlib import AbstractContextManager
from functools import partial
from types import SimpleNamespace
from unittest import mock

import httpx

from reviewer.errors import ReviewerError


def require_address(host: str, port: int | None) -> None:
    """Refuse an address that cannot be listened on. Gradio would report every cause as a port that is taken."""
    try:
        socket.create_server((host, port or 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (TypeError, OverflowError) as error:
        raise ReviewerError(f"The app cannot listen on {host}: {error}. Correct --host or --port.") from error
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ReviewerError(f"Port {port} is in use by another program. Choose another with --port.") from error
        if error.errno == errno.EACCES:
            raise ReviewerError(f"You may not listen on port {port}. Choose one above 1023 with --port.") from error
        cause = str(error.strerror).partition(" (while")[0]
        raise ReviewerError(
            f"The app cannot listen on {host}: {cause}. Give --host an address of this machine, or 0.0.0.0 for all."
        ) from error


def without_proxy() -> AbstractContextManager[object]:
    """Make the request that Gradio sends to itself at launch go there directly.

    Setting NO_PROXY would reach other threads and processes, and on macOS and Windows turn the system's proxy off.
    """
    return mock.patch("gradio.blocks.httpx", SimpleNamespace(URL=httpx.URL, get=partial(httpx.get, trust_env=False)))


def link_for_others(host: str, port: int | None) -> str:
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    return f"http://{f'[{name}]' if ':' in name else name}:{port}/"
