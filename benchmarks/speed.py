"""Measure the figures in docs/benchmarks.md, and print them as JSON.

python -m benchmarks.speed DATA [PHOTOS]

DATA holds plantdoc/ and camera/. Everything runs on loopback in a temporary folder, and stops by itself.
"""

import csv
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

import reviewer
from reviewer.memory_cache import UNUSED_S
from reviewer.review import decisions, queue
from tests.browsing import Screen, Server, chromium
from tests.support import COMMAND, read_csv

PREFETCHED = 9
# From the key's own time stamp to the end of the first frame that holds the next photo. A task queued inside an
# animation frame runs after that frame is painted.
PROBE = """() => {
  window.samples = [];
  const shown = () => document.querySelector(".cr-review").dataset.photo;
  addEventListener("keydown", (event) => {
    const before = shown();
    const frame = () => {
      if (shown() && shown() !== before) setTimeout(() => samples.push(performance.now() - event.timeStamp));
      else requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
  }, true);
}"""


def percentiles(ms):
    ms = sorted(ms)
    return {"n": len(ms), **{f"p{p}_ms": round(ms[math.ceil(p / 100 * len(ms)) - 1], 1) for p in (50, 95, 100)}}


def timed(project, *arguments):
    start = time.perf_counter()
    subprocess.run([*COMMAND, "-p", project, *arguments], check=True, capture_output=True)
    return round(time.perf_counter() - start, 2)


def multiply(data, files, count, folder):
    """Make `count` photos, as hard links to `files` in turn, with PlantDoc's three tables repeated over them."""
    folder.mkdir()
    copies = [shutil.copyfile(file, folder / f"original-{number}") for number, file in enumerate(files)]
    names = [f"{number // 1000:03d}/{number:07d}.jpg" for number in range(count)]
    for number, name in enumerate(names):
        (folder / name).parent.mkdir(exist_ok=True)
        os.link(copies[number % len(copies)], folder / name)
    for table in ("model", "council", "published"):
        rows = read_csv(data / "plantdoc" / f"{table}.csv")
        with open(folder / f"{table}.csv", "w", encoding="utf-8", newline="") as stream:
            writer = csv.DictWriter(stream, rows[0])
            writer.writeheader()
            kept = names[: count // 2] if table == "published" else names
            writer.writerows(rows[number % len(rows)] | {"image": name} for number, name in enumerate(kept))
    return folder


def import_both(project, folder):
    return round(sum(timed(project, "import", folder / f"{table}.csv") for table in ("model", "council")), 2)


def resident_mb(server):
    return round(psutil.Process(server.process.pid).memory_info().rss / 1e6)


def idle_mb(server):
    """Return the resident memory once the server has been left alone for long enough to let go of what it read."""
    print("Leaving the server idle for six minutes.", file=sys.stderr, flush=True)
    time.sleep(UNUSED_S + 60)
    return resident_mb(server)


def open_screen(browser, server, cookie=None):
    page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
    if cookie:
        name, _, value = cookie.partition("=")
        page.context.add_cookies([{"name": name, "value": value, "url": server.url}])
    page.goto(f"{server.url}#review")
    screen = Screen(page).ready().has_fetched(PREFETCHED)
    page.evaluate(PROBE)
    page.evaluate("new Promise((resolve) => requestIdleCallback(resolve))")
    return screen


def accept(screen, presses, look_ms):
    for press in range(presses):
        screen.page.wait_for_timeout(look_ms)
        screen.press("Enter")
        screen.page.wait_for_function("n => samples.length > n", arg=press, polling=100)
    screen.settled()
    return percentiles(screen.page.evaluate("samples.splice(0)"))


def until_there(page, action, selector, count=1):
    start = time.perf_counter()
    action()
    page.wait_for_function("([s, n]) => document.querySelectorAll(s).length >= n", arg=[selector, count], polling=20)
    return round(time.perf_counter() - start, 2)


def at_scale(browser, data, work, count):
    plantdoc = [data / "plantdoc" / row["image"] for row in read_csv(data / "plantdoc" / "model.csv")]
    folder, project = multiply(data, plantdoc, count, work / "many"), work / "project"
    figures = {
        "photos": count,
        "import_two_sources_s": [import_both(work / name, folder) for name in ("a", "b", "project")],
    }
    figures["save_during_an_import"] = saving_during(work / "a", "import", folder / "council.csv", "--source", "third")
    figures["save_during_an_import_of_decisions"] = saving_during(
        work / "a", "import-decisions", folder / "published.csv"
    )
    timed(project, "settings", "--audit-share", "0")  # a blind photo takes more than Enter
    with Server(project) as server:
        figures["server_started_mb"] = resident_mb(server)
        screen = open_screen(browser, server)
        figures["key_to_paint_while_photos_are_checked"] = accept(screen, 200, 200)
        figures["import_decisions_s"] = timed(project, "import-decisions", folder / "published.csv")
        page = screen.page
        figures["overview_page_s"] = until_there(page, lambda: screen.go("Overview"), "[data-step]")
        figures["agreement_page_s"] = until_there(page, lambda: screen.go("Agreement"), ".rates")
        figures["data_page_s"] = until_there(page, lambda: screen.go("Data"), "#contents table")
        page.close()
        time.sleep(5)
        figures["server_idle_after_work_mb"] = resident_mb(server)

    (project / "reviewer.toml").write_text('reviewer = "published"')
    with Server(project) as server:
        screen = open_screen(browser, server)
        screen.press("h")
        figures["filter_by_verdict_s"] = until_there(screen.page, lambda: screen.press("3"), ".cr-history img", 40)
        screen.page.close()
    return figures


def saving_during(project, *arguments):
    """Measure how long decisions take to commit, ten a second, while a command writes to the same project."""
    waits = []
    with reviewer.open(project) as opened:
        opened.settings(audit_share=0)
        store = opened._handle.store
        with subprocess.Popen([*COMMAND, "-p", project, *arguments], stderr=subprocess.DEVNULL) as job:
            while job.poll() is None:
                [card] = opened._handle.queue.deal("benchmark", queue.Request(1)).cards
                start = time.perf_counter()
                answer = decisions.Answer(uuid.uuid4().hex, card.photo, card.basis, card.start.label)
                decisions.decide(store, "benchmark", answer)
                waits.append((time.perf_counter() - start) * 1000)
                time.sleep(0.1)
    assert job.returncode == 0
    return percentiles(waits)


def on_camera_originals(browser, data, work):
    folder = multiply(data, sorted((data / "camera").rglob("*.JPG")), 80, work / "camera")
    import_both(work / "camera-project", folder)
    timed(work / "camera-project", "settings", "--audit-share", "0")
    with Server(work / "camera-project") as server:
        screen = open_screen(browser, server)
        figures = {"key_to_paint": accept(screen, 60, 1000)}
        time.sleep(5)
        return figures | {"server_idle_after_work_mb": resident_mb(server)}


def main():
    data, count = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 100_000
    with tempfile.TemporaryDirectory() as work, sync_playwright() as playwright:
        browser = chromium(playwright)
        figures = {"cpus": os.cpu_count(), "chromium": browser.version}
        figures["plantdoc"] = at_scale(browser, data, Path(work), count)
        figures["camera"] = on_camera_originals(browser, data, Path(work))
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
