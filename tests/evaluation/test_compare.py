import json
import pickle
import shutil

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

import reviewer
from reviewer.evaluation import compare, metrics
from reviewer.jobs import worker
from reviewer.ui.components import comparison
from tests.experts import Expert
from tests.support import read_csv, run


def counts(result, place=0):
    return {head: (score["right"], score["n"]) for head, score in result["models"][place]["heads"].items()}


def test_scores_on_plantdoc_match_scikit_learn(project, data):
    for name in ("published", "council", "model"):
        project.import_labels(data / "plantdoc" / f"{name}.csv")
    result = project.evaluate("council", "model", against="published", split=["train", "valid", "test"])
    assert [counts(result)["diagnosis"], counts(result)["crop"]] == [(1293, 1785), (1610, 1785)]
    assert len(result["comparison"]["better"]) - len(result["comparison"]["worse"]) == 1240 - 1293
    truth, predicted = (
        {row["image"]: row for row in read_csv(data / "plantdoc" / f"{n}.csv")} for n in ("published", "model")
    )
    for head in ("crop", "disease"):
        sides, own = (
            [[labels[image][head] for image in truth] for labels in (truth, predicted)],
            result["models"][1]["heads"][head],
        )
        assert (own["accuracy"], own["macro_f1"]) == pytest.approx(
            (accuracy_score(*sides), f1_score(*sides, average="macro"))
        )


def test_each_head_has_its_own_denominator_and_synonyms_count_once_merged(job):
    truth = ["maize,rust", "maize,healthy", "maize,aphids", "maize,a virus", "cannot tell,smut", "maize,cannot tell"]
    predicted = ["corn,rust", "maize,rust", "maize,aphids", "maize,streak", "maize,smut", "maize,"]
    for name, rows in (("truth", truth), ("model", predicted)):
        job.source(name, "image,crop,disease\n" + "".join(f"{n}.jpg,{row}\n" for n, row in enumerate(rows)))
    result = job.project.evaluate("model", against="truth")
    assert counts(result) == {
        "diagnosis": (2, 3),
        "crop": (5, 5),
        "category": (4, 5),
        "disease": (2, 3),
        "pest": (1, 1),
    }
    assert [score["unmerged"]["right"] for score in result["models"][0]["heads"].values()] == [1, 4, 4, 2, 1]


def test_the_queues_picks_are_refused_until_the_test_split_is_fully_reviewed(job):
    job.usual().decide("a.jpg")
    job.decide("c.jpg", disease="rust")
    job.project.settings(audit_share=0)
    with pytest.raises(reviewer.ReviewerError, match="In the test split, review is still to be done for 1 photo of 2"):
        job.project.evaluate("council", split="test")
    job.decide("d.jpg")
    result = job.project.evaluate("council", "model")
    assert (result["on"], counts(result)["diagnosis"], counts(result, 1)["diagnosis"]) == (
        "the test split",
        (1, 2),
        (2, 2),
    )
    [better] = result["comparison"]["better"]
    assert [better[key] for key in ("image", "earlier", "later")] == ["c.jpg", "apple, scab", "apple, rust"]
    printed = run(job.project.folder, "evaluate", "council", "model").stdout
    assert "model is not clearly different from council: +50.0 points" in printed
    assert "It is not known what model was trained on" in printed
    assert json.loads(run(job.project.folder, "evaluate", "council", "model", "--json").stdout) == result


def test_the_audit_is_scored_by_blind_answers_and_without_the_queues_picks(job):
    job.rusty(60).project.settings(audit_share=0.5)
    expert, blind = Expert(job.project, {}), 0
    for _ in range(20):
        card, _ = expert.take()
        if card.role == "blind":
            expert.answer(card, ("maize", "smut"))
            card, blind = expert.revealed(card), blind + 1
        expert.answer(card, ("maize", "rust"))
    result, audit = job.project.evaluate("council"), job.project.report()["audit"]
    assert (result["on"], result["photos"]) == ("the random checks", audit["sampled"])
    assert counts(result)["diagnosis"][0] == audit["not_blind"] < audit["blind"] <= blind


def test_photos_that_a_model_was_trained_on_and_their_copies_are_left_out_and_named(job, classifier):
    shutil.copy(job.folder / "0-5.jpg", job.folder / "copy.jpg")
    job.source("copied", "image,split,crop,disease\ncopy.jpg,test,tomato,early blight")
    job.sheet(
        "image,crop,disease\n0-0.jpg,tomato,early blight\n0-5.jpg,tomato,early blight\ncopy.jpg,tomato,early blight"
    )
    job.project.predict(model=classifier)
    for asked in ({"source": "classifier"}, {"model": classifier}):
        result = job.project.evaluate(**asked, against="dataset@1", split=["train", "test"])
        assert (result["photos"], result["left_out"]["trained_on"]) == (8, 24)
        assert result["models"][0]["export"] == job.project.exports().id[0]
        with pytest.raises(reviewer.ReviewerError, match="each was used in training"):
            job.project.evaluate(**asked, against="copied")
    trained = job.project.report()["sources"]["classifier"]["trained_on"]
    assert trained == {"certain": True, "photos": 25, "reviewed": 2, "others": 1, "others_agreed": 1}
    job.project.report_html(job.folder / "report.html")
    for shown in ((job.folder / "report.html").read_text(), run(job.project.folder, "report").stdout):
        assert "was trained on 2 of its 3 scored photos" in shown


def test_an_imported_source_that_came_after_the_answers_is_said_to_be_suspect(job):
    job.rusty(3).decide("0.jpg")
    job.source("later", "image,crop,disease\n0.jpg,maize,rust\n1.jpg,maize,rust")
    job.decide("1.jpg")
    assert "may have been trained on 1 of its 2 scored photos" in run(job.project.folder, "report").stdout


def test_the_paired_interval_is_newcombes():
    assert metrics.paired_interval(36, 12, 2, 0) == pytest.approx((0.0569, 0.3404), abs=1e-4)


@pytest.mark.parametrize("shares", [(0.6, 0.1, 0.05, 0.25), (0.9, 0.02, 0.02, 0.06), (0.2, 0.3, 0.4, 0.1)])
def test_the_paired_interval_holds_the_true_gain_19_times_in_20(shares):
    draws = np.random.default_rng(0).multinomial(200, shares, 2000).tolist()
    held = [low <= shares[1] - shares[2] <= high for low, high in (metrics.paired_interval(*draw) for draw in draws)]
    assert 0.935 < np.mean(held) < 0.985


def test_a_large_projects_comparison_is_the_same_from_a_worker(job, monkeypatch):
    job.usual().decide("c.jpg", disease="rust")
    job.decide("d.jpg")
    here = comparison.as_html(job.project._handle, {})
    assert "data-verdict" in here
    monkeypatch.setattr(worker, "LARGE_TO_EVALUATE", 0)
    monkeypatch.setattr(compare, "evaluate", lambda *_: pytest.fail("it was done in this process"))
    assert comparison.as_html(job.project._handle, {}) == here


def test_scores_show_as_a_table_and_can_be_pickled(job):
    scores = job.usual().project.evaluate("model", against="council")
    assert "Scored on 2 photos of the test split, against council." in repr(scores)
    assert repr(pickle.loads(pickle.dumps(scores))) == repr(scores)
