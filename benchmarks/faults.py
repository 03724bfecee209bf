"""Kill the server at random while simulated reviewers, imports and exports work, and see that nothing is lost.

python -m benchmarks.faults [--kills 50] [--reviewers 20] [--seed 0] [--postgresql]

Prints JSON, and exits with 1 if it lists any violation. With --postgresql, two servers share one database.
Everything runs on loopback in a temporary folder, and stops by itself. The photos are noise.
"""

import argparse
import http.client
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import uuid
from collections import Counter
from contextlib import closing, nullcontext
from itertools import count
from pathlib import Path
from random import Random

from PIL import Image

import reviewer
from reviewer_db.queries import project as project_queries
from tests import postgres
from tests.support import COMMAND, dump, free_port

OVERLAP, AHEAD = 2, 7
FIRST_PHOTOS, MORE_PHOTOS = 600, 150
DISEASES = ("rust", "northern leaf blight", "healthy")
PATIENCE_S = 180
ALARM = re.compile(r"traceback|\b(dead)?lock(ed)?\b|\bbusy\b", re.IGNORECASE)


class Violation(Exception):
    pass


class Abandoned(Exception):
    """The run has ended with no server left to ask."""


class Server:
    """One process of `reviewer serve`, from row start until it is killed."""

    def __init__(self, folder, log):
        self.port, self.log, self.ready, self.killed, self.acknowledged = free_port(), log, False, False, 0
        with log.open("w") as stream:
            command = [*COMMAND, "-p", folder, "serve", "--port", str(self.port)]
            self.process = subprocess.Popen(command, stdout=stream, stderr=stream, start_new_session=True)

    def has_started(self):
        if self.process.poll() is not None:
            raise Violation(f"A server ended by itself: {self.log.read_text()[-2000:]}")
        self.ready = f"127.0.0.1:{self.port}" in self.log.read_text()
        return self.ready

    def kill(self):
        self.killed = True
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)  # with the processes that it started, as in a power cut
        self.process.wait()

    def ask(self, name, path, body):
        headers = {"Reviewer": name, "Content-Type": "application/json"}
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)) as connection:
            connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
            response = connection.getresponse()
            if response.length is None and not response.chunked:
                raise http.client.IncompleteRead(b"")  # cut off within row headers
            return response.status, response.read()


class Reviewer:
    """Works as the screen does: holds some photos ahead, and sends each act again until it is acknowledged."""

    def __init__(self, run, name):
        self.run, self.name, self.rng = run, name, Random(f"{run.seed} {name}")
        self.acts, self.resent = [], 0

    def work(self):
        prefetched = []
        while not self.run.ending.is_set():
            dealt = self.ask("next", {"limit": AHEAD - len(prefetched), "held": [card["photo"] for card in prefetched]})
            prefetched = [card for card in prefetched if card["photo"] not in dealt["lost"]] + dealt["cards"]
            if prefetched:
                self.review(prefetched.pop(0))
            else:
                self.run.ending.wait(0.2)

    def review(self, card):
        photo, draw = card["photo"], self.rng.random()
        if draw < 0.05:
            self.act("skip", photo=photo)
            return
        if card["role"] == "blind":
            self.decide(card)
            [card] = self.ask(f"cards?photo={photo}")
        key = self.decide(card)
        if draw < 0.1:
            self.act("undo", undone=key)
        elif draw < 0.15:
            self.decide(card, replaces=key)

    def decide(self, card, replaces=None):
        label = card["start"]["label"] | {"crop": "maize", "disease": self.rng.choice(DISEASES)}
        about = {name: card[name] for name in ("photo", "role", "basis")}
        return self.act("decide", label=label, replaces=replaces, **about)

    def act(self, kind, **body):
        body["key"] = uuid.uuid4().hex
        self.ask(kind, body)
        self.acts.append((kind, body))
        return body["key"]

    def ask(self, route, body=None):
        is_act = bool(body and "key" in body)
        while not self.run.abandoned.is_set():
            server = self.rng.choice(self.run.servers)
            if server.killed or not server.ready:
                time.sleep(0.05)
                continue
            try:
                status, content = server.ask(self.name, f"/reviewer/{self.run.uid}/{route}", body)
            except (OSError, http.client.HTTPException) as error:
                if not server.killed:
                    raise Violation(f"{route} got no answer from a running server: {error!r}") from error
                self.resent += is_act
                continue
            if status != 200:
                raise Violation(f"{route} was answered with {status}: {content[:500]!r}")
            server.acknowledged += is_act
            return json.loads(content)
        raise Abandoned


