"""Our side of the comparison with Label Studio, measured as its script measures it. Prints JSON.

python -m benchmarks.versus DATA [PHOTOS]

DATA holds plantdoc/. Everything runs on loopback in a temporary folder, and stops by itself.
"""

import http.client
import json
import os
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from playwright.sync_api import sync_playwright

import reviewer
from benchmarks.speed import accept, multiply, open_screen, percentiles, until_there
from tests.browsing import Server, chromium
from tests.support import read_csv

TOGETHER, TOGETHER_S = 10, 10


class Reviewer:
    """Accepts one photo after another over HTTP, on a connection that stays open."""

    def __init__(self, port, name):
        self.connection, self.name = http.client.HTTPConnection("127.0.0.1", port), name
        self.uid = self.ask("GET", "session")["uid"]
        self.take()

    def ask(self, method, path, body=None):
        headers = {"Content-Type": "application/json", "Reviewer": self.name}
        self.connection.request(method, f"/reviewer/{path}", body and json.dumps(body).encode(), headers)
        response = self.connection.getresponse()
        answer = json.load(response)
        assert response.status == 200, answer
        return answer

    def take(self):
        [self.card] = self.ask("POST", f"{self.uid}/next", {"limit": 1})["cards"]

    def step(self):
        start, card = time.perf_counter(), self.card
        form = {"photo": card["photo"], "basis": card["basis"], "label": card["start"]["label"]}
        self.ask("POST", f"{self.uid}/decide", {"key": uuid.uuid4().hex, **form})
        self.take()
        return (time.perf_counter() - start) * 1000


def per_second(count, work):
    start = time.perf_counter()
    work()
    return round(count / (time.perf_counter() - start))


def together(port):
    team = [Reviewer(port, f"reviewer {number}") for number in range(TOGETHER)]
    start = time.perf_counter()

    def work(member):
        done = 0
        while time.perf_counter() < start + TOGETHER_S:
            member.step()
            done += 1
        return done

    with ThreadPoolExecutor(TOGETHER) as pool:
        return round(sum(pool.map(work, team)) / (time.perf_counter() - start))


def measure(browser, data, work, count):
    plantdoc = [data / "plantdoc" / row["image"] for row in read_csv(data / "plantdoc" / "model.csv")]
    folder, out = multiply(data, plantdoc, count, work / "many"), {}
    with reviewer.open(work / "project") as project:

        def export(name):
            assert project.export(work / name, format="csv", include="all").photos > count * 0.9

        tables = [folder / f"{name}.csv" for name in ("model", "council")]
        out["import_per_s"] = per_second(count, lambda: list(map(project.import_labels, tables)))
        out["export_unchecked_per_s"] = per_second(count, lambda: export("first"))
        project.configure(audit_share=0)  # a blind photo takes two answers
        with Server(project.folder) as server:
            alone = Reviewer(server.port, "alone")
            alone.ask("GET", f"{alone.uid}/filters")  # waits until the photos are ranked
            out["save_and_next"] = percentiles([alone.step() for _ in range(100)])
            screen = open_screen(browser, server)
            out["key_to_next_photo"] = accept(screen, 30, 900)
            screen.page.close()
            out["decisions_per_s_together"] = together(server.port)
        out["export_per_s"] = per_second(count, lambda: export("second"))
        project.import_decisions(folder / "published.csv")
    (project.folder / "reviewer.toml").write_text('reviewer = "published"')
    with Server(project.folder) as server:
        screen = open_screen(browser, server)
        screen.press("h")
        out["filter_by_verdict_s"] = until_there(screen.page, lambda: screen.press("3"), ".cr-history img", 40)
    return out


def main():
    data, count = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 100_000
    with tempfile.TemporaryDirectory() as work, sync_playwright() as playwright:
        out = {"photos": count, "cpus": os.cpu_count(), **measure(chromium(playwright), data, Path(work), count)}
    print(json.dumps(out, indent=2))


if __name__ == "__main__":
    main()
