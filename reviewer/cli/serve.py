"""The command that runs the app."""

import ctypes
import platform
import time
import webbrowser
from contextlib import suppress
from typing import Annotated

import typer

from reviewer.cli.console import say
from reviewer.project import Project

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
    project: Project = context.obj
    _return_freed_memory()
    url = project.launch(host=host, port=port, inline=False, share=share)
    say(f"Crop Reviewer is at {url} (Ctrl+C stops it)")
    if project._running and (link := project._running.workspace.link) and link != url:
        say(f"Give your team {link}")
    with suppress(KeyboardInterrupt):
        if browser:
            webbrowser.open(url)
        while True:
            time.sleep(3600)


def _return_freed_memory() -> None:
    """Left to itself, glibc keeps the memory of decoded photos for each thread: 80 MB after camera originals."""
    if platform.libc_ver()[0] == "glibc":
        m_trim_threshold, m_mmap_threshold, m_arena_max = -1, -3, -8
        ctypes.CDLL(None).mallopt(m_trim_threshold, 4 << 20)
        ctypes.CDLL(None).mallopt(m_mmap_threshold, 512 << 10)  # above the buffer that each read of a socket takes
        ctypes.CDLL(None).mallopt(m_arena_max, 1)
