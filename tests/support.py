"""Small projects made of real files, and ways to act on them."""

import csv
import io
import json
import os
import socket
import subprocess
import sys
import uuid
import zlib
from pathlib import Path

import pytest
from PIL import Image, ImageOps

from reviewer.labels import source_list
from reviewer.ranking.filters import Filter
from reviewer.review import cards, decisions, queue
from reviewer_db import schema
from reviewer_db.queries import photos

REPOSITORY = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "reviewer"]
PASSWORD = "a long enough password"
COUNCIL = """
    image,split,crop,disease,confidence,caption
    a.jpg,train,tomato,early blight,0.6,Tomato leaf with early blight and dark rings.
    b.jpg,train,tomato,late blight,0.8,Tomato leaf with late blight and wet blotches.
    c.jpg,test,apple,scab,1.0,Apple leaf with olive patches.
    d.jpg,test,apple,healthy,0.4,
"""
MODEL = """
    image,crop,disease,confidence,caption
    a.jpg,tomato,septoria leaf spot,0.61,Tomato leaf with small grey spots.
    b.jpg,tomato,late blight,0.9,
    c.jpg,apple,rust,0.5,
    d.jpg,apple,healthy,0.7,A green leaf.
"""
ASKED = [
    {"question": "What is in this picture?", "answer": "Rice with blast."},
    {"question": "Which disease is it?", "A": "Blast", "B": "Brown spot", "answer": "A"},
    {"question": "How do I control Rice Blast?", "answer": "Plant resistant varieties."},
]
VOTES = """
    image,member,crop,disease
    agreed.jpg,one,teff,rust
    agreed.jpg,two,teff,rust
    agreed.jpg,three,teff,smudge
    tied.jpg,one,teff,rust
    tied.jpg,two,teff,smudge
    vendor.jpg,one,teff,rust
    vendor.jpg,vendor,teff,smudge
"""


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def run(folder, *arguments):
    return subprocess.run([*COMMAND, "-p", folder, *arguments], capture_output=True, text=True, timeout=600)