class Run:
    def __init__(self, folder, reviewers, seed):
        self.folder, self.project, self.seed = folder, folder / "project", seed
        self.reviewers = [Reviewer(self, f"simulated {number}") for number in range(reviewers)]
        self.servers, self.server_numbers, self.violations, self.counts = [], count(), [], Counter()
        self.ending, self.abandoned = threading.Event(), threading.Event()

    def prepare(self):
        with reviewer.open(self.project) as project:
            project.import_labels(self.table(FIRST_PHOTOS), source="simulated council")
            project.settings(overlap=OVERLAP)
            with project._handle.store.write() as conn:
                project_queries.mark_simulated(conn)
                self.uid = project_queries.uid(conn)

    def table(self, size):
        """Write a table of `size` new photos, and return row path."""
        first, photos = self.counts["photos"], self.folder / "photos"
        rng, lines = Random(f"{self.seed} {first}"), ["image,crop,disease"]
        photos.mkdir(exist_ok=True)
        for number in range(first, first + size):
            Image.frombytes("RGB", (32, 32), rng.randbytes(3 * 32 * 32)).save(photos / f"{number}.jpg")
            lines.append(f"{number}.jpg,maize,{rng.choice(DISEASES)}")
        self.counts["photos"] += size
        path = photos / f"from-{first}.csv"
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    def command(self, *arguments):
        command = [*COMMAND, "-p", self.project, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
        if done.returncode or ALARM.search((done.stdout + done.stderr).replace(str(self.folder), "")):
            raise Violation(f"`reviewer {arguments[0]}` exited with {done.returncode}: {done.stderr[-2000:]}")

    def keep_importing(self):
        while not self.ending.is_set():
            self.command("import", self.table(MORE_PHOTOS), "--source", "simulated council")
            self.counts["imports"] += 1

    def keep_exporting(self):
        while not self.ending.is_set():
            self.command("export", self.folder / "export", "--format", "csv", "--include", "all", "--overwrite")
            self.counts["exports"] += 1

    def recording_violations(self, work, *arguments):
        try:
            work(*arguments)
        except Abandoned:
            pass
        except Violation as violation:
            self.violations.append(str(violation))
        except Exception:
            self.violations.append(traceback.format_exc())

    def wait(self, what, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            if time.monotonic() > deadline:
                raise Violation(f"Waited {PATIENCE_S} s for {what}.")
            time.sleep(0.02)

    def server(self):
        return Server(self.project, self.folder / f"server-{next(self.server_numbers)}.log")

    def kill_at_random(self, kills):
        rng = Random(self.seed)
        while self.counts["kills"] < kills and not self.violations:
            place = rng.randrange(len(self.servers))
            self.wait_for_work(self.servers[place], len(self.reviewers))
            time.sleep(rng.uniform(0, 1.5))
            self.servers[place].kill()
            self.counts["kills"] += 1
            self.servers[place] = self.server()
            self.wait("a server to start again", self.servers[place].has_started)
        for server in self.servers:
            self.wait_for_work(server, 1)

    def wait_for_work(self, server, acts):
        self.wait("acts to be acknowledged", lambda: server.acknowledged >= acts or self.violations)

    def execute(self, kills, servers):
        work = (self.keep_importing, self.keep_exporting, *(expert.work for expert in self.reviewers))
        threads = [threading.Thread(target=self.recording_violations, args=(task,), daemon=True) for task in work]
        try:
            self.servers += (self.server() for _ in range(servers))
            for server in self.servers:
                self.wait("a server to start", server.has_started)
            for thread in threads:
                thread.start()
            self.recording_violations(self.kill_at_random, kills)
            self.ending.set()
            if not all(server.ready for server in self.servers):
                self.abandoned.set()
            for thread in threads:
                thread.join()
        finally:
            self.ending.set()
            self.abandoned.set()
            for server in self.servers:
                server.kill()
        logs = (log.read_text() for log in sorted(self.folder.glob("server-*.log")))
        self.violations += [f"A server logged: {text[-2000:]}" for text in logs if ALARM.search(text)]

    def verify(self):
        with reviewer.open(self.project) as project:
            tables = dump(project)
        acknowledged = Counter(_as_sent(expert.name, *act) for expert in self.reviewers for act in expert.acts)
        stored = Counter(_as_stored(tables))
        answers = Counter(row.photo_id for row in tables["standing"] if row.role == "answer")
        faults = {
            "acknowledged acts are lost": list(acknowledged - stored),
            "stored acts are doubled, or were never acknowledged": list(stored - acknowledged),
            "photos exceed their overlap": [photo for photo, answered in answers.items() if answered > OVERLAP],
        }
        self.violations += [f"{len(cases)} {what}, such as {cases[0]}." for what, cases in faults.items() if cases]
        if len(tables["photos"]) != self.counts["photos"]:
            self.violations.append(f"{len(tables['photos'])} photos are stored, of {self.counts['photos']} imported.")
        self.recording_violations(self.command, "check")
        return {
            "acknowledged": dict(Counter(act[2] for act in acknowledged)),
            "resent": sum(expert.resent for expert in self.reviewers),
            "photos_at_their_overlap": sum(answered == OVERLAP for answered in answers.values()),
        }


def _as_sent(name, kind, body):
    if kind == "decide":
        return body["key"], name, kind, body["photo"], body["role"], body["label"]["disease"]
    return body["key"], name, kind, body["photo" if kind == "skip" else "undone"]


def _as_stored(tables):
    names, diseases = {row.id: row.name for row in tables["reviewers"]}, {f.id: f.disease for f in tables["findings"]}
    events = {row.seq: (row.key, names.get(row.reviewer_id)) for row in tables["events"]}
    for row in tables["decisions"]:
        yield *events[row.seq], "decide", row.photo_id, row.role, diseases[row.saved_id]
    for row in tables["skips"]:
        yield *events[row.seq], "skip", row.photo_id
    for row in tables["undos"]:
        yield *events[row.seq], "undo", events[row.undone_seq][0]


def measure(folder, kills, reviewers, seed=0, database=None):
    """`database` is a running `tests.postgres.Postgres`, or None for SQLite."""
    started, run, servers = time.monotonic(), Run(folder, reviewers, seed), 2 if database else 1
    if database:
        database.name_in(run.project)
    run.prepare()
    run.execute(kills, servers)
    totals = run.verify()
    return {
        "simulated": True,
        "database": "postgresql" if database else "sqlite",
        "servers": servers,
        "reviewers": reviewers,
        "overlap": OVERLAP,
        "seed": seed,
        **{name: run.counts[name] for name in ("kills", "imports", "exports", "photos")},
        **totals,
        "seconds": round(time.monotonic() - started),
        "violations": run.violations,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--reviewers", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--postgresql", action="store_true")
    asked = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped too
    serving = postgres.running(durable=True) if asked.postgresql else nullcontext()
    with tempfile.TemporaryDirectory() as folder, serving as database:
        result = measure(Path(folder), asked.kills, asked.reviewers, asked.seed, database)
    print(json.dumps(result, indent=2))
    return 1 if result["violations"] else 0


if __name__ == "__main__":
    sys.exit(main())
