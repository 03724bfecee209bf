"""Predict, review, retrain and compare on PlantDoc, through the product's commands, and print the figures as JSON.

python -m benchmarks.loop DATA [WORK]

published.csv stands in for the expert, and the audit is off. The projects and models stay in WORK, if it is given.
"""

import argparse
import csv
import io
import json
import random
import shutil
import tempfile
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.commands import command, evaluated, table
from tests.support import read_csv

SEEDS = (0, 1, 2)
ROUNDS = 4
"""The queue's fifth is reviewed in so many sittings, and it learns between them."""
HELD_OUT = ("--split", "valid", "--split", "test")
COMPARED = (
    *(("council", "random"), ("council", "queue"), ("random", "queue")),
    *(("queue", "queue-learned"), ("queue", "learn-learned"), ("random", "random-learned")),
)


class Loop:
    EXPORT = ("--format", "four-head", "--include", "all", "--link")

    def __init__(self, data, work):
        self.data, self.work, self.start, self.scoring = data, work, work / "start", work / "scoring"
        self.published = {row["image"]: row for row in read_csv(data / "published.csv")}
        self.council = {row["image"]: row for row in read_csv(data / "council.csv")}
        self.train = [image for image, row in self.published.items() if row["split"] == "train"]
        self.fifth = round(len(self.train) / 5)

    def begin(self):
        """One project with every photo embedded, of which each arm takes a copy."""
        command(self.start, "import", self.data / "council.csv")
        command(self.start, "settings", "--audit-share", 0)
        command(self.start, "check")
        before = self.known_copies()
        command(self.start, "predict")
        command(self.start, "import", self.data / "model_probabilities.csv", "--source", "model")
        shutil.copytree(self.start, self.scoring)
        command(self.scoring, "import", self.data / "published.csv")
        everywhere = evaluated(self.scoring, "zero-shot", "--against", "published", "--split", "train", *HELD_OUT)
        self.correct(self.scoring, sorted(self.published.keys() - set(self.train)))
        copies = {"without embeddings": before, "with embeddings": self.known_copies()}
        return {"zero-shot": everywhere["models"][0]["heads"]["diagnosis"], "copies": copies}

    def known_copies(self):
        group = {row["image"]: row["group"] for row in csv.DictReader(io.StringIO(command(self.start, "copies")))}
        pairs = [
            [group.get(image, image) for image in row.values()] for row in read_csv(self.data / "near_duplicates.csv")
        ]
        return {"known pairs found": sum(one == other for one, other in pairs), "photos with a copy": len(group)}

    def correct(self, project, images):
        """Returns how many of them the council had wrong."""
        rows = [{key: self.published[image][key] for key in ("image", "crop", "disease")} for image in images]
        command(project, "import-decisions", table(self.work / "expert.csv", rows), "--images", self.data)
        return sum(any(self.council[row["image"]][key] != row[key] for key in row) for row in rows)

    def from_queue(self, project, order):
        errors = 0
        for part in np.array_split(range(self.fifth), ROUNDS):
            queue = command(project, "queue", "--order", order, "--split", "train", "--limit", len(part))
            errors += self.correct(project, [row["image"] for row in csv.DictReader(io.StringIO(queue))])
        return errors

    def exported(self, name, review, labels=("reference",)):
        """Returns an arm for each label of the unreviewed photos: its export, and the wrong labels corrected."""
        folder = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.work))
        project = shutil.copytree(self.start, folder / "project")
        corrected = review(project)
        for label in labels:
            command(project, "export", folder / label, *self.EXPORT, "--unreviewed", label)
        return {f"{name}-{label}".removesuffix("-reference"): (folder / label, corrected) for label in labels}

    def arms(self):
        """Yields each seed with its arms. Only the random fifth differs between the seeds."""
        both = ("reference", "learned")
        fixed = {
            **self.exported("council", lambda _: 0),
            **self.exported("queue", partial(self.from_queue, order="doubt"), both),
            **self.exported("learn", partial(self.from_queue, order="learn"), ["learned"]),
            **self.exported("published", partial(self.correct, images=self.train)),
        }
        for seed in SEEDS:
            chosen = random.Random(seed).sample(self.train, self.fifth)
            yield seed, fixed | self.exported("random", partial(self.correct, images=chosen), both)

    def trained(self, export, name, seed):
        command(self.scoring, "train", export, self.work / "models" / name, "--seed", seed)
        command(self.scoring, "predict", "--model", self.work / "models" / name, *HELD_OUT)
        return name

    def figures(self):
        out = self.begin() | {"fifth": self.fifth}
        for seed, arms in self.arms():
            for arm, (export, corrected) in arms.items():
                score = evaluated(self.scoring, self.trained(export, f"{arm}-{seed}", seed), *HELD_OUT)
                own = {
                    "corrected": corrected,
                    "left_out": score["left_out"],
                    **score["models"][0]["heads"]["diagnosis"],
                }
                out.setdefault(arm, []).append(own)
        for one, other in COMPARED:
            runs = [evaluated(self.scoring, f"{one}-{seed}", f"{other}-{seed}", *HELD_OUT) for seed in SEEDS]
            out[f"{other} over {one}"] = {
                "by seed": [run["comparison"]["heads"]["diagnosis"] for run in runs],
                "mean": over_seeds(runs),
            }
        return out


def over_seeds(runs):
    """The mean gain, with a 95% bootstrap interval over photos. The seeds share their photos, and so move together."""
    gains = {}
    for run in runs:
        for sign, name in ((1, "better"), (-1, "worse")):
            for row in run["comparison"][name]:
                gains[row["photo"]] = gains.get(row["photo"], 0) + sign / len(runs)
    return with_interval(np.pad(list(gains.values()), (0, runs[0]["photos"] - len(gains))))


def with_interval(each):
    means = np.random.default_rng(0).choice(each, (10_000, len(each))).mean(axis=1)
    return dict(zip(("gain", "low", "high"), (fmean(each), *np.quantile(means, (0.025, 0.975))), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, nargs="?")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folders = (asked.data.resolve() / "plantdoc", (asked.work or Path(scratch)).resolve())
        print(json.dumps(Loop(*folders).figures(), indent=2))


if __name__ == "__main__":
    main()
