import json

import numpy as np
import pytest

from reviewer.snapshot import signals, snapshot


def snapshot_of(job):
    job.project.close()
    return job.project._handle.queue.ranker.snapshot()


@pytest.mark.parametrize("name", ["about.json", "0.npy"])
def test_a_damaged_cache_is_made_again(job, name):
    before = list(job.usual().project.queue().image)
    job.project.close()
    [cached] = (job.project.folder / "cache" / "labels").glob(f"*/{name}")
    cached.write_bytes(cached.read_bytes()[:-8])
    assert list(job.project.queue().image) == before


def test_grouping_a_stretch_of_photos_at_a_time_changes_no_count(job, monkeypatch):
    for image in ("a.jpg", "b.jpg", "d.jpg"):
        job.usual().decide(image, crop="tomato", disease="leaf mold")

    def counted():
        job.project.close()
        return job.project.report()["sources"], job.project.names().to_csv(), list(job.project.queue().image)

    whole = counted()
    monkeypatch.setattr("reviewer_db.queries.photos._SPAN", 2)
    assert counted() == whole


def test_labels_come_back_from_the_cache_as_they_were(job):
    job.source("council", "image,crop,disease,further,severity\na.jpg,maize,rust,smut,2")
    built = snapshot_of(job)
    assert snapshot.load(job.store.cache, built.stamp).labels == built.labels
    assert built.labels[-1].label.further == ("smut",)


def test_a_cache_that_holds_labels_by_position_is_not_read(job):
    built = snapshot_of(job.usual())
    index = [built.labels, built.facets, list(built.signals), list(built.arrays)]
    (job.store.cache / "labels" / built.stamp / "about.json").write_text(json.dumps(index))
    assert snapshot.load(job.store.cache, built.stamp) is None
    assert snapshot_of(job).labels == built.labels


def test_a_line_in_the_table_of_signals_rebuilds_the_cache_and_changes_the_order(job, monkeypatch):
    assert job.usual().project.queue().image[0] != "b.jpg"
    wanted = job.card("b.jpg").photo
    monkeypatch.setitem(signals.SIGNALS, "is b", (19.0, lambda inputs: np.arange(len(inputs.reference)) == wanted))
    assert job.project.queue().image[0] == "b.jpg"


def test_spellings_of_a_value_of_metadata_are_one_group_also_in_a_further_batch(job):
    heading, first = "image,crop,disease,country,plot\n", "Côte d'Ivoire"
    job.source("council", f"{heading}a.jpg,maize,rust,{first},1 12\nb.jpg,maize,rust,Kenya,11 2")
    others = ["Côte d’Ivoire", "Co\u0302te d'Ivoire", " CÔTE\xa0D’IVOIRE "]
    rows = "\n".join(f"{n}.jpg,maize,rust,{country},_" for n, country in enumerate(others))
    job.source("further", heading + rows, add_to="council")
    assert snapshot_of(job).facets == {"country": [None, first, "Kenya"], "plot": [None, "1 12", "11 2"]}
    for spelling in (first, *others):
        assert sorted(job.project.queue(where={"country": spelling}).image) == ["0.jpg", "1.jpg", "2.jpg", "a.jpg"]


@pytest.mark.parametrize("share_with_copies", [0, 0.3, 1])
def test_a_photos_group_is_every_photo_with_its_number_also_after_the_cache(tmp_path, share_with_copies):
    random = np.random.default_rng(0)
    groups = np.where(random.random(300) < share_with_copies, random.integers(1, 20, 300), 0).astype(np.int32)
    groups[0] = 0
    arrays = {"draw": np.arange(300), "copy of": groups, "copies by group": snapshot.copies_by_group(groups)}
    snapshot.save(tmp_path, snapshot.Snapshot("stamp", [], {}, {}, arrays))
    cached = snapshot.load(tmp_path, "stamp")
    for photo, group in enumerate(groups):
        assert cached.group_of(photo).tolist() == [other for other in range(300) if group and groups[other] == group]
    assert cached.group_of(300).tolist() == []
