"""Waiting for Gradio's handlers."""

from contextlib import contextmanager

from tests.ui.delays import until, wait_for_drawing

_FOLLOW_QUEUE = """() => {
  if (window.isQueueIdle) return;
  const [fetch, joined, completed] = [window.fetch, [], new Set()];
  async function read(stream) {
    let text = "";
    for await (const part of stream.pipeThrough(new TextDecoderStream())) {
      text += part;
      for (const [, id] of text.matchAll(/"msg": ?"process_completed", ?"event_id": ?"(\\w+)"/g)) completed.add(id);
    }
  }
  window.fetch = async (resource, options) => {
    const address = `${resource.url ?? resource}`;
    const place = address.includes("/queue/join") && joined.push(null);
    const response = await fetch(resource, options);
    if (place) response.clone().json().then(({ event_id }) => (joined[place - 1] = event_id), () => {});
    if (address.includes("/queue/data")) read(response.clone().body).catch(() => {});
    return response;
  };
  window.isQueueIdle = () => joined.length > 0 && joined.every((id) => completed.has(id));
}"""
"""If a queued event's result overtakes the reply to its joining, Gradio opens a stream for it that never ends."""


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
        if page.evaluate("window.isQueueIdle?.()"):
            before |= {request for request in called if "/queue/data" in request.url}
        wait_for_drawing(page)
        return called and called == before

    page.evaluate(_FOLLOW_QUEUE)
    page.on("request", on_request)
    for ending in ("requestfinished", "requestfailed"):
        page.on(ending, lambda request: ended.add(request))
    yield
    until(page, is_quiet)


def open_whole(screen, name):
    """Open a page, and wait for all that it reads when it opens."""
    with answered(screen.page):
        screen.go(name)
