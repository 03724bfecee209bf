"""Find copies among 256,000 different photos, export them in every format, and print the figures as JSON.

python -m benchmarks.exports DATA [FOLDER]

PlantDoc's photos are among them. The rest are simulated: each is four random cuts of real ones. The project is made in
FOLDER and kept for the next run, or else in a temporary one. It needs about 8 GB.
"""

import csv
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import combinations
from pathlib import Path

from PIL import Image

import reviewer
from benchmarks.scale import conversation_file
from reviewer.export.formats import FORMATS
from reviewer.jobs.progress import silent
from reviewer.photos.copies import search
from reviewer_db.queries import copies as copy_queries
from tests.photos.test_copies import CHANGES
from tests.support import COMMAND, read_csv

PHOTOS, DECISIONS, TILE = 256_000, 50_000, 64
LOOKS = ("brown", "yellow", "grey", "dark", "pale", "small", "large", "round", "angular", "dry", "wet", "scattered")


def mosaics(data, folder, count):
    draw, tiles = random.Random(0), []
    for row in read_csv(data / "plantdoc" / "published.csv"):
        image = Image.open(data / "plantdoc" / row["image"]).convert("RGB")
        corners = [[draw.randrange(side - 2 * TILE) for side in image.size] for _ in range(10)]
        tiles += [image.crop((x, y, x + 2 * TILE, y + 2 * TILE)).reduce(2) for x, y in corners]
    mosaic = Image.new("RGB", (2 * TILE, 2 * TILE))
    for number in range(count):
        for place, tile in enumerate(draw.sample(tiles, 4)):
            mosaic.paste(tile, (place % 2 * TILE, place // 2 * TILE))
        (folder / (path := f"mosaics/{number // 1000}/{number}.jpg")).parent.mkdir(parents=True, exist_ok=True)
        mosaic.save(folder / path)
        yield path


def make(data, work):
    """A council with a different caption for each photo, a model, and a simulated expert. Mosaics have no split."""
    folder, draw = work / "photos", random.Random(1)
    shutil.copytree(data / "plantdoc" / "images", folder / "images")
    tables = {name: read_csv(data / "plantdoc" / f"{name}.csv") for name in ("council", "model", "published")}
    real = [row["image"] for row in tables["council"]]
    images = [*real, *mosaics(data, folder, PHOTOS - len(real))]
    for name, rows in tables.items():
        by_image = {row["image"]: row for row in rows}
        with open(folder / f"{name}.csv", "w", encoding="utf-8", newline="") as stream:
            table = csv.writer(stream)
            table.writerow(("image", "crop", "disease", *(("split", "caption") if name == "council" else ())))
            for number, image in enumerate(images[: DECISIONS if name == "published" else None]):
                row = by_image[real[number % len(real)]]
                caption = f"A {row['crop']} leaf, {row['disease']}, with {' '.join(draw.choices(LOOKS, k=25))} marks."
                more = (row["split"] * (number < len(real)), caption) if name == "council" else ()
                table.writerow((image, row["crop"], row["disease"], *more))
    with reviewer.open(work / "project") as project:
        for name in ("model", "council"):
            project.import_labels(folder / f"{name}.csv")
        project.import_decisions(folder / "published.csv", reviewer="simulated expert")


def export(project, out, format, *flags):
    """Return the seconds and peak memory of the command, from its start to its end."""
    start = time.perf_counter()
    command = [*COMMAND, "-p", project, "export", out, "--format", format, "--include", "all", *flags]
    # Through a small parent: a child's peak starts from that of the process that made it.
    measure = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); "
    measure += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    peak = int(subprocess.run([sys.executable, "-c", measure, *command], check=True, capture_output=True).stdout)
    figures = {"seconds": round(time.perf_counter() - start, 1), "peak_mb": round(peak * 1024 / 10**6)}
    figures["photos"] = json.loads((out / "manifest.json").read_text())["photos"]
    shutil.rmtree(out)
    print(format, *flags, figures, file=sys.stderr)
    return figures


def find_copies(data, folder):
    with reviewer.open(folder) as project:
        with project._handle.store.write() as conn:
            copy_queries.add_contents(conn, [])
        start = time.perf_counter()
        search.update_groups(project._handle.store, silent)
        seconds, groups = time.perf_counter() - start, project.copies().groupby("group")["image"]
    pairs = {frozenset(pair) for _, images in groups for pair in combinations(images, 2)}
    known = {frozenset(row.values()) for row in read_csv(data / "plantdoc" / "near_duplicates.csv")}
    simulated = {pair for pair in pairs if any(image.startswith("mosaics") for image in pair)}
    return {
        "seconds": round(seconds, 1),
        "known_pairs_found": f"{len(pairs & known)} of {len(known)}",
        "pairs_with_a_mosaic": len(simulated),
        "further_pairs": sorted(map(sorted, pairs - known - simulated)),
    }


def changed_copies(data, work):
    """Of 150 PlantDoc photos made oblong, how many are found again after each change."""
    rows, recovered = random.Random(0).sample(read_csv(data / "plantdoc" / "published.csv"), 150), {}
    originals = [Image.open(data / "plantdoc" / row["image"]).convert("RGB").resize((416, 312)) for row in rows]
    for name, change in CHANGES.items():
        (folder := work / name / "photos").mkdir(parents=True)
        for number, original in enumerate(originals):
            original.save(folder / f"{number}.jpg")
            change(original).save(folder / f"{number} changed.jpg", quality=60)
        with reviewer.open(work / name / "project") as project:
            project.import_labels(folder)
            project.check()
            group = dict(project.copies()[["image", "group"]].to_numpy())
        recovered[name] = sum(group.get(f"{n}.jpg", 0) == group.get(f"{n} changed.jpg") for n in range(len(originals)))
    return recovered


def conversations(data, work):
    """Memory where photos come with many conversations: a tenth of CDDM's size."""
    (folder := work / "cddm").mkdir()
    file, counts = conversation_file(data, folder, 0.1)
    with reviewer.open(work / "cddm project") as project:
        project.import_labels(file)
    return counts | {name: export(work / "cddm project", work / "out", name) for name in ("llava", "cddm", "trl-sft")}


def camera(data, work):
    """Memory with large photos: each camera original 40 times."""
    for file in (data / "camera").glob("*/*"):
        (folder := work / "camera" / f"Coffee,{file.parent.name}").mkdir(parents=True, exist_ok=True)
        for number in range(40):
            (folder / f"{number} {file.name}").write_bytes(file.read_bytes() + bytes(number))
    with reviewer.open(work / "camera project") as project:
        project.import_labels(work / "camera")
    return {name: export(work / "camera project", work / "out", name) for name in ("imagefolder", "parquet", "trl-sft")}


def main(data, work):
    project, out, figures = work / "project", work / "out", {}
    if not project.exists():
        make(data, work)
        figures["csv with every photo still to check"] = export(project, out, "csv")
    figures["copies"] = find_copies(data, project)
    figures["csv with every split drawn"] = export(project, out, "csv", "--redraw", "--seed", str(os.getpid()))
    figures |= {name: export(project, out, name) for name in FORMATS}
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        figures["camera originals"] = camera(data, Path(scratch))
        figures["conversations"] = conversations(data, Path(scratch))
        figures["changed copies"] = changed_copies(data, Path(scratch))
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).resolve(), Path(sys.argv[2] if len(sys.argv) > 2 else temporary).resolve())
