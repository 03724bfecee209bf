"""Time the queue and the Agreement page at 256,000 photos and 51,200 decisions, and print the figures as JSON.

python -m benchmarks.large DATA [FOLDER]

The project is made in FOLDER and kept for the next run, or else in a temporary one. All runs on loopback.
"""

import csv
import json
import os
import sys
import tempfile
import threading
import time
import uuid
from pathlib import Path

from playwright.sync_api import sync_playwright

import reviewer
from benchmarks.speed import import_both, multiply, percentiles, resident_mb, timed, until_there
from reviewer.snapshot import build
from tests.browsing import Screen, Server, chromium
from tests.experts import Expert
from tests.support import read_csv

PHOTOS = 256_000
ANSWER = ("tomato", "early blight")
FILTERS = ({"Crop": "tomato"}, {"Disease": "early blight"}, {"Split": "test", "Labelled by": "model"})
STATUSES = ("disputed", "stale captions", "settled", "awaiting review")


def make(data, work, photos=PHOTOS):
    """Make the project and return the times. Two simulated experts decide a fifth of it, and some photos twice."""
    rows, project = read_csv(data / "plantdoc" / "published.csv"), work / "project"
    folder = multiply(data, [data / "plantdoc" / row["image"] for row in rows], photos, work / "photos")
    model, decisions = read_csv(data / "plantdoc" / "model.csv"), photos // 5
    os.sync()  # of the benchmark's own files
    seconds = {"import_s": import_both(project, folder), "import_decisions_s": 0}
    with reviewer.open(project) as opened:
        listed = [*opened.queue(order="audit", limit=decisions // 5).image, *opened.queue(limit=decisions).image]
    first = list(dict.fromkeys(listed))[: decisions - decisions // 10]
    for name, images, truth in (("one", first, rows), ("other", first[-decisions // 10 :], model)):
        with open(folder / f"{name}.csv", "w", encoding="utf-8", newline="") as stream:
            answers = (truth[int(Path(image).stem) % len(rows)] for image in images)
            lines = ((image, row["crop"], row["disease"]) for image, row in zip(images, answers, strict=True))
            csv.writer(stream).writerows([("image", "crop", "disease"), *lines])
        seconds["import_decisions_s"] += timed(project, "import-decisions", folder / f"{name}.csv")
    return seconds | {"check_s": timed(project, "check")}


def save_times(expert, until):
    """Return the milliseconds to save a decision and be dealt the next photo, with a short look at each."""
    times, (card, _) = [], expert.take()
    while not until(times):
        time.sleep(0.02)
        start = time.perf_counter()
        expert.answer(card, ANSWER)
        card = expert.revealed(card) if card.role == "blind" else expert.take()[0]
        times.append((time.perf_counter() - start) * 1000)
    return percentiles(times)


def in_process(folder):
    with reviewer.open(folder) as project:
        ranker, expert = project._handle.queue.ranker, Expert(project, {}, "benchmark")
        ranker.rank()
        start = time.perf_counter()
        ranker.rank()
        out = {"ranking_s": round(time.perf_counter() - start, 2), "decisions": project.status()["decisions"]}
        out["save_and_next"] = save_times(expert, lambda times: len(times) >= 1000)

        ranking = threading.Thread(target=lambda: [ranker.rank() for _ in range(20)])
        ranking.start()
        out["save_and_next_while_ranking"] = save_times(expert, lambda times: not ranking.is_alive())

        project.rename_name("maize", f"maize {uuid.uuid4().hex[:6]}")
        start, reading = time.perf_counter(), threading.Thread(target=ranker.rank)
        reading.start()
        out["save_and_next_while_every_label_is_read_again"] = save_times(expert, lambda times: not reading.is_alive())
        out["reading_every_label_s"] = round(time.perf_counter() - start, 1)
        project.undo_name_change()
        build.build(project._handle.store, lambda *step: None)
        return out


def filtered(screen, choices):
    """Return the seconds for the filter's window to open, and from applying it to the first photo."""
    page = screen.page
    opening = until_there(page, lambda: screen.press("/"), "dialog[open] select")
    for select in screen.dialog.locator("select").all():
        select.select_option(index=0)
    screen.select(choices)
    return opening, until_there(page, lambda: screen.press("Enter"), '#screen [data-state="reviewing"]')


def in_browser(folder, browser):
    with reviewer.open(folder) as project:
        rejected = project.report()["verdicts"]["reject"]
    with Server(folder) as server:
        page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
        page.goto(f"{server.url}#review")
        screen, pages = Screen(page).ready(), []
        page.wait_for_timeout(3000)  # measure an idle app, and not its start
        for _ in range(5):
            while screen.ready().root.get_attribute("data-role") == "blind":
                screen.press("s")
            screen.press("r", "1")
            screen.settled()
            rejected += 1  # so that the page as it was before does not pass for the new one
            start = time.perf_counter()
            screen.go("Agreement")
            shown = "document.querySelector('[data-verdict=reject]')?.innerText"
            page.wait_for_function(f"{shown} == '{rejected:,} rejected'", polling=20)
            pages.append(round(time.perf_counter() - start, 2))
            screen.go("Review")
            page.wait_for_timeout(1000)  # a lead's pause between two looks
        filters = [filtered(screen, choices) for choices in (*FILTERS, *({"Status": status} for status in STATUSES))]
        out = {
            "agreement_page_s": pages,
            "filter_window_s": [opening for opening, _ in filters],
            "filter_to_photo_s": [applied for _, applied in filters],
            "overview_s": until_there(page, lambda: screen.go("Overview"), "[data-step]"),
            "grid_s": until_there(page, lambda: screen.go("Grid"), ".cr-tile canvas"),
        }
        page.close()
        return out | {"server_mb": resident_mb(server)}


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        work = Path(sys.argv[2] if sys.argv[2:] else scratch)
        if not (work / "project").exists():
            work.mkdir(exist_ok=True)
            make(Path(sys.argv[1]).resolve(), work)
        out = {"report_command_s": timed(work / "project", "report", "--json"), **in_process(work / "project")}
        print(json.dumps(out | in_browser(work / "project", chromium(playwright)), indent=2))


if __name__ == "__main__":
    main()
