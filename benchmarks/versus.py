"""Our side of the comparison with Label Studio, measured as its script measures it. Prints JSON.

python -m benchmarks.versus DATA [PHOTOS]

DATA holds plantdoc/. Everything runs on loopback in a temporary folder, and stops by itself.
"""

import json
import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

import reviewer
from benchmarks.over_http import ONE_BY_ONE, PASSWORD, Reviewer, together
from benchmarks.speed import accept, multiply, open_screen, percentiles, until_there
from tests.browsing import Server, chromium
from tests.support import read_csv

TEAM, TOGETHER_S = [f"reviewer {number}" for number in range(10)], 10


def per_second(count, work, runs=1):
    start = time.perf_counter()
    for run in range(runs):
        work(run)
    return round(runs * count / (time.perf_counter() - start))


def measure(browser, data, work, count):
    plantdoc = [data / "plantdoc" / row["image"] for row in read_csv(data / "plantdoc" / "model.csv")]
    folder, out = multiply(data, plantdoc, count, work / "many"), {}
    runs = max(1, 100_000 // count)  # a second's work can fall wholly in one of the machine's slow or fast spells
    os.sync()  # of the benchmark's own files
    with reviewer.open(work / "project") as project:

        def import_both(project):
            return [project.import_labels(folder / f"{name}.csv") for name in ("model", "council")]

        def export(run):
            assert project.export(work / "export", overwrite=True, format="csv", include="all").photos > count * 0.9

        for name in ("alone", "published", *TEAM):
            project.add_user(name, password=PASSWORD)
        empty = [project, *(reviewer.open(work / f"project {run}") for run in range(1, runs))]
        for other in empty[1:]:
            other.add_user("alone")
        out["import_per_s"] = per_second(count, lambda run: import_both(empty[run]), runs)
        out["export_unchecked_per_s"] = per_second(count, export)
        project.settings(audit_share=0)  # a blind photo takes two answers
        with Server(project.folder) as server:
            alone = Reviewer(server.port, "alone", signs_in=True)
            out["save_and_next"] = percentiles([alone.step() for _ in range(1000)])
            screen = open_screen(browser, server, alone.headers["Cookie"])
            out["key_to_next_photo"] = accept(screen, 30, 900)
            screen.page.close()
            out["export_per_s"] = per_second(count, export, runs)
            team = [Reviewer(server.port, name, signs_in=True) for name in TEAM]
            out["decisions_per_s_together_one_by_one"] = together(team, TOGETHER_S, ONE_BY_ONE)
            out["decisions_per_s_together"] = together(team, TOGETHER_S)
        project.import_decisions(folder / "published.csv")
    with Server(project.folder) as server:
        screen = open_screen(browser, server, Reviewer(server.port, "published", signs_in=True).headers["Cookie"])
        screen.press("h")
        out["filter_by_verdict_s"] = []
        for key in "32323":  # revised and accepted, each after a look at the list before
            screen.page.wait_for_timeout(2000)
            out["filter_by_verdict_s"].append(
                until_there(screen.page, partial(screen.press, key), ".cr-history img", 40)
            )
    return out


def main():
    data, count = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 100_000
    with tempfile.TemporaryDirectory() as work, sync_playwright() as playwright:
        out = {"photos": count, "cpus": os.cpu_count(), **measure(chromium(playwright), data, Path(work), count)}
    print(json.dumps(out, indent=2))


if __name__ == "__main__":
    main()
