import io
import time

import pandas as pd
import pytest

from reviewer import ReviewerError
from reviewer.ranking import ranker
from tests.experts import Expert, truth_of
from tests.support import run

HEAD = "image,crop,disease,confidence,caption\n"
FINE = "".join(f"{n}.jpg,tomato,early blight,0.9,A tomato leaf with early blight.\n" for n in range(8))


@pytest.mark.parametrize(
    ("council", "model", "why"),
    [
        ("tomato,early blight,0.9,", "tomato,leaf mold,0.9,", "model disagrees"),
        ("tomato,early blight,0.4,", "tomato,early blight,0.9,", "council is only 40% sure"),
        ("tomato,early blight,0.9,", "tomato,early blight,0.3,", "model is only 30% sure"),
        ("apple,late blight,0.9,", "apple,late blight,0.9,", "late blight is not known on apple"),
        ("tomato,early blight,0.9,A leaf with late blight.", "tomato,early blight,0.9,", "the caption names another"),
    ],
)
def test_each_sign_of_doubt_puts_a_photo_first_and_is_named(job, council, model, why):
    job.source("council", f"{HEAD}{FINE}odd.jpg,{council}")
    job.source("model", f"{HEAD}{FINE}odd.jpg,{model}")
    [card] = job.deal().cards
    assert card.path == "odd.jpg"
    assert card.why.startswith(why)


def test_no_consensus_comes_before_a_split_vote_and_that_before_a_unanimous_one(job):
    votes = {"all": "aaa", "most": "aab", "none": "abc"}
    rows = "".join(f"{name}.jpg,m{n},teff,{vote}\n" for name, its in votes.items() for n, vote in enumerate(its))
    job.source("votes", f"image,member,crop,disease\n{rows}")
    listed = job.project.queue()
    assert list(listed.image) == ["none.jpg", "most.jpg", "all.jpg"]
    assert list(listed.why[:2]) == ["the council has no consensus", "1 of 3 members disagrees"]


def test_a_folder_s_name_is_no_sign(job):
    job.source("council", f"{HEAD}{FINE}Apple,Scab/healthy.jpg,tomato,early blight,0.9,".replace("Apple,", "Apple_"))
    assert list(job.project.queue().image) == list(job.project.queue(order="audit").image)[::-1]


def test_it_learns_which_class_is_wrong_though_every_signal_is_alike(job):
    rows = "".join(f"{n}.jpg,maize,{'rust' if n % 2 else 'smut'},0.9,\n" for n in range(80))
    job.source("council", HEAD + rows)
    assert set(job.project.queue(limit=20).proposed_disease) == {"rust", "smut"}
    job.sheet("image,crop,disease\n" + "".join(f"{n}.jpg,maize,{'blight' if n % 2 else 'smut'}\n" for n in range(30)))
    assert set(job.project.queue(limit=25).proposed_disease) == {"rust"}
    assert job.deal().cards[0].why == "experts have often corrected this label"


def test_on_plantdoc_it_finds_more_errors_than_cleanlab(plantdoc, data):
    truth, council = (truth_of(data / "plantdoc" / name) for name in ("published.csv", "council.csv"))
    plantdoc.settings(audit_share=0)
    wrong = [council[path] != truth[path] for path, _ in Expert(plantdoc, truth).review(357)]
    assert sum(wrong[:178]) > 139
    assert sum(wrong) > 243


def test_filters_narrow_the_queue_whatever_the_spelling(job):
    rows = "a.jpg,test,tomato,leaf mold,Kenya\nb.jpg,train,tomato,late blight,India\nc.jpg,train,corn,rust,Kenya"
    job.source("council", f"image,split,crop,disease,country\n{rows}")
    job.source("model", "image,crop,disease\nb.jpg,potato,late blight")

    def listed(**wanted):
        return sorted(job.project.queue(**wanted).image)

    assert listed(crop="Tomato") == sorted(job.queue(crop="tomato")) == ["a.jpg", "b.jpg"]
    assert listed(crop="maize") == listed(where={"country": "kenya", "split": "train"}) == ["c.jpg"]
    assert listed(disease="Late_Blight") == listed(source="model") == listed(source="model", crop="potato") == ["b.jpg"]
    job.decide("a.jpg", crop="potato")
    job.reject("c.jpg")
    job.skip("b.jpg")
    assert [listed(status=its) for its in ("settled", "skipped", "rejected")] == [["a.jpg"], ["b.jpg"], ["c.jpg"]]
    assert (listed(status="settled", crop="potato"), listed(status="settled", crop="tomato")) == (["a.jpg"], [])
    for wrong, message in (
        ({"where": {"soil": "clay"}}, "split, country"),
        ({"status": "done"}, "disputed"),
        ({"crop": "tomatoe"}, "names"),
    ):
        with pytest.raises(ReviewerError, match=message):
            listed(**wrong)


def test_the_command_lists_the_queue_and_takes_no_lease(job):
    before = job.usual().dump()
    listed = run(job.project.folder, "queue", "--limit", "1", "--crop", "tomato", "--where", "split=train")
    assert list(pd.read_csv(io.StringIO(listed.stdout)).image) == ["a.jpg"]
    assert run(job.project.folder, "queue", "--order", "audit").stdout.startswith("image,split,root\n")
    assert job.dump() == before


def test_a_large_project_is_served_while_another_process_reads_its_labels(job, monkeypatch):
    monkeypatch.setattr(ranker, "_SMALL", 0)
    for here in ("snapshot.build.build", "ranking.error_model.rank"):
        monkeypatch.setattr(f"reviewer.{here}", lambda *args: pytest.fail("it was done in this process"))
    first = job.usual().deal("early", limit=1)
    assert (len(first.cards), first.matching) == (1, None)
    deadline = time.monotonic() + 60
    while (dealt := job.deal("early", crop="apple")).matching is None and time.monotonic() < deadline:
        time.sleep(0.05)
    assert [card.path for card in dealt.cards] == ["d.jpg"]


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


def test_a_split_is_found_under_any_usual_spelling_and_a_misspelt_one_is_refused(plantdoc):
    assert len(plantdoc.queue(split="validation")) == len(plantdoc.queue(split="valid")) == 240
    with pytest.raises(ReviewerError, match=r"'tset'\. Choose from: test, train, valid"):
        plantdoc.queue(split="tset")
