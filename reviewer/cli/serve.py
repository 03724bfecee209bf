"""The command that runs the app."""

import ctypes
import gc
import importlib.util
import platform
import sys
import time
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from types import ModuleType
from typing import Annotated

import typer

from reviewer import memory_cache
from reviewer.cli.console import project_of, say
from reviewer.messages import Message

app = typer.Typer()


@app.command()
def serve(
    context: typer.Context,
    host: Annotated[str, typer.Option(help="An address beyond loopback needs accounts.")] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default, the first free from 7860.")] = None,
    browser: Annotated[bool, typer.Option("--open", help="Open the app in the browser too.")] = False,
    share: Annotated[bool, typer.Option("--share", help="Get a public link from Gradio. It needs accounts.")] = False,
) -> None:
    """Run the app until Ctrl+C."""
    with _loaded_on_use("pandas"):  # Gradio imports it for features that the app does not use, and it takes 60 MB
        from reviewer.ui.app import start  # imported on use, so that no other command waits for Gradio

    _return_freed_memory()
    sys.setswitchinterval(0.0005)  # a save waits this long after each of its queries, while another thread computes
    with closing(start(project_of(context), host, port, False, share)) as running, suppress(KeyboardInterrupt):
        say(Message("serve.address", url=running.url))
        if running.workspace.link not in (None, running.url):
            say(Message("serve.team_link", link=running.workspace.link))
        if browser:
            webbrowser.open(running.url)
        gc.collect()
        gc.freeze()  # so that later collections pass over Gradio's objects, and no reviewer notices them
        while True:
            time.sleep(memory_cache.UNUSED_S / 10)
            _tidy_memory()


@contextmanager
def _loaded_on_use(name: str) -> Iterator[None]:
    """Give whoever imports this module meanwhile a stand-in, which loads it when an attribute is first read.

    `importlib.util.LazyLoader` will not do: on Python 3.11, the `import` statement itself makes it load the module.
    """

    def withdraw() -> None:
        if sys.modules.get(name) is stand_in:
            del sys.modules[name]

    def read(attribute: str) -> object:
        withdraw()
        return getattr(importlib.import_module(name), attribute)

    stand_in = ModuleType(name)
    vars(stand_in).update(__getattr__=read, __spec__=importlib.util.find_spec(name))
    sys.modules.setdefault(name, stand_in)
    try:
        yield
    finally:
        withdraw()


def _return_freed_memory() -> None:
    """Left to itself, glibc keeps the memory of decoded photos for each thread: 80 MB after camera originals."""
    if platform.libc_ver()[0] == "glibc":
        m_trim_threshold, m_mmap_threshold, m_arena_max = -1, -3, -8
        ctypes.CDLL(None).mallopt(m_trim_threshold, 4 << 20)
        ctypes.CDLL(None).mallopt(m_mmap_threshold, 512 << 10)  # above the buffer that each read of a socket takes
        ctypes.CDLL(None).mallopt(m_arena_max, 1)


def _tidy_memory() -> None:
    """Give back what is no longer used. An idle Python collects no garbage, and glibc keeps the gaps in its heap."""
    memory_cache.release_unused()
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
