"""All that the app knows of Gradio beyond its documented API.

A setting that only tunes Gradio is left out where a release lacks it. A route that is not listed here is refused.
In the browser, only `static/pages/` and frame.css, pages.css, import.css and models.css know Gradio.
"""

import asyncio
import inspect
import sys
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any
from unittest import mock

import gradio as gr
import httpx
from starlette.types import Scope

PAGE_PATHS = """
    / /config /gradio_api/info /gradio_api/queue/data /gradio_api/heartbeat/{session_hash} /gradio_api/app_id
    /gradio_api/queue/join /gradio_api/run/{api_name}
"""
PUBLIC_PATHS = """
    /assets/{path:path} /static/{path:path} /svelte/{path:path} /theme.css /gradio_api/theme.css /favicon.ico
    /robots.txt /manifest.json /gradio_api/startup-events
"""
# Without `_frontend`, Gradio skips a second request to itself, which would go to the user's proxy.
_LAUNCH_TUNING = {"_frontend": False, "ssr_mode": False, "run_history": False, "footer_links": []}
_QUEUE_TUNING = {
    # Gradio would look into its queue a thousand times a second, on the loop that serves the reviewers.
    "sleep_when_free": 0.03,
    "progress_update_sleep_when_free": 0.1,
    # After each event it would load pandas, to sum up timings for a page that is not served. The spelling is Gradio's.
    "ANAYLTICS_CACHE_FREQUENCY": sys.maxsize,
}


def with_relative_root(scope: Scope) -> Scope:
    """Return a request for which Gradio gives `.` as the app's address, so that its page works under any prefix.

    Gradio would build the address from these headers, whoever sent them, and leave the prefix out.
    """
    kept = [header for header in scope["headers"] if header[0] not in (b"x-forwarded-host", b"x-gradio-server")]
    return {**scope, "headers": [*kept, (b"x-gradio-server", b".")]}


def in_notebook() -> bool:
    return _ipython_shell() is not None


def in_colab() -> bool:
    return "google.colab" in str(_ipython_shell())


def launch(blocks: gr.Blocks, **options: Any) -> tuple[str, str | None]:
    """Start the server in a thread, and return its local address and its share link."""
    queue = getattr(blocks, "_queue", None)
    for name, value in _QUEUE_TUNING.items():
        if hasattr(queue, name):
            setattr(queue, name, value)
    accepted = inspect.signature(blocks.launch).parameters
    options |= {name: value for name, value in _LAUNCH_TUNING.items() if name in accepted}
    # Gradio's request to itself must not go through a proxy. Setting NO_PROXY would reach other threads and
    # processes, and on macOS and Windows turn the system's proxy off.
    direct_httpx = SimpleNamespace(**{**vars(httpx), "get": partial(httpx.get, trust_env=False)})
    with mock.patch.object(inspect.getmodule(gr.Blocks), "httpx", direct_httpx, create=True):
        _, url, link = blocks.launch(quiet=True, prevent_thread_lock=True, **options)
    return url, link


def listen_also(blocks: gr.Blocks, host: str, port: int) -> Callable[[], None]:
    """Have the running server answer at a further address, and return what ends that and its connections.

    It stays one server on one event loop, which Gradio's queue and the writers' lock both need.
    """
    server: Any = blocks.server
    loop = server.servers[0].get_loop()
    state = {"config": server.config, "server_state": server.server_state, "app_state": server.lifespan.state}

    async def start() -> Any:
        listener = await loop.create_server(partial(server.config.http_protocol_class, **state), host, port)
        server.servers.append(listener)  # so that it closes with the app
        return listener

    async def stop() -> None:
        listener.close()
        server.servers.remove(listener)
        await asyncio.sleep(0.05)  # a connection that has just been accepted is not listed yet
        for connection in list(server.server_state.connections):
            if connection.transport.get_extra_info("sockname") == (host, port):
                connection.transport.abort()

    listener = asyncio.run_coroutine_threadsafe(start(), loop).result()
    return lambda: asyncio.run_coroutine_threadsafe(stop(), loop).result()


def _ipython_shell() -> object:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
