import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

from reviewer.photos.copies import lsh
from tests.support import read_csv

CHANGES = {
    "saved again": lambda image: image,
    "mirrored": ImageOps.mirror,
    "upside down": ImageOps.flip,
    "quarter turn": lambda image: image.rotate(90, expand=True),
    "halved": lambda image: image.reduce(2),
    "stretched": lambda image: image.resize((300, 170)),
    "grey": ImageOps.grayscale,
    "tilted": lambda image: image.rotate(30, Image.Resampling.BILINEAR),
    "turned on a larger canvas": lambda image: image.rotate(-25, Image.Resampling.BILINEAR, expand=True),
    "padded": lambda image: ImageOps.pad(image, (300, 420), color="white"),
}


def groups(project):
    project.check()
    return [set(images) for _, images in project.copies().groupby("group")["image"]]


def test_changed_copies_are_grouped_and_other_leaves_of_the_class_are_not(job, data):
    leaves = sorted((data / "plantvillage" / "Tomato_Early_blight").iterdir())
    for number, leaf in enumerate(leaves):
        shutil.copy(leaf, job.folder / f"{number}.jpg")
    for name, change in CHANGES.items():
        change(Image.open(leaves[0])).save(job.folder / f"{name}.jpg", quality=60)
    job.project.import_labels(job.folder)
    assert len(leaves) > 3
    assert groups(job.project) == [{"0.jpg", *(f"{name}.jpg" for name in CHANGES)}]


def test_an_oblong_photo_is_found_tilted_and_cropped_to_its_middle(job, data):
    first, other = (
        Image.open(file).resize((400, 260))
        for file in sorted((data / "plantvillage" / "Potato___Late_blight").iterdir())[:2]
    )
    made = {
        "a": first,
        "tilted": first.rotate(15, Image.Resampling.BILINEAR),
        "middle": ImageOps.fit(first, (224, 224)),
    }
    for name, image in {**made, "other": other}.items():
        image.save(job.folder / f"{name}.jpg")
    job.project.import_labels(job.folder)
    assert groups(job.project) == [{f"{name}.jpg" for name in made}]


def test_plain_pictures_are_copies_only_when_their_files_are_the_same(job):
    shutil.copy(job.photo("a.jpg"), job.folder / "same.jpg")
    job.photo("b.jpg")
    job.project.import_labels(job.folder)
    assert groups(job.project) == [{"a.jpg", "same.jpg"}]


def test_a_copy_that_comes_later_joins_its_group(job):
    job.usual()
    assert groups(job.project) == []
    shutil.copy(job.folder / "c.jpg", job.folder / "later.jpg")
    job.source("more", "image,disease\nlater.jpg,scab")
    assert groups(job.project) == [{"c.jpg", "later.jpg"}]


def test_most_of_the_known_pairs_in_plantdoc_are_found(project, data):
    project.import_labels(data / "plantdoc" / "published.csv")
    grouped = groups(project)
    known = [set(list(row.values())[:2]) for row in read_csv(data / "plantdoc" / "near_duplicates.csv")]
    assert len(known) == 31
    assert sum(any(pair <= group for group in grouped) for pair in known) >= 24
    assert max(map(len, grouped)) <= 4


def test_joining_follows_chains():
    first = np.arange(6)
    lsh.merge_groups(first, np.array([5, 4, 1]), np.array([4, 2, 3]))
    assert first.tolist() == [0, 1, 2, 1, 2, 2]


@pytest.fixture
def conflicting(job):
    job.rusty(30)
    for name in ("copy.jpg", "agreeing.jpg"):
        shutil.copy(job.folder / ("7.jpg" if name == "copy.jpg" else "9.jpg"), job.folder / name)
    job.source("council", "image,crop,disease\ncopy.jpg,maize,smut\nagreeing.jpg,maize,rust")
    job.project.check()
    return job


def test_copies_whose_labels_differ_come_first_and_say_why(conflicting):
    dealt = conflicting.deal(limit=3).cards
    assert {card.path for card in dealt[:2]} == {"7.jpg", "copy.jpg"}
    assert ["a copy of it has another label" in str(card.why) for card in dealt] == [True, True, False]
    assert set(conflicting.project.queue(limit=2)["image"]) == {"7.jpg", "copy.jpg"}


def test_copies_that_experts_settled_differently_go_to_a_lead_until_they_agree(conflicting):
    conflicting.decide("7.jpg")
    assert set(conflicting.queue("lead", status="conflicting copies")) == {"7.jpg", "copy.jpg"}
    conflicting.decide("copy.jpg", "other")
    cards = {card.path: card for card in conflicting.deal("lead", 5, status="conflicting copies").cards}
    assert str(cards["7.jpg"].why) == "it stands settled, but its copy copy.jpg is settled as maize, smut"
    conflicting.decide("copy.jpg", "lead", about={"role": "ruling"}, disease="rust")
    assert conflicting.project.queue(status="conflicting copies").empty


def test_a_conflict_is_found_among_more_labels_than_one_byte_counts(job):
    rows = "".join(f"{n}.jpg,maize,blight {n}\n" for n in range(257))
    shutil.copy(job.photo("0.jpg"), job.folder / "256.jpg")
    job.source("council", f"image,crop,disease\n{rows}")
    job.project.check()
    assert set(job.project.queue(status="conflicting copies")["image"]) == {"0.jpg", "256.jpg"}


def test_rejecting_one_copy_ends_the_conflict(conflicting):
    conflicting.reject("copy.jpg", "duplicate")
    assert not conflicting.project.copies()["conflicting"].any()
