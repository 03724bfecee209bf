"""The sample project: drawn leaves, and two simulated sources that are sometimes wrong about them."""

import json
from pathlib import Path
from random import Random

from reviewer.errors import ReviewerError
from reviewer.importing.pipeline import ImportRequest, import_labels
from reviewer.jobs.progress import Progress
from reviewer.messages import Message
from reviewer.sample_project import draw
from reviewer.storage.store import Destination, Store
from reviewer_db.queries import photos as photo_queries
from reviewer_db.queries import project

PHOTOS = 39
_DISEASES = {
    "tomato": ("healthy", "early blight", "late blight", "septoria leaf spot"),
    "potato": ("healthy", "early blight", "late blight"),
    "apple": ("healthy", "scab", "rust"),
    "maize": ("healthy", "rust", "northern leaf blight"),
}
_SOURCE_KINDS = ("council", "model")
# How each of the sources describes a disease in its captions.
_SYMPTOMS = {
    "healthy": ("an even green blade and no lesions", "a green blade and no spots"),
    "early blight": ("brown lesions in concentric rings, each with a yellow halo", "brown lesions with a yellow halo"),
    "late blight": ("large dark blotches with a pale green border", "large brown blotches with a pale border"),
    "septoria leaf spot": ("many small grey spots with dark margins", "small round spots with dark margins"),
    "rust": ("scattered orange pustules ringed with yellow", "scattered orange spots"),
    "scab": ("olive patches with ragged edges", "dark patches with uneven edges"),
    "northern leaf blight": ("long tan lesions running along the veins", "long pale lesions along the blade"),
}


def make(folder: Path, progress: Progress) -> Message:
    """Make the sample in `folder`, or finish making it. It is the same every time."""
    rng, store = Random(1), Store(folder)
    with store.write() as conn:
        if photo_queries.last_id(conn) and not project.is_simulated(conn):
            raise ReviewerError("sample.folder_holds_real_project", folder=folder)
        project.mark_simulated(conn)
    photos = store.folder / "drawn-leaves"
    photos.mkdir(exist_ok=True)
    classes = [(crop, disease) for crop, diseases in _DISEASES.items() for disease in diseases]
    tables: dict[str, list[dict[str, object]]] = {kind: [] for kind in _SOURCE_KINDS}
    for number in range(PHOTOS):
        crop, disease = classes[number % len(classes)]
        image = f"leaf-{number + 1:02d}.jpg"
        draw.leaf(crop, disease, rng).save(photos / image, quality=88)
        photo_columns = {
            "image": image,
            "split": rng.choices(("train", "valid", "test"), (4, 1, 1))[0],
            "country": rng.choice(("Kenya", "India", "Peru")),
            "plant part": "leaf",
        }
        for kind, rows in tables.items():
            rows.append(photo_columns | _simulated_label(crop, disease, kind, rng))
        progress(Message("sample.drawing"), number + 1, PHOTOS)
    for kind, rows in tables.items():
        table = photos / f"{kind}.jsonl"
        table.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        import_labels(Destination.of(store), ImportRequest(str(table), f"simulated {kind}", kind))
    store.close()
    return Message("sample.made", count=PHOTOS, folder=folder)


def _simulated_label(crop: str, truth: str, kind: str, rng: Random) -> dict[str, object]:
    other = rng.choice([disease for disease in _DISEASES[crop] if disease != truth])
    wrong = rng.random() < 0.25
    disease, runner_up = (other, truth) if wrong else (truth, other)
    confidence = round(rng.uniform(0.5, 0.7) if wrong else rng.uniform(0.6, 0.97), 2)
    subject = f"Healthy {crop} leaf" if disease == "healthy" else f"{crop.capitalize()} leaf with {disease}"
    return {
        "crop": crop,
        "disease": disease,
        "confidence": confidence,
        "caption": f"{subject}, showing {_SYMPTOMS[disease][_SOURCE_KINDS.index(kind)]}.",
        "alternatives": [{"crop": crop, "disease": runner_up, "confidence": round((1 - confidence) * 0.8, 2)}],
    }
