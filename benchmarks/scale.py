"""Import a 1 GB conversation file and a 2 GB Parquet file, whole and killed half way, and print the figures as JSON.

python -m benchmarks.scale DATA [SHARE]

DATA holds cddm/ and plantdoc/. The files are simulated from their photos and sentences, in a temporary folder that
needs about 8 GB. SHARE, such as 0.1, makes them that much smaller.
"""

import json
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import pairwise
from pathlib import Path

from tests.support import COMMAND, read_csv

FRAME = re.compile(r"(Reading|Importing) .*?(\d+)/(\d+|\?)")
TABLES = ("photos", "sources", "proposals", "conversations", "exchanges", "queue")


def conversation_file(data, folder, share):
    """CDDM's size and shape: 137,000 photos in its 60 classes, and shuffled conversations of one to four exchanges.

    Questions are its test file's. Half the answers are too, and repeat; the others are nearly all different.
    """
    draw, classes = random.Random(0), sorted((data / "cddm/images").iterdir())
    photos = [f"images/{classes[n % len(classes)].name}/plant_{n}.jpg" for n in range(int(137_000 * share))]
    for place in classes:
        (folder / "images" / place.name).mkdir(parents=True)
        shutil.copyfile(min(place.iterdir()), folder / place.name)
    for photo in photos:
        os.link(folder / photo.split("/")[1], folder / photo)
    rows = json.loads((data / "cddm/model_answers.json").read_text(encoding="utf-8"))
    sentences = sorted({sentence for row in rows for sentence in row["image_caption"].split(". ")})
    file, count = folder / "train.json", 0
    with file.open("w", encoding="utf-8") as stream:
        while stream.tell() < 10**9 * share:
            if count % len(photos) == 0:
                draw.shuffle(photos)
            turns = []
            for row in draw.sample(rows, draw.randint(1, 4)):
                answer = row["answer"] if draw.random() < 0.5 else ". ".join(draw.sample(sentences, 3))
                turns += [{"from": "human", "value": "<image>\n" * (not turns) + row["question"]}]
                turns += [{"from": "gpt", "value": answer}]
            image = draw.choice(("/dataset/", "/home/lab/cddm/")) + photos[count % len(photos)]
            row = {"id": f"conv_{count}", "image": image, "conversations": turns}
            stream.write((",\n" if count else "[\n") + json.dumps(row, indent=1))
            count += 1
        stream.write("\n]")
    return file, {"photos": len(photos), "proposals": len(photos), "conversations": count}


def parquet_file(data, folder, share, group_bytes):
    """PlantDoc's photos over and over, each made different by bytes after its end, written with PyArrow's defaults."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    folder.mkdir()
    rows = read_csv(data / "plantdoc/published.csv")
    photos = [(data / "plantdoc" / row["image"]).read_bytes() for row in rows]
    image = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
    schema = pa.schema([("image", image), ("crop", pa.string()), ("disease", pa.string())])
    file, count = folder / "train-00000-of-00001.parquet", 0
    with pq.ParquetWriter(file, schema) as writer:
        while (missing := 2 * 10**9 * share - file.stat().st_size) > 0:
            group, size = [], 0
            while size < min(group_bytes, missing + 10**6):
                photo = {"bytes": photos[count % len(rows)] + b"%d" % count, "path": f"{count}.jpg"}
                group.append(rows[count % len(rows)] | {"image": photo})
                size, count = size + len(photo["bytes"]), count + 1
            writer.write_table(pa.Table.from_pylist(group, schema))
    return file, {"photos": count, "proposals": count}


def run_import(project, file, kill_at=None):
    """The real command, with its progress bar on. `kill_at` is a step and how many rows of it."""
    start, seen, changes = time.perf_counter(), set(), []
    terminal = os.environ | {"TTY_COMPATIBLE": "1", "TERM": "xterm", "COLUMNS": "120"}
    command = [*COMMAND, "-p", project, "import", file]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=terminal) as job:
        for line in job.stderr:
            if (frame := FRAME.search(re.sub(r"\x1b\[[\d;?]*\w", "", line))) and frame.groups() not in seen:
                seen.add(frame.groups())
                changes.append(time.perf_counter())
                if kill_at and frame[1] == kill_at[0] and int(frame[2]) >= kill_at[1]:
                    job.kill()
                    break
        _, status, usage = os.wait4(job.pid, 0)
    assert os.waitstatus_to_exitcode(status) == (-9 if kill_at else 0)
    times = [start, *changes, time.perf_counter()]
    return {
        "wall_s": round(times[-1] - start, 1),
        "cpu_s": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_rss_mb": round(usage.ru_maxrss * 1024 / 1e6),
        "progress_updates": len(changes),
        "longest_without_progress_s": round(max(after - before for before, after in pairwise(times)), 1),
    }


def contents(project):
    with closing(sqlite3.connect(project / "review.db")) as db:
        counts = {table: db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in TABLES}
    return counts | {"unpacked_files": sum(1 for _ in project.rglob("*.jpg"))}


def measure(work, make, data, *arguments, kill_during):
    # Made in another process, since a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1) as pool:
        file, expected = pool.submit(make, data, work / "files", *arguments).result()
    project = work / "project"
    out = {"file_mb": round(file.stat().st_size / 1e6), "import": run_import(project, file)}
    out["database_mb"] = round((project / "review.db").stat().st_size / 1e6)
    out["contents"] = whole = contents(project)
    assert expected.items() <= whole.items()
    shutil.rmtree(project)
    out["killed"] = run_import(project, file, (kill_during, max(expected.values()) // 2))
    out["run_again"] = run_import(project, file)
    out["nothing_doubled_or_lost"] = contents(project) == whole
    for folder in (project, work / "files"):
        shutil.rmtree(folder)
    print(make.__name__, json.dumps(out), file=sys.stderr)
    return out


def main():
    data, share = Path(sys.argv[1]).resolve(), float(sys.argv[2]) if sys.argv[2:] else 1
    with tempfile.TemporaryDirectory() as folder:
        work, out = Path(folder), {"cpus": os.cpu_count()}
        out["conversations"] = measure(work, conversation_file, data, share, kill_during="Importing")
        for name, size in (("parquet_in_100_mb_row_groups", 10**8), ("parquet_in_1_gb_row_groups", 10**9)):
            out[name] = measure(work, parquet_file, data, share, size, kill_during="Reading")
    print(json.dumps(out, indent=2))


if __name__ == "__main__":
    main()
