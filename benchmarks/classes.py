"""How long the first photo takes in simulated projects of many classes, each with a caption of its own.

python -m benchmarks.classes
"""

import json
import os
import random
import tempfile
import time
from pathlib import Path

from PIL import Image

import reviewer
from benchmarks.commands import table
from reviewer.review import form_options, queue


def first_photo_s(classes):
    """Time from opening the project to having the names and the first photo, as the review screen asks for them."""
    generator = random.Random(0)
    names = ["".join(generator.choices("abcdefghilmnoprtu", k=7)) for _ in range(60 + classes)]
    with tempfile.TemporaryDirectory() as scratch:
        work, rows = Path(scratch), []
        Image.new("RGB", (64, 48), "green").save(work / "leaf.jpg")
        for number, name in enumerate(names[60:]):
            os.link(work / "leaf.jpg", work / f"{number}.jpg")
            crop, disease = names[number % 60], f"{name} blotch"
            caption = f"A {crop} leaf with {disease} and dark margins."
            rows.append({"image": f"{number}.jpg", "crop": crop, "disease": disease, "caption": caption})
        with reviewer.open(work / "project") as project:
            project.import_labels(table(work / "council.csv", rows))
        started = time.perf_counter()
        with reviewer.open(work / "project") as project:
            with project._handle.store.read() as conn:
                form_options.load(conn)
            assert project._handle.queue.deal("benchmark", queue.Request(1)).matching == classes
            return round(time.perf_counter() - started, 2)


if __name__ == "__main__":
    print(json.dumps({classes: first_photo_s(classes) for classes in (300, 1000, 3000)}))
