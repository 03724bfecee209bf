"""Exports of changes, applied as a trainer would."""

import pyarrow.parquet as pq
import pytest

from reviewer import ReviewerError
from reviewer.export.changes import Changes
from reviewer.export.formats import FORMATS
from reviewer.review.decisions import Checked
from tests.support import read_csv, run


def removed(export):
    file = export.folder / "removed.csv"
    return [row["image"] for row in read_csv(file)] if file.exists() else []


def pairs(export):
    rows = (row for file in export.folder.glob("data/*.parquet") for row in pq.read_table(file).to_pylist())
    return sorted((row["source_path"], row["text_source"], row["chosen"][0]["content"][0]["text"]) for row in rows)


def applied(whole, *changes):
    rows = pairs(whole)
    for change in changes:
        replaced = {*removed(change), *(row[0] for row in pairs(change))}
        rows = sorted([row for row in rows if row[0] not in replaced] + pairs(change))
    return rows


@pytest.fixture
def export(job, tmp_path):
    def make(format, include="settled", **options):
        folder = tmp_path / "exports" / str(len(job.project.exports()) + 1)
        return job.project.export(folder, format=format, include=include, **options)

    return make


def test_a_pair_whose_correction_was_reversed_is_withdrawn_once_and_can_return(job, export):
    job.usual().decide("a.jpg", disease="leaf mold")
    job.decide("b.jpg", disease="leaf mold", caption="Olive mould.")
    job.decide("c.jpg")
    whole = export("trl-dpo")
    job.decide("b.jpg", disease="leaf mold")
    fewer = export("trl-dpo", "changed")
    assert ([row[:2] for row in pairs(fewer)], removed(fewer)) == ([("b.jpg", "corrected diagnosis")], [])

    job.decide("a.jpg")
    job.reject("c.jpg")
    reversed_ = export("trl-dpo", "changed")
    assert (pairs(reversed_), removed(reversed_)) == ([], ["a.jpg"])
    assert "Since export 2: 0 new, 0 changed, 1 removed." in str(reversed_)

    job.decide("a.jpg", stage="late")
    with pytest.raises(ReviewerError, match="nothing to export"):
        export("trl-dpo", "changed")
    job.decide("a.jpg", disease="leaf mold")
    again = export("trl-dpo", "changed")
    assert applied(whole, fewer, reversed_, again) == pairs(export("trl-dpo"))


def test_a_pair_that_an_earlier_export_of_changes_failed_to_withdraw_is_withdrawn(job, export, monkeypatch):
    job.usual().decide("a.jpg", disease="leaf mold")
    export("trl-dpo")
    job.decide("a.jpg")
    job.decide("b.jpg", disease="leaf mold")
    with monkeypatch.context() as patch:
        patch.setattr(Changes, "removed", lambda *_: [])
        assert removed(export("trl-dpo", "changed")) == []
    assert removed(export("trl-dpo", "changed")) == ["a.jpg"]


def test_a_pair_is_withdrawn_since_an_export_in_another_format(job, export):
    job.usual().decide("a.jpg", disease="leaf mold")
    export("csv")
    job.decide("a.jpg")
    assert removed(export("trl-dpo", "changed")) == ["a.jpg"]


def test_a_pair_about_a_class_stays_one_pair_as_its_photos_come_and_go(job, export):
    general = job.asked().card("Rice,Blast/a.jpg").questions[-1].id
    job.decide("Rice,Blast/a.jpg")
    job.decide("Rice,Blast/b.jpg", about={"checks": (Checked(general, "corrected", answer="Use less nitrogen."),)})
    whole = export("trl-dpo")
    job.reject("Rice,Blast/a.jpg")
    moved = export("trl-dpo", "changed")
    assert applied(whole, moved) == [("Rice,Blast/b.jpg", "corrected answer", "Use less nitrogen.")]


