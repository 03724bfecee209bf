"""Whether time and memory hold from 256,000 photos to 2.5 million, a fifth of them decided. Prints JSON.

python -m benchmarks.tenfold DATA [FOLDER]

The projects are made in FOLDER and kept for the next run, or else in a temporary one. All runs on loopback, on Linux.
"""

import json
import re
import shutil
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.large import FILTERS, filtered, make
from benchmarks.over_http import Reviewer, together
from benchmarks.speed import idle_mb, percentiles, resident_mb, until_there
from tests.browsing import Screen, Server, chromium

SIZES = (256_000, 2_500_000)
CROPS = ("tomato", "apple", "grape", "potato", "maize")
PATIENCE_MS = 30 * 60 * 1000


def peak_mb(pid):
    return round(int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6)


@contextmanager
def watched(server, name, steps):
    """Record a step's time, the server's highest memory so far, and the highest of any process that it started."""
    start, peaks, ended = time.perf_counter(), [0], threading.Event()

    def watch():
        while not ended.wait(0.2):
            with suppress(OSError, TypeError):  # it has just ended
                peaks.extend(peak_mb(child.pid) for child in psutil.Process(server.process.pid).children())

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
    memory = {"server_mb": resident_mb(server), "server_peak_mb": peak_mb(server.process.pid), "helper_mb": max(peaks)}
    steps[name] = {"seconds": round(time.perf_counter() - start, 1), **memory}
    print(name, steps[name], file=sys.stderr, flush=True)


def lead_steps(screen):
    """Yield the name and the function of each step through a lead's pages."""
    page = screen.page

    def shown(tab, selector, count=1):
        return lambda: until_there(page, lambda: screen.go(tab), selector, count)

    def count():
        screen.go("Export")
        # The page keeps only its last request for a preview, so the choice must be sent before the click.
        with page.expect_response(lambda reply: "/queue/join" in reply.url and '"all"' in reply.request.post_data):
            page.get_by_label("All, with corrections").check()
        screen.button("Count it now").click()
        page.locator("#preview .figures").wait_for()

    def export():
        page.get_by_role("button", name="Export", exact=True).click()
        page.get_by_text("Its README.md says").wait_for()

    yield "three filters", lambda: [filtered(screen, choice) for choice in FILTERS]
    yield "grid", shown("Grid", ".cr-tile canvas")
    yield "overview", shown("Overview", "[data-step]")
    yield "agreement", shown("Agreement", ".rates")
    yield "data", shown("Data", "#contents table")
    yield "names", shown("Names", "#names table")
    yield "compare", shown("Models", "#comparison select")
    yield "count an export", count
    yield "export", export


def served(project, browser):
    out, steps = {}, {}
    for folder in ("cache", "exports"):
        shutil.rmtree(project / folder, ignore_errors=True)
    with Server(project) as server:
        with watched(server, "read every label and rank", steps):
            alone = Reviewer(server.port, "alone")
        out["save_and_next"] = percentiles([alone.step(0.02) for _ in range(1000)])
        with watched(server, "ten reviewers", steps):
            team = [Reviewer(server.port, f"{at}", crop=crop) for at, crop in enumerate((*CROPS, *[None] * 5))]
            out["decisions_per_s_together"] = together(team, 20)
        page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{server.url}#review")
        for name, step in lead_steps(Screen(page).ready()):
            with watched(server, name, steps):
                step()
        page.close()
        out["idle_mb"] = idle_mb(server)
    return out | {"steps": steps}


def built(data, work, size):
    record = work / "built.json"
    if not record.exists():
        work.mkdir(parents=True)
        record.write_text(json.dumps(make(data, work, size)))
    print(size, record.read_text(), file=sys.stderr, flush=True)
    return json.loads(record.read_text())


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        data, work = Path(sys.argv[1]).resolve(), Path(sys.argv[2] if sys.argv[2:] else scratch)
        out = {size: built(data, work / str(size), size) for size in SIZES}
        for size in SIZES:
            out[size] |= served(work / str(size) / "project", chromium(playwright))
    print(json.dumps(out, indent=2))


if __name__ == "__main__":
    main()
