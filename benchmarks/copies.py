"""Search for copies among different leaves that share a background, and print the figures as JSON.

python -m benchmarks.copies DATA [backgrounds|mixed|large] [PHOTOS]

The lab photos are simulated: real coffee leaves laid on drawn backgrounds. `backgrounds` uses PHOTOS of the 200.
`large` makes PHOTOS, 20,000 by default, by filling the leaves' outlines with cuts of PlantDoc's photos.
"""

import json
import random
import shutil
import sys
import tempfile
import time
import tracemalloc
from collections import Counter
from itertools import combinations, cycle
from pathlib import Path

from PIL import Image

import reviewer
from reviewer.jobs.progress import silent
from reviewer.photos import scan
from reviewer.photos.copies import search
from reviewer_db.queries import copies as copy_queries
from tests.photos import backgrounds
from tests.photos.test_copies import CHANGES
from tests.support import read_csv

SETUPS = {"large leaves, camera in hand": {}, "small leaves, tripod": {"length": 0.2, "shake": 0}}


def write(folder, background, leaves, copied, **setup):
    """Write a folder for each leaf. Those of the first `copied` also hold a changed copy."""
    for number, (leaf, change) in enumerate(zip(leaves, cycle(CHANGES))):
        (own := folder / str(number)).mkdir(parents=True)
        photo = backgrounds.laid_on(background, leaf, number, **setup)
        photo.save(own / "leaf.jpg", quality=88)
        if number < copied:
            CHANGES[change](photo).save(own / f"{change}.jpg", quality=60)


def imported(folder):
    """Return a project beside `folder` with all its photos, checked but not searched."""
    images = sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*.jpg"))
    (folder / "list.csv").write_text("image,disease\n" + "".join(f'"{image}",rust\n' for image in images))
    project = reviewer.open(folder.with_name(f"{folder.name} project"))
    project.import_labels(folder / "list.csv")
    scan.check(project._handle.store, ["unchecked"], silent)
    return project


def groups(project):
    search.update_groups(project._handle.store, silent)
    return [list(map(Path, images)) for _, images in project.copies().groupby("group")["image"]]


def scored(folder, grouped):
    """Count the lab photos that are grouped with another leaf, and the copies that are not with their original."""
    lab = [group for group in grouped if any(image.parts[0] != "images" for image in group)]
    wrong = [image for group in lab if len({image.parent for image in group}) > 1 for image in group]
    together = {image for group in lab for image in group if image.with_name("leaf.jpg") in group}
    photos = [image for file in folder.rglob("*.jpg") if (image := file.relative_to(folder)).parts[0] != "images"]
    changed = [image for image in photos if image.stem != "leaf"]
    missed = Counter(image.stem for image in changed if image not in together)
    return {"photos": len(photos), "wrongly_grouped": len(wrong), "copies": len(changed), "missed": dict(missed)}


def each_background(data, work, count=200):
    """Score projects of `count` leaves with 20 copies, and of 10 and 20 leaves with none."""
    leaves, figures = backgrounds.leaves(data), {}
    for background in (*backgrounds.HELD_OUT, *backgrounds.TUNED_ON):
        for name, setup in SETUPS.items():
            for some, copied in ((leaves[: int(count)], 20), (leaves[50:60], 0), (leaves[100:120], 0)):
                key = f"{background.__name__}, {name}, {len(some)}"
                write(work / key, background(data), some, copied, **setup)
                with imported(work / key) as project:
                    figures[key] = scored(work / key, groups(project))
                print(key, figures[key], file=sys.stderr)
    return figures


def mixed(data, work):
    """Score PlantDoc together with 20 leaves and 10 copies on each background."""
    folder, leaves = work / "mixed", backgrounds.leaves(data)
    shutil.copytree(data / "plantdoc" / "images", folder / "images")
    for number, background in enumerate((*backgrounds.HELD_OUT, *backgrounds.TUNED_ON)):
        write(folder / background.__name__, background(data), leaves[20 * number :][:20], 10)
    with imported(folder) as project:
        grouped = groups(project)
    pairs = {frozenset(pair) for group in grouped if group[0].parts[0] == "images" for pair in combinations(group, 2)}
    known = {frozenset(map(Path, row.values())) for row in read_csv(data / "plantdoc" / "near_duplicates.csv")}
    return scored(folder, grouped) | {"known_pairs": f"{len(pairs & known)} of 31", "further_pairs": len(pairs - known)}


def many_leaves(data, count):
    rng = random.Random(0)
    outlines = [leaf.getchannel("A").reduce(2) for leaf in backgrounds.leaves(data)]
    photos = [Image.open(file).convert("RGB") for file in sorted((data / "plantdoc" / "images").rglob("*.jpg"))[::3]]
    for _ in range(count):
        photo, outline = rng.choice(photos), rng.choice(outlines)
        x, y = rng.randrange(photo.width - outline.width), rng.randrange(photo.height - outline.height)
        leaf = photo.crop((x, y, x + outline.width, y + outline.height))
        leaf.putalpha(outline)
        yield leaf


def large(data, work, count=20_000):
    """Time a search of many leaves on the dish, with 100 copies. The second search finds its comparisons stored."""
    write(work / "large", backgrounds.dish(data).reduce(2), many_leaves(data, int(count)), 100, shake=2)
    figures = {}
    with imported(work / "large") as project:
        for name in ("first_search", "second_search", "traced"):
            with project._handle.store.write() as conn:
                copy_queries.ask_for_search(conn)
            if name == "traced":
                tracemalloc.start()
            start = time.process_time()
            search.update_groups(project._handle.store, silent)
            figures[f"{name}_processor_seconds"] = round(time.process_time() - start, 1)
        figures["peak_allocated_mb"] = round(tracemalloc.get_traced_memory()[1] / 10**6)
        del figures["traced_processor_seconds"]
        tracemalloc.stop()
        return figures | scored(work / "large", groups(project))


if __name__ == "__main__":
    parts = {"backgrounds": each_background, "mixed": mixed, "large": large}
    with tempfile.TemporaryDirectory() as temporary:
        arguments = (Path(sys.argv[1]).resolve(), Path(temporary), *sys.argv[3:])
        print(json.dumps({name: parts[name](*arguments) for name in sys.argv[2:3] or parts}, indent=2))
