"""Losing a page's requests, or holding them back so that a test can act while they are on their way."""


def intercept(page, pattern, handler, times=None):
    """Route requests, and wait until that is in force. A key that follows `page.route` at once can overtake it."""
    page.route(pattern, handler, times=times)
    page.evaluate("null")  # which reaches the page behind the route, as keys and the mouse need not


def lose_request(route):
    route.abort()


def lose_reply(route):
    """The server carries the request out, and the page is not told."""
    route.fetch()
    route.abort()


class Delay:
    """Holds the requests to `pattern` that `wanted` picks, until `release`."""

    def __init__(self, page, pattern, wanted=lambda request: True):
        self._page, self._held, self._is_open = page, [], False
        intercept(page, pattern, lambda route: self._hold(route) if wanted(route.request) else route.fallback())

    @classmethod
    def of_handler(cls, job, page, *names):
        """Holds the calls of the Gradio handlers that have these qualified names, less their module's package."""
        numbers = {
            number
            for number, handler in job.project._running.blocks.fns.items()
            if handler.fn and f"{handler.fn.__module__.rpartition('.')[2]}.{handler.name}" in names
        }
        assert numbers
        return cls(page, "**/gradio_api/**", lambda call: (call.post_data_json or {}).get("fn_index") in numbers)

    def wait(self):
        until(self._page, lambda: self._held)

    def release(self):
        """Let everything through, and wait until the page has drawn the answers to what was held."""
        self.wait()
        self._is_open = True
        for route in self._held:
            route.continue_()
            route.request.response().finished()
        wait_for_drawing(self._page)

    def lose(self):
        """Drop what was held. Removing the route would send it, even if the page has cancelled it since."""
        self._is_open = True
        for route in self._held:
            route.abort()

    def _hold(self, route):
        if self._is_open:
            route.fallback()
        else:
            self._held.append(route)


def wait_for_drawing(page):
    page.evaluate("async () => { for (let n = 0; n < 20; n++) await new Promise(requestAnimationFrame); }")


def until(page, condition):
    for _ in range(400):
        if condition():
            return
        page.wait_for_timeout(50)
    raise AssertionError("The condition never held.")
