"""Photos over a link that Chromium slows."""

import re

from PIL import Image
from playwright.sync_api import expect

from tests.browsing import throttle
from tests.ui.delays import Delay, intercept, lose_request

LOADS_AT_FULL_SPEED = """for (const name of ["requestStart", "responseEnd"]) {
  const { get } = Object.getOwnPropertyDescriptor(PerformanceResourceTiming.prototype, name);
  Object.defineProperty(PerformanceResourceTiming.prototype, name, {
    get() {
      return this.name.endsWith("/review") || this.name.includes("/static/") ? this.responseStart : get.call(this);
    },
  });
}"""
"""The page and its files seem to take no time. On a busy machine they can take enough to show a slow link."""


def test_a_link_that_slows_gets_small_photos_first_and_detail_afterwards(job, app, mine):
    for number in range(3):  # each takes over 500 kB as the usual preview
        leaf = Image.effect_mandelbrot((2000, 1500), (-2 + number / 2, -1, 1, 1), 30)
        Image.blend(leaf, Image.effect_noise(leaf.size, 40), 0.2).convert("RGB").save(job.folder / f"{number}.jpg")
    job.source("council", "image,crop,disease\n0.jpg,maize,rust\n1.jpg,maize,rust\n2.jpg,maize,rust")
    screen, arrived = app().ready(), []
    screen.has_fetched_all()
    expect(screen.part("reduced")).to_be_hidden()

    def slow_down(route):
        """The page has loaded at full speed, so it starts by asking for too much."""
        throttle(screen.page, 600, 20)
        route.continue_()

    def note(request):
        arrived.extend(re.findall(r"/photos/(\d+)/([a-z]+)", request.url))

    intercept(screen.page, "**/photos/*/screen", slow_down)  # which also turns off the browser's cache
    sharp = Delay(screen.page, "**/photos/*/sharp")
    screen.page.on("requestfinished", note)
    screen.page.add_init_script(LOADS_AT_FULL_SPEED)
    screen.page.reload()
    first = str(screen.photo)
    expect(screen.part("reduced")).to_have_text("Not full detail yet")
    expect(screen.part("reduced")).to_be_visible()
    sharp.release()
    expect(screen.part("reduced")).to_be_hidden()
    assert (arrived[0], arrived[3]) == ((first, "light"), (first, "sharp"))
    assert [size for _, size in arrived[1:3]] == ["light", "light"]

    with screen.page.expect_request(f"**/photos/{first}/detail"):
        screen.press("z")
    expect(screen.part("reduced")).to_be_visible()
    screen.press("Enter")
    screen.settled()
    assert (mine("verdict"), (first, "detail") in arrived) == ([["accept"]], False)


def test_detail_that_was_lost_with_the_connection_comes_by_itself(job, app):
    Image.effect_mandelbrot((3000, 2000), (-2, -1, 1, 1), 30).convert("RGB").save(job.folder / "0.jpg")
    job.source("council", "image,crop,disease\n0.jpg,maize,rust")
    screen = app().ready()
    screen.has_fetched_all()  # by then the viewer has measured its stage
    intercept(screen.page, "**/photos/**", lose_request)
    with screen.page.expect_event("requestfailed"):
        screen.press("z")
    expect(screen.part("reduced")).to_have_text("Not full detail yet")
    screen.page.unroute("**/photos/**")
    expect(screen.part("reduced")).to_be_hidden()