def test_benchmark_questions_follow_the_review_where_the_label_stays_the_same(job, export):
    job.usual().decide("b.jpg")
    key = job.decide("c.jpg")
    export("leafbench", "all")
    job.undo(key)
    job.decide("a.jpg")
    change = export("leafbench", "changed")
    assert [row["source_path"] for row in read_csv(change.folder / "labels.csv")] == ["a.jpg"]
    assert removed(change) == ["c.jpg"]


def test_a_photo_with_nothing_left_to_ask_is_withdrawn_from_conversations(job, export):
    job.source("council", "image,crop,disease\na.jpg,teff,rust\nb.jpg,teff,rust")
    export("llava", "all")
    job.source("council", "image,crop,disease\na.jpg,cannot tell,\nb.jpg,teff,rust")
    [row] = read_csv(export("llava", "changed").folder / "removed.csv")
    assert (row["image"], row["reason"].partition(":")[0]) == ("a.jpg", "nothing to ask")


def test_a_photo_that_is_out_of_reach_is_not_withdrawn_and_its_change_comes_later(job, export, tmp_path):
    job.usual()
    export("imagefolder", "all")
    job.decide("a.jpg", disease="leaf mold")
    job.reject("c.jpg")
    job.folder.rename(tmp_path / "away")
    assert removed(export("imagefolder", "changed")) == ["c.jpg"]
    (tmp_path / "away").rename(job.folder)
    assert "Since export 2: 0 new, 1 changed, 0 removed." in str(export("imagefolder", "changed"))


@pytest.mark.parametrize("format", ["four-head", "llava"])
@pytest.mark.slow
def test_an_export_of_changes_is_not_trained_on(job, export, tmp_path, format):
    job.usual()
    export(format, "all")
    job.decide("a.jpg", disease="leaf mold")
    change = export(format, "changed")
    with pytest.raises(ReviewerError, match="holds only what changed since export 1"):
        job.project.train(change, tmp_path / "model", base=tmp_path / "base")
    done = run(job.project.folder, "train", change.folder, tmp_path / "model", "--base", tmp_path / "base")
    assert (done.returncode, "holds only what changed" in done.stderr) == (1, True)
    assert not (tmp_path / "model").exists()


def test_only_what_changed_is_exported_and_what_went_is_listed(reviewed, tmp_path):
    project = reviewed.project
    with pytest.raises(ReviewerError, match="no earlier export"):
        project.export(tmp_path / "out", format="csv", include="changed")
    project.export(tmp_path / "1", format="csv", include="all")
    reviewed.decide("d.jpg", caption=None)
    with pytest.raises(ReviewerError, match="Nothing has changed since export 1"):
        project.export(tmp_path / "out", format="csv", include="changed")
    reviewed.decide("a.jpg", disease="target spot")
    reviewed.decide("b.jpg")
    reviewed.reject("c.jpg")
    assert "Since export 1: 1 new, 1 changed, 1 removed." in str(
        project.export(tmp_path / "2", format="csv", include="changed")
    )
    assert [row["image"] for row in read_csv(tmp_path / "2" / "labels.csv")] == ["a.jpg", "b.jpg"]
    assert read_csv(tmp_path / "2" / "removed.csv") == [
        {"image": "c.jpg", "root": "photos", "reason": "rejected: symptoms unclear"}
    ]
    project.rename_name("apple", "malus")
    assert project.export(tmp_path / "3", format="csv", include="changed").photos == 1
    assert project.export(tmp_path / "4", format="llava", include="changed", since=1).photos == 3
    assert project.exports()["photos"].tolist() == [3, 2, 1, 3]


@pytest.mark.parametrize("format", [name for name in FORMATS if not FORMATS[name].needs])
def test_a_change_that_only_takes_photos_away_is_an_export_too(reviewed, tmp_path, format):
    key = reviewed.decide("d.jpg")
    reviewed.project.export(tmp_path / "1", format="csv")
    reviewed.undo(key)
    assert reviewed.project.export(tmp_path / "2", format=format, include="changed").photos == 0
    assert [row["reason"] for row in read_csv(tmp_path / "2" / "removed.csv")] == ["no longer settled"]
