"""How long each kind of search takes at 256,000 photos, over HTTP, and how much memory the server then keeps.

    python -m benchmarks.browse DATA [WORK]

The project is that of `shared_captions`, with every caption different. Its metadata, notes, tags, fingerprints and
embeddings are simulated, so this times the search for likeness and says nothing of what it finds.
"""

import json
import statistics
import sys
import tempfile
import time
import uuid
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright
from sqlalchemy import String, cast, select, update

import reviewer
from benchmarks.over_http import Reviewer
from benchmarks.shared_captions import PHOTOS, accepted, make
from benchmarks.speed import idle_mb, resident_mb
from benchmarks.tenfold import PATIENCE_MS, lead_steps, peak_mb
from reviewer.batches import batched
from reviewer.photos.copies import fingerprint
from reviewer.review import tags
from reviewer.review.derived_tables import settle
from reviewer_db import schema
from reviewer_db.bulk import insert_rows
from reviewer_db.queries import decisions, embeddings, project, sources
from tests.browsing import Screen, Server, chromium

LENGTH, REPEATS = 384, 7
SEARCHES = {
    "everything": {},
    "class": {"crop": "tomato", "problem": "early blight"},
    "status": {"status": "settled"},
    "reviewer and verdict": {"reviewer": "simulated", "verdict": "accept"},
    "tag": {"tag": "watermark"},
    "metadata": {"metadata": [["country", "country 3"]]},
    "common word": {"q": "leaf"},
    "absent word": {"q": "aardvark"},
    "file name": {"q": "123456.jpg"},
    "word in notes": {"q": "blurred"},
    "four common words": {"q": "leaf of photo the"},
    "words and filters": {"q": "leaf blight", "crop": "tomato", "status": "settled", "reviewer": "simulated"},
    "like, by embeddings": {"like": 77},
    "like, by fingerprints": {"like": PHOTOS},  # the one photo with no embedding
}


def furnish(folder):
    """Add what the other searches need."""
    random, photos = np.random.default_rng(0), schema.photos
    length = len(fingerprint.of_views(Image.effect_noise((64, 64), 40))[0])
    with reviewer.open(folder) as opened:
        opened.set_reference("numbered", captions=True)
        with opened._handle.store.write() as conn:
            if embeddings.in_use(conn):
                return
            for n in range(20):
                values = {"metadata": {"country": f"country {n}"}, "sha256": cast(photos.c.id, String), "stamp": "0"}
                conn.execute(update(photos).where(photos.c.id % 20 == n).values(values))
            for ids in batched(range(1, PHOTOS + 1), 8000):
                rows = [(id, str(id), random.bytes(length)) for id in ids]
                insert_rows(conn, schema.contents, ("id", "sha256", "fingerprint"), rows)
                vectors = random.standard_normal((len(ids), LENGTH), np.float32).astype(np.float16)
                by_hash = {str(id): row.tobytes() for id, row in zip(ids, vectors, strict=True) if id < PHOTOS}
                embeddings.add(conn, "simulated", by_hash)
            noted = conn.scalars(select(schema.queue.c.photo_id).limit(2500)).all()
            proposed = sources.proposals_for(conn, noted, [1])
            decisions.add(conn, [replace(accepted(id, proposed[id][1].label), note=f"Blurred, {id}.") for id in noted])
            settle(conn, noted)
            tags.apply(conn, "tagging", "lead", tags.define(conn, "watermark").id, range(1, PHOTOS, 25), "put on")
            project.add_to_counts(conn, edition=1)


def measure(folder):
    """Time each search first after the server starts, and then again, each time after another reviewer's decision."""
    out = {}
    with Server(folder) as server:
        other, lead = Reviewer(server.port, "other"), Reviewer(server.port, "lead")

        def timed(path, body=None):
            lead.connection.close()  # the server drops one that has been idle
            start = time.perf_counter()
            answer = lead.ask("POST" if body else "GET", f"{lead.uid}/browse/{path}", body)
            return round((time.perf_counter() - start) * 1000), answer

        out["preparing_ms"] = timed("prepare", {"as": "the page does when it opens"})[0]
        for name, wanted in SEARCHES.items():
            first, answer = timed("search", {"wanted": wanted, "page": 1})
            later = []
            for page in range(REPEATS):
                other.connection.close()
                other.step()
                later.append(timed("search", {"wanted": wanted, "page": page + 2})[0])
            out[name] = {"photos": answer["count"], "first_ms": first}
            out[name] |= {"median_ms": statistics.median(later), "slowest_ms": max(later)}
        out["options_ms"], out["history_ms"] = timed("options")[0], timed("photo?photo=12")[0]
        for kind in ("send", "confirm"):
            action = {"key": uuid.uuid4().hex, "kind": kind, "photos": list(range(100_000, 110_000))}
            out[f"{kind} 10,000"] = {"ms": timed("act", action)[0], "undo_ms": timed("undo", {"key": action["key"]})[0]}
        open_pages(server)
        out["server_mb"] = {"in_use": resident_mb(server), "peak": peak_mb(server.process.pid), "idle": idle_mb(server)}
    return out


def open_pages(server):
    """Open the review screen, the Captions page, and those of the lead's pages that need no photo's file."""
    with sync_playwright() as playwright:
        page = chromium(playwright).new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{server.url}#review")
        screen = Screen(page).ready()
        with page.expect_response(lambda reply: urlsplit(reply.url).path.endswith("/captions")):
            screen.go("Captions")
        for name, step in lead_steps(screen):
            if name in ("overview", "agreement", "data", "names", "compare"):
                step()


def main():
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(sys.argv[2] if sys.argv[2:] else scratch)
        if not (work / "project").exists():
            make(Path(sys.argv[1]).resolve(), work)
        furnish(work / "project")
        for name, figures in measure(work / "project").items():
            print(f"{name}: {json.dumps(figures)}")


if __name__ == "__main__":
    main()
