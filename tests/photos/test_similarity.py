import shutil

import numpy as np
from PIL import Image

from reviewer.photos import similarity
from reviewer.review import examples
from reviewer_db.queries import embeddings
from reviewer_db.records import Diagnosis
from tests import tiny
from tests.support import read_csv


def test_embeddings_find_copies_that_were_cut_off_centre_and_no_other_leaf_on_white(job, data):
    originals = [data / "plantdoc" / row["image"] for row in read_csv(data / "plantdoc" / "published.csv")[100::700]]
    for number, file in enumerate(originals):
        shutil.copy(file, job.folder / f"{number}.jpg")
        Image.open(file).crop((0, 70, 320, 416)).save(job.folder / f"{number} cut.jpg")
    for file in sorted((data / "coffee" / "leaf").iterdir())[:12]:
        shutil.copy(file, job.folder / f"coffee {file.name}")
    job.project.import_labels(job.folder)
    job.project.check()
    assert job.project.copies().empty
    assert "now have embeddings" in str(job.project.predict(model="facebook/dinov2-small"))
    groups = [set(rows.image) for _, rows in job.project.copies().groupby("group")]
    assert groups == [{f"{number}.jpg", f"{number} cut.jpg"} for number in range(len(originals))]
    assert job.project.status()["sources"] == {}


def test_comparison_photos_are_the_confirmed_ones_most_like_the_photo(job, backbone):
    tiny.coloured(job).sheet(
        "image,crop,disease\n" + "".join(f"{c}-{n}.jpg,teff,smut\n" for c in (0, 1, 3) for n in range(5))
    )

    def shown():
        with job.store.read() as conn:
            [example] = examples.of(conn, [Diagnosis("teff", "smut")], job.card("1-7.jpg").photo)
        return [job.paths()[id][0] for id in example.photos]

    assert shown() != ["1"] * 4
    job.project.predict(model=backbone)
    assert shown() == ["1"] * 4


def test_close_pairs_are_found_across_the_cells_of_a_large_project_though_one_vector_overflowed(job, monkeypatch):
    monkeypatch.setattr(similarity, "_CELL", 40)
    job.rusty(200).project.check()
    noise = np.random.default_rng(0)
    vectors = np.repeat(noise.normal(size=(100, 64)), 2, axis=0) + noise.normal(size=(200, 64)) / 10
    vectors[-1, 0] = np.inf
    with job.store.write() as conn:
        hashes = conn.exec_driver_sql("SELECT sha256 FROM contents ORDER BY id").scalars().all()
        embeddings.add(conn, "simulated", dict(zip(hashes, map(bytes, vectors.astype(np.float16)), strict=True)))
        pairs = set(similarity.close_pairs(conn))
    assert pairs <= {(id, id + 1) for id in range(1, 200, 2)}
    assert len(pairs) >= 70
