"""Waiting for Gradio's handlers."""

from contextlib import contextmanager

from tests.ui.delays import until, wait_for_drawing


@contextmanager
def answered(page):
    """Wait at the end until the handlers that were called, and those that they led to, have answered.

    Gradio calls an event's handlers in turn, so a page goes on reading long after its first part is drawn. A late
    answer moves what is being clicked, or replaces the answer to a press.
    """
    called, ended = set(), set()

    def on_request(request):
        if "/gradio_api/run/" in request.url or "/gradio_api/queue/" in request.url:
            called.add(request)

    def is_quiet():
        before = called & ended
        wait_for_drawing(page)
        return called and called == before

    page.on("request", on_request)
    for ending in ("requestfinished", "requestfailed"):
        page.on(ending, lambda request: ended.add(request))
    yield
    until(page, is_quiet)


def open_whole(screen, name):
    """Open a page, and wait for all that it reads when it opens."""
    with answered(screen.page):
        screen.go(name)
