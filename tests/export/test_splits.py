import shutil
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reviewer
from reviewer import ReviewerError
from reviewer.export.splits import SplitArrays
from tests.support import Job, read_csv


def add(job, counts, name="council", farms=1):
    rows = [
        f"{name}/{disease}{n}.jpg,maize,{disease},farm {n % farms}\n"
        for disease, count in counts.items()
        for n in range(count)
    ]
    job.source(name, "image,crop,disease,Farm ID\n" + "".join(rows))
    for file in (job.folder / name).iterdir():  # plain colours can come out as one and the same file
        file.write_bytes(file.read_bytes().partition(b"\xff\xd9")[0] + b"\xff\xd9" + f"{name}/{file.name}".encode())


def splits(job, out, **options):
    job.project.export(out, format="csv", include="all", overwrite=True, **options)
    return {row["image"]: row["split"] for row in read_csv(out / "labels.csv")}


def test_new_splits_are_stratified_and_kept_as_the_project_grows(job, tmp_path):
    add(job, {"rust": 50, "smut": 10})
    first = splits(job, tmp_path / "out")
    assert Counter((path[8:12], split) for path, split in first.items()) == {
        ("rust", "train"): 40,
        ("rust", "validation"): 5,
        ("rust", "test"): 5,
        ("smut", "train"): 8,
        ("smut", "validation"): 1,
        ("smut", "test"): 1,
    }
    job.decide("council/rust0.jpg", disease="blight")
    rows = "".join(f"late{n}.jpg,maize,smut\n" for n in range(10))
    job.source("council", f"image,crop,disease\n{rows}")
    second = splits(job, tmp_path / "out", seed=7)
    assert first.items() <= second.items()
    assert Counter(split for path, split in second.items() if "late" in path) == {
        "train": 8,
        "validation": 1,
        "test": 1,
    }


def test_many_small_classes_still_fill_every_split(job, tmp_path):
    add(job, {f"rot {letter}": 2 for letter in "abcdefghijklmnopqrst"})
    by_image = splits(job, tmp_path / "out")
    assert Counter(by_image.values()) == {"train": 32, "validation": 4, "test": 4}
    assert len({path[:-5] for path, split in by_image.items() if split == "train"}) == 20


def test_new_splits_take_the_projects_spelling(job, tmp_path):
    job.source("first", "image,split,disease\na.jpg,valid,rust")
    add(job, {"rust": 10})
    job.project.set_reference("council")
    assert Counter(splits(job, tmp_path / "out").values()) == {"train": 8, "valid": 2, "test": 1}
    assert job.project.labels()["split"].value_counts()["valid"] == 2


def test_the_seed_alone_decides_and_a_dry_run_draws_nothing(job, tmp_path):
    add(job, {"rust": 40})
    job.project.check()
    before = job.dump()
    assert "Would export" in str(
        job.project.export(tmp_path / "out", format="csv", include="all", seed=9, dry_run=True)
    )
    assert (job.dump(), (tmp_path / "out").exists()) == (before, False)
    first = splits(job, tmp_path / "out", shares="50/0/50", seed=1)
    with reviewer.open(tmp_path / "other") as project:
        other = Job(project, job.folder)
        heading, *rows = (job.folder / "council.csv").read_text().splitlines()
        project.import_labels(other.table("backwards.csv", "\n".join([heading, *rows[::-1]])))
        assert splits(other, tmp_path / "out", shares=(0.5, 0, 0.5), seed=1) == first
        again = splits(other, tmp_path / "out", seed=2, redraw=True)
    assert again != first
    assert Counter(again.values()) == {"train": 20, "test": 20}


def test_a_group_stays_in_one_split_also_when_it_grows(job, tmp_path):
    add(job, {"rust": 60, "smut": 40}, farms=20)
    splits(job, tmp_path / "out", group="farm_id")
    job.source(
        "council", "image,crop,disease,Farm ID\n" + "".join(f"late{n}.jpg,maize,rust,Farm {n}\n" for n in range(20))
    )
    by_farm = defaultdict(set)
    for path, split in splits(job, tmp_path / "out").items():
        by_farm[int("".join(filter(str.isdigit, path))) % 20].add(split)
    assert Counter(map(tuple, by_farm.values())) == {("train",): 16, ("validation",): 2, ("test",): 2}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "plant"}, "No photo has a column called 'plant' to group by. Choose from: farm id."),
        ({"shares": "80/20"}, "not three shares"),
        ({"shares": "80/30/-10"}, "not three shares"),
        ({"shares": "nan/0/0"}, "not three shares"),
        ({"since": 1}, 'since goes with include="changed"'),
    ],
)
def test_wrong_options_are_refused_and_draw_nothing(job, tmp_path, options, message):
    add(job, {"rust": 3})
    with pytest.raises(ReviewerError, match=message):
        splits(job, tmp_path / "out", **options)
    assert job.project.labels()["split"].isna().all()


