"""Time prediction beside a plain `transformers.pipeline` loop, measure its memory, and print the figures as JSON.

python -m benchmarks.prediction DATA [CASE ...]

The cases are zero-shot, classifier, camera, vision-language and memory. Loading a model is timed on neither side.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

import psutil
import torch
import transformers
from PIL import Image
from safetensors.torch import load_file

import reviewer
from benchmarks.commands import table
from reviewer.modelling import vlm_prompts, zero_shot_classes
from reviewer.modelling.optional_deps import DEFAULT_MODEL
from reviewer_db.records import Label
from reviewer_models import devices
from tests import tiny
from tests.support import COMMAND, read_csv

BACKBONE = "facebook/dinov2-small"
DEVICE = devices.best()
MORE = 1 if DEVICE.is_cpu else 10
"""A GPU needs more photos before its start no longer counts."""


class Bench:
    def __init__(self, data, work):
        self.data, self.work, self.rows = data, work, read_csv(data / "plantdoc" / "published.csv")
        random.Random(0).shuffle(self.rows)
        self.held_out = [data / "plantdoc" / row["image"] for row in self.rows if row["split"] != "train"]
        self.classes = sorted({Label(crop=row["crop"], disease=row["disease"]) for row in self.rows})

    def folder(self):
        return Path(tempfile.mkdtemp(dir=self.work))

    def photos(self, originals, count, side=None):
        """Files that all differ, so that no embedding is reused: each lacks a little of its original's edges."""
        folder, chance = self.folder(), random.Random(0)
        for number, file in enumerate(islice(cycle(originals), count)):
            with Image.open(file) as photo:
                left, top, right, bottom = (chance.uniform(0, 0.1) * length for length in photo.size * 2)
                cut = photo.convert("RGB").crop((left, top, photo.width - right, photo.height - bottom))
            (cut.resize((side, side)) if side else cut).save(folder / f"{number:06}.jpg", quality=90)
        return folder

    def ours(self, photos, read, **settings):
        """Seconds and labels. It includes checking each new photo, storing the labels, and the search for copies."""
        began = []

        def progress(step, *_):
            if not began and not step.startswith(("Finding", "Loading", "Downloading")):
                began.append(time.perf_counter())

        with reviewer.open(self.folder()) as project:
            project.import_labels(photos)
            listed = [{"crop": label.crop, "disease": label.disease} for label in self.classes]
            project.import_labels(table(project.folder / "classes.csv", listed))
            project.predict(**settings, source="timed", progress=progress)
            seconds = time.perf_counter() - began[0]
            return seconds, [read(row) for row in project.labels("timed").sort_values("image").itertuples()]

    def beside(self, plain, photos, read, **settings):
        """The pipeline computes in float32, and has one photo to warm up on."""
        files = [str(file) for file in sorted(photos.iterdir())]
        plain(files[0])
        began = time.perf_counter()
        theirs = [plain(file) for file in files]
        base = time.perf_counter() - began
        figures = {"photos": len(files), "pipeline, photos a second": round(len(files) / base, 2)}
        for dtype in {torch.float32, DEVICE.dtype}:
            seconds, labels = self.ours(photos, read, full_precision=dtype == torch.float32, **settings)
            figures[str(dtype)] = {
                "photos a second": round(len(files) / seconds, 2),
                "ratio": round(base / seconds, 2),
                "same top label": sum(one == other for one, other in zip(labels, theirs, strict=True)),
            }
        return figures

    def zero_shot(self):
        """A pipeline takes one wording for each class, so both sides get the first of the product's two."""
        texts = {zero_shot_classes.prompts(label)[0]: (label.crop, label.disease) for label in self.classes}
        pipe = pipeline("zero-shot-image-classification", DEFAULT_MODEL)
        with (
            patch.object(zero_shot_classes, "_HEALTHY", zero_shot_classes._HEALTHY[:1]),
            patch.object(zero_shot_classes, "_ILL", zero_shot_classes._ILL[:1]),
        ):
            return self.beside(
                lambda file: texts[pipe(file, candidate_labels=list(texts), hypothesis_template="{}")[0]["label"]],
                self.photos(self.held_out, 200 * min(MORE, 3)),
                lambda row: (row.crop, row.disease),
            )

    def classifier(self, photos=None):
        """A pipeline knows one head, so the 27 classes are trained as diseases, and that head is copied for it."""
        model = self.work / "classifier"
        if not model.exists():
            rows = [
                {"image": row["image"], "split": "train", "disease": f"class {self.classes.index(label)}"}
                for row in self.rows[:400]
                if row["split"] == "train" and (label := Label(crop=row["crop"], disease=row["disease"]))
            ]
            with reviewer.open(self.folder()) as project:
                project.import_labels(table(self.work / "classes.csv", rows), images=self.data / "plantdoc")
                export = project.export(self.work / "export", format="four-head", include="all").folder
                project.train(export, model, base=BACKBONE)
        names, weights = json.loads((model / "disease_vocab.json").read_bytes()), load_file(model / "model.safetensors")
        same = transformers.AutoModelForImageClassification.from_pretrained(
            BACKBONE, id2label={index: name for name, index in names.items()}, dtype=torch.float32
        )
        # Its head also reads the mean of the patches, after the class token.
        same.classifier.weight.data = torch.nn.functional.pad(
            weights["disease_head.weight"], (0, same.config.hidden_size)
        )
        same.classifier.bias.data = weights["disease_head.bias"]
        pipe = pipeline("image-classification", same, image_processor=BACKBONE)
        photos = photos or self.photos(self.held_out, 300 * MORE)
        return self.beside(lambda file: pipe(file)[0]["label"], photos, lambda row: row.disease, model=model)

    def camera(self):
        return self.classifier(self.photos(sorted((self.data / "camera").glob("*/*")), 50 * min(MORE, 4)))

    def vision_language(self):
        """The pipeline is spared SmolVLM's 17 tiles too. Its replies are compared, since few of them hold a label."""
        pipe = pipeline("image-text-to-text", tiny.SMOLVLM)
        images = pipe.processor.image_processor
        images.do_image_splitting, images.size = False, images.max_image_size

        def plain(file):
            asked = [{"type": "image", "url": file}, {"type": "text", "text": vlm_prompts.DIAGNOSE}]
            how = {"generate_kwargs": {"max_new_tokens": 48, "do_sample": False}, "return_full_text": False}
            return pipe(text=[{"role": "user", "content": asked}], **how)[0]["generated_text"].strip()

        photos = self.photos(self.held_out, 16 * MORE)
        return self.beside(plain, photos, lambda row: row.reply, model=tiny.SMOLVLM, captions=False)

    def memory(self):
        """The command's peak in MB, by number of photos. A tiny model leaves the most to be seen."""
        with reviewer.open(self.folder()) as project:
            project.import_labels(self.data / "plantdoc" / "published.csv")
            export = project.export(self.folder(), format="four-head", include="all", link=True).folder
            model = project.train(export, self.folder(), base=tiny.transformer(self.folder()), epochs=5).folder
        return {count: self.peak(model, self.photos(self.held_out, count, 64)) for count in (5_000, 40_000)}

    def peak(self, model, photos):
        most = 0
        with psutil.Popen([*COMMAND, "-p", self.folder(), "predict", photos, "--model", model]) as running:
            while running.poll() is None:
                most = max(most, running.memory_info().rss)
                time.sleep(0.05)
        if running.returncode:
            raise subprocess.CalledProcessError(running.returncode, running.args)
        return round(most / 1e6)


def pipeline(task, model, **parts):
    return transformers.pipeline(task, model, device=DEVICE.place, dtype=torch.float32, **parts)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(sys.argv[1]).resolve(), Path(scratch))
        for case in sys.argv[2:] or ("zero-shot", "classifier", "camera", "vision-language", "memory"):
            print(json.dumps({case: getattr(bench, case.replace("-", "_"))()}), flush=True)


if __name__ == "__main__":
    main()
