"""A small simulated project in which release 0.1.0 made an export in every format, and the checksums of their files.

The files beside this one were made once, by running it in a checkout of that release (commit a6db13b):

    PYTHONPATH=.:db:models python PATH/TO/make.py

They are never made again: every later version must remake those exports. The photos are plain colours.
"""

import hashlib
import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from unittest.mock import ANY

import pyarrow
import pyarrow.parquet as pq
from PIL import Image

import reviewer
from tests.support import Job

HERE = Path(__file__).parent
FORMATS = ("csv", "imagefolder", "parquet", "four-head", "cddm", "llava", "qwen-vl", "llama-factory")
FORMATS += ("trl-sft", "trl-dpo", "leafbench")
ASKED = [
    {"image": "a.jpg", "question": "Is the leaf wet?", "answer": "It is dry."},
    {"image": "b.jpg", "question": "Is the leaf wet?", "answer": "It is dry."},
    {"image": "b.jpg", "question": "Which part is it?", "A": "A leaf", "B": "A root", "answer": "A"},
]
COUNCIL = """
    image,split,crop,disease,pest,further,stage,severity,caption
    a.jpg,train,tomato,early blight,,,,mild,Dark rings.
    b.jpg,train,tomato,late blight,none,leaf mold,late,severe,"Wet, “dark” <image> blotches."
    c.jpg,train,maize,none,aphids,,,,=SUM(A1)
    d.jpg,test,apple,healthy,,,,,
    e.jpg,,ጤፍ,ዋግ,,,,,
    f.jpg,test,apple,scab,,,,,
    g.jpg,valid,maize,rust,,,,,Orange pustules.
"""


def unpack(folder):
    shutil.copytree(HERE / "photos", folder / "photos")
    with closing(sqlite3.connect(folder / "review.db")) as db:
        db.executescript((HERE / "project.sql").read_text(encoding="utf-8"))
    return folder


def checksums(folder):
    """Return the SHA-256 of each file, and of the rows of each Parquet file."""
    files = {file.relative_to(folder).as_posix(): file for file in sorted(folder.rglob("*")) if file.is_file()}
    data = {name: file.read_bytes() for name, file in files.items()}
    for name in filter(lambda name: name.endswith(".parquet"), files):
        data[f"rows of {name}"] = ascii(pq.read_table(files[name]).to_pylist()).encode()
    return {name: hashlib.sha256(content).hexdigest() for name, content in data.items()}


def recorded_checksums():
    """Return them by export. A Parquet file names the PyArrow that wrote it, so under another only its rows count."""
    recorded = json.loads((HERE / "checksums.json").read_text(encoding="utf-8"))
    for by_file in recorded["exports"].values():
        shards = [name for name in by_file if name.startswith("data/")]
        if shards and recorded["pyarrow"] != pyarrow.__version__:
            by_file |= dict.fromkeys([*shards, "checksums.txt"], ANY)
    return recorded["exports"]


def fill(job):
    from reviewer.review.deciding import Checked  # the release's name for the module

    from reviewer_db.queries import project

    exif = Image.Exif()
    exif[0x010F] = "A simulated camera"  # the release kept such metadata, and so must a remake
    Image.new("RGB", (64, 48), "green").save(job.folder / "d.jpg", exif=exif)
    job.source("council", COUNCIL)
    job.project.import_labels(job.table("asked.json", json.dumps(ASKED)))
    with job.store.write() as conn:
        project.mark_simulated(conn)
    job.project.set_licence("council", "CC0-1.0")
    job.decide("a.jpg", "simulated ann", disease="septoria leaf spot", caption="Small grey spots.")
    correction = Checked(job.card("b.jpg").questions[0].id, "corrected", answer="It is wet.")
    job.decide("b.jpg", "simulated ann", about={"checks": (correction,), "probable": True})
    for name in "cde":
        job.decide(f"{name}.jpg", "simulated bo")
    job.reject("f.jpg", reviewer="simulated bo")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch).resolve()
        with reviewer.open(top / "project") as project:
            project.folder.mkdir()
            fill(job := Job(project, project.folder / "photos"))
            made = [project.export(top / format, format=format, include="all") for format in FORMATS]
            job.reject("c.jpg", reviewer="simulated bo")
            job.decide("g.jpg", "simulated ann", disease="smut")
            made.append(project.export(top / "changes", format="csv", include="changed"))
        shutil.copytree(job.folder, HERE / "photos", ignore=shutil.ignore_patterns("*.csv", "*.json"))
        with closing(sqlite3.connect(top / "project" / "review.db")) as db:
            script = "\n".join(("-- A simulated project, made by make.py.", *db.iterdump()))
        (HERE / "project.sql").write_text(script.replace(str(top), "/simulated") + "\n", encoding="utf-8")
        recorded = {"pyarrow": pyarrow.__version__, "exports": {each.number: checksums(each.folder) for each in made}}
        (HERE / "checksums.json").write_text(json.dumps(recorded, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