def test_a_copy_stays_in_the_most_held_out_split_and_the_others_are_listed(job, tmp_path):
    for name in ("train", "valid", "test", "none", "train 2", "validation 2"):
        shutil.copy(job.photo("second.jpg" if "2" in name else "first.jpg"), job.folder / f"{name}.jpg")
    rows = "train.jpg,train\nvalid.jpg,valid\ntest.jpg,test\nnone.jpg,\ntrain 2.jpg,train\nvalidation 2.jpg,validation"
    job.source("council", "image,split,disease\n" + rows.replace("\n", ",rust\n") + ",rust")
    assert splits(job, tmp_path / "out") == {"test.jpg": "test", "none.jpg": "test", "validation 2.jpg": "validation"}
    assert {row["image"]: row["reason"] for row in read_csv(tmp_path / "out" / "left_out.csv")} == {
        "train.jpg": "copied in another split: test.jpg is in test",
        "valid.jpg": "copied in another split: test.jpg is in test",
        "train 2.jpg": "copied in another split: validation 2.jpg is in validation",
    }
    job.decide("train 2.jpg")
    with pytest.raises(ReviewerError, match="1 copied in another split"):
        job.project.export(tmp_path / "settled", format="csv")
    job.reject("validation 2.jpg", "duplicate")
    assert job.project.export(tmp_path / "settled", format="csv").splits == {"train": 1}


def test_no_known_pair_of_plantdoc_that_was_found_lies_across_splits(project, data, tmp_path):
    project.import_labels(data / "plantdoc" / "published.csv")
    project.export(tmp_path / "out", format="csv", include="all")
    split = {row["image"]: row["split"] for row in read_csv(tmp_path / "out" / "labels.csv")}
    pairs = [list(row.values()) for row in read_csv(data / "plantdoc" / "near_duplicates.csv")]
    assert sum({split.get(image) for image in pair} == {"train", "test"} for pair in pairs) <= 7
    assert all("/train/" in row["image"] for row in read_csv(tmp_path / "out" / "left_out.csv"))


def test_the_test_split_can_be_limited_to_settled_labels(reviewed, tmp_path):
    reviewed.source("council", "image,split,crop,disease\ne.jpg,train,maize,rust")
    assert splits(reviewed, tmp_path / "out", settled_test=True) == {
        "a.jpg": "train",
        "c.jpg": "test",
        "e.jpg": "train",
    }


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(*(st.integers(0, most) for most in (3, 5, 5, 3))), min_size=1, max_size=40))
def test_any_draw_keeps_existing_splits_and_leaks_no_copy(photos):
    split, copy, group, class_id = (np.array([0, *column], np.int32) for column in zip(*photos, strict=True))
    arrays = SplitArrays(np.array([number and list(copy).index(number) for number in copy]))
    arrays.split, arrays.class_id = split.copy(), class_id
    arrays.group = np.array([number and list(group).index(number) for number in group])
    arrays.draw((class_id > 0) & (split == 0), (60, 20, 20))
    kept = (class_id > 0) & (arrays.leaks() == 0)
    assert (arrays.split[split > 0] == split[split > 0]).all()
    assert arrays.split[class_id > 0].all()
    assert all(len(set(arrays.split[kept & (copy == number)])) <= 1 for number in range(1, 6))
    assert kept[(class_id > 0) & (split == 0)].all()


def test_a_group_stays_in_one_split_with_either_apostrophe(job, tmp_path):
    rows = "".join(f"{n}.jpg,maize,rust,N{mark}Dri {n % 20}\n" for n, mark in enumerate("'" * 20 + "’" * 20))
    job.source("council", f"image,crop,disease,farm\n{rows}")
    drawn = splits(job, tmp_path / "out", group="farm")
    assert all(drawn[f"{n}.jpg"] == drawn[f"{n + 20}.jpg"] for n in range(20))
