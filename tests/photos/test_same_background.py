"""Different leaves on one background are not copies. The lab photos are simulated."""

import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from reviewer.jobs.progress import silent
from reviewer.photos.copies import search
from reviewer_db.queries import copies as copy_queries
from reviewer_db.queries import embeddings
from tests.photos import backgrounds
from tests.photos.test_copies import CHANGES, groups


def lab_photos(job, data, background, count, **setup):
    leaves = backgrounds.leaves(data, count)
    photos = [backgrounds.laid_on(background(data), leaf, number, **setup) for number, leaf in enumerate(leaves)]
    for number, photo in enumerate(photos):
        photo.save(job.folder / f"{number}.jpg", quality=88)
    return photos


@pytest.mark.parametrize("background", [*backgrounds.TUNED_ON, *backgrounds.HELD_OUT])
def test_small_leaves_under_a_fixed_camera_are_not_copies(job, data, background):
    lab_photos(job, data, background, 10, length=0.25, shake=0)
    background(data).save(job.folder / "no leaf.jpg")
    job.project.import_labels(job.folder)
    assert groups(job.project) == []


def test_every_leaf_on_a_dish_is_exported_and_only_true_copies_are_grouped(job, data, tmp_path):
    photos = lab_photos(job, data, backgrounds.dish, 30)
    for photo, (name, change) in zip(photos, CHANGES.items(), strict=False):
        change(photo).save(job.folder / f"{name}.jpg", quality=60)
    rows = [f"{number}.jpg,rust,{'test' if number % 5 == 4 else 'train'}\n" for number in range(30)]
    job.source("lab", "image,disease,split\n" + "".join(rows))
    assert job.project.export(tmp_path / "out", format="csv", include="all").photos == 30
    job.project.import_labels(job.folder)
    assert groups(job.project) == [{f"{number}.jpg", f"{name}.jpg"} for number, name in enumerate(CHANGES)]


def test_close_embeddings_do_not_make_copies_of_different_leaves(job, data):
    photos = lab_photos(job, data, backgrounds.ruler, 5, length=0.25)
    photos[4].crop((0, 60, 520, 480)).save(job.folder / "5.jpg")
    job.project.import_labels(job.folder)
    assert groups(job.project) == []
    job.store.cache.mkdir(exist_ok=True)
    (job.store.cache / "overlaps.txt").write_text("<1 2 yes>\n")  # as earlier releases kept their verdicts
    with job.store.write() as conn:
        hashes = conn.exec_driver_sql("SELECT sha256 FROM photos ORDER BY path").scalars().all()
        vectors = map(bytes, np.repeat(np.eye(3, dtype=np.float16), 2, axis=0))
        embeddings.add(conn, "simulated", dict(zip(hashes, vectors, strict=True)))
        copy_queries.ask_for_search(conn)
    assert groups(job.project) == [{"4.jpg", "5.jpg"}]


def test_a_chain_of_small_changes_is_not_a_group(job, data):
    """One leaf fades into another, so that each photo is nearly its neighbour."""
    first, last = (backgrounds.laid_on(backgrounds.dish(data), leaf, 0) for leaf in backgrounds.leaves(data, 2))
    for step in range(13):
        Image.blend(first, last, step / 12).save(job.folder / f"{step}.png")
    job.project.import_labels(job.folder)
    grouped = groups(job.project)
    assert grouped
    assert not any({"0.png", "12.png"} <= group for group in grouped)


def test_a_copy_with_a_caption_on_it_is_found(job, data):
    photo = backgrounds.field(data)
    photo.save(job.folder / "a.jpg")
    ImageDraw.Draw(photo).text((20, 430), "Late blight, plot 7", fill="white", font_size=32)
    photo.save(job.folder / "captioned.jpg")
    job.project.import_labels(job.folder)
    assert groups(job.project) == [{"a.jpg", "captioned.jpg"}]


@pytest.fixture
def mirrored(job, data):
    backgrounds.field(data).save(job.folder / "a.jpg")
    ImageOps.mirror(backgrounds.field(data)).save(job.folder / "b.jpg")
    job.project.import_labels(job.folder)
    assert groups(job.project) == [{"a.jpg", "b.jpg"}]
    return job


def search_again(job):
    with job.store.write() as conn:
        copy_queries.ask_for_search(conn)
    search.update_groups(job.store, silent)
    return sorted(job.project.copies().image)


def test_a_group_stays_while_its_files_are_away_and_the_cache_is_gone(mirrored, tmp_path):
    mirrored.folder.rename(tmp_path / "away")
    shutil.rmtree(mirrored.store.cache, ignore_errors=True)
    assert search_again(mirrored) == ["a.jpg", "b.jpg"]


def test_a_file_that_has_changed_is_compared_only_once_it_is_put_back(mirrored):
    with mirrored.store.write() as conn:
        conn.exec_driver_sql("DELETE FROM comparisons")
    original = (mirrored.folder / "b.jpg").read_bytes()
    mirrored.photo("b.jpg")
    assert search_again(mirrored) == []
    (mirrored.folder / "b.jpg").write_bytes(original)
    assert groups(mirrored.project) == [{"a.jpg", "b.jpg"}]