def read_csv(path):
    with open(path, encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def corners(image):
    """Which of red, green, blue and white is in each corner, in reading order."""
    names = {(1, 0, 0): "red", (0, 1, 0): "green", (0, 0, 1): "blue", (1, 1, 1): "white"}
    rgb = image.convert("RGB")
    places = [(rgb.width * x // 4, rgb.height * y // 4) for y in (1, 3) for x in (1, 3)]
    return [names.get(tuple(int(part > 127) for part in rgb.getpixel(place))) for place in places]


UPRIGHT = ["red", "green", "blue", "white"]


def save_turned(path, orientation, size=(120, 80)):
    """A landscape picture stored as a camera held that way would, by the EXIF standard's table of orientations."""
    image = Image.new("RGB", (2, 2))
    image.putdata([(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)])
    image = image.resize(size, Image.Resampling.NEAREST)
    image = image.rotate({3: 180, 4: 180, 5: 90, 6: 90, 7: 270, 8: 270}.get(orientation, 0), expand=True)
    if orientation in (2, 4):
        image = ImageOps.mirror(image)
    elif orientation in (5, 7):
        image = ImageOps.flip(image)
    exif = Image.Exif()
    exif[0x0112] = orientation
    image.save(path, exif=exif)


def dump(project):
    with project._handle.store.read() as conn:
        tables = schema.metadata.tables.items()
        return {name: conn.execute(table.select().order_by(*table.primary_key)).all() for name, table in tables}


class Job:
    """A folder of photos, the tables beside them, and their project."""

    def __init__(self, project, folder):
        self.project, self.folder = project, folder
        folder.mkdir(exist_ok=True)

    @property
    def store(self):
        return self.project._handle.store

    def photo(self, name, size=(64, 48)):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", size, zlib.crc32(os.fsencode(name)) & 0xFFFFFF).save(path, "JPEG")
        return path

    def table(self, name, text):
        path = self.folder / name
        path.write_text("".join(line.strip() + "\n" for line in text.strip().splitlines()), encoding="utf-8")
        return path

    def source(self, name, text, **options):
        """Import a CSV table, making the photos that it names."""
        path = self.table(f"{name}.csv", text)
        for row in read_csv(path):
            if not (self.folder / row["image"]).exists():
                self.photo(row["image"])
        return self.project.import_labels(path, **options)

    def usual(self):
        self.source("model", MODEL)
        self.source("council", COUNCIL)
        return self

    def voted(self):
        self.source("votes", VOTES)
        return self

    def asked(self):
        """Two photos of one class with the same three questions, the last of which is about the class."""
        rows = [{"image": str(self.photo(f"Rice,Blast/{name}.jpg")), **asked} for name in "ab" for asked in ASKED]
        self.project.import_labels(self.table("asked.json", json.dumps(rows)))
        return self

    def many(self, count, name="council"):
        """A table of `count` photos that are links to one file."""
        first, lines = self.photo(f"{name}/0.jpg"), io.StringIO()
        for number in range(count):
            if number:
                os.link(first, first.with_name(f"{number}.jpg"))
            lines.write(f"{name}/{number}.jpg,tomato,early blight,Dark rings.\n")
        return self.table(f"{name}.csv", "image,crop,disease,caption\n" + lines.getvalue())

    def rusty(self, count=40, name="council", first=0):
        """Photos numbered from `first` that the source calls maize rust, with the audit off."""
        rows = "".join(f"{n}.jpg,maize,rust,Orange pustules.\n" for n in range(first, first + count))
        self.source(name, f"image,crop,disease,caption\n{rows}")
        self.project.settings(audit_share=0)
        return self

    def sheet(self, text, reviewer="expert"):
        return self.project.import_decisions(self.table("sheet.csv", text), reviewer=reviewer)

    def paths(self):
        with self.store.read() as conn:
            return {p.id: p.path for batch in photos.batches(conn) for p in batch.values()}

    def card(self, image, reviewer="expert", role="answer"):
        [id] = [id for id, path in self.paths().items() if path == image]
        with self.store.read() as conn:
            return cards.for_photos(conn, source_list.load(conn), reviewer, [id], role, None)[0]

    def answer(self, image, reviewer="expert", *, about=None, **changes):
        card = self.card(image, reviewer, (about or {}).get("role", "answer"))
        fields = {"key": uuid.uuid4().hex, "replaces": card.own and card.own.key, "role": card.role, **(about or {})}
        return decisions.Answer(
            photo=card.photo, basis=card.basis, label=card.start.label._replace(**changes), **fields
        )

    def decide(self, image, reviewer="expert", *, about=None, **changes):
        """Save the form as it starts, with `changes`, and return the decision's key."""
        return self.send(self.answer(image, reviewer, about=about, **changes), reviewer)

    def send(self, answer, reviewer="expert"):
        decisions.decide(self.store, reviewer, answer)
        return answer.key

    def reject(self, image, reason="symptoms unclear", reviewer="expert"):
        return self.decide(image, reviewer, about={"reason": reason})

    def undo(self, key, reviewer="expert"):
        decisions.undo(self.store, reviewer, uuid.uuid4().hex, key)

    def skip(self, image, reviewer="expert"):
        decisions.skip(self.store, reviewer, uuid.uuid4().hex, self.card(image).photo)

    def deal(self, reviewer="expert", limit=1, held=(), released=(), **wanted):
        return self.project._handle.queue.deal(reviewer, queue.Request(limit, Filter(**wanted), held, released))

    def queue(self, reviewer="expert", skipped=False, **wanted):
        """What the reviewer would be dealt, with the audit paused. The photos are given back."""
        dealt = self.deal(reviewer, 1000, **{"audits": False, **({"status": "skipped"} if skipped else {}), **wanted})
        self.deal(reviewer, 0, released=tuple(card.photo for card in dealt.cards))
        return [card.path for card in dealt.cards]

    def final(self, image):
        row = self.project.labels().set_index("image").loc[image]
        return row.astype(object).where(row.notna(), None)

    def dump(self):
        """Everything stored, to show that something changed nothing."""
        return dump(self.project)
