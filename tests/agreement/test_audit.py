import numpy as np
import pytest
from scipy.stats import binomtest

from reviewer.agreement import estimator, sampling
from reviewer.agreement.estimator import Sample
from reviewer.ranking import ranker
from tests.experts import Expert, truth_of
from tests.simulated_review import Scenario, Simulation

TRUTH = 1293 / 1785


def whole(project, source="council", field="diagnosis", **options):
    return project.report(**options)["sources"][source][field]


def answer(job, images, truth):
    job.sheet("image,crop,disease\n" + "".join(f'"{image}",{",".join(truth[image])}\n' for image in images))


@pytest.fixture
def truth(data):
    return truth_of(data / "plantdoc" / "published.csv")


def test_the_most_doubtful_photos_give_a_raw_rate_and_no_estimate(job, plantdoc, truth):
    answer(job, plantdoc.queue(limit=300).image, truth)
    figures = whole(plantdoc)
    assert (round(figures["rate"], 2), figures["estimate"], figures["low"]) == (0.26, None, None)

    answer(job, plantdoc.queue(order="audit", limit=200).image, truth)
    figures, audit = whole(plantdoc), plantdoc.report()["audit"]
    assert figures["rate"] < 0.55 < figures["low"] < TRUTH < figures["high"]
    assert audit["sampled"] == audit["not_blind"] == figures["audited"] > 220  # those decided before count too
    assert whole(plantdoc, precision=0.1)["more_audits"] == 0 < figures["more_audits"]

    answer(job, plantdoc.queue(order="audit", limit=figures["more_audits"]).image, truth)
    figures = whole(plantdoc)
    assert (figures["high"] - figures["low"]) / 2 == pytest.approx(0.03, abs=0.005)


def test_with_every_photo_decided_the_estimate_is_the_count(plantdoc, data):
    plantdoc.import_decisions(data / "plantdoc" / "published.csv")
    figures = whole(plantdoc)
    assert [figures[name] for name in ("rate", "estimate", "low", "high")] == pytest.approx([TRUTH] * 4)


def test_the_simulation_serves_and_estimates_as_the_real_queue_does(plantdoc, data, truth, job, monkeypatch):
    monkeypatch.setattr(ranker, "LEARNS_EVERY", 1)
    simulated = Simulation(plantdoc, data / "plantdoc" / "published.csv").run(Scenario(served=200, learns_every=1))
    served = Expert(plantdoc, truth, ahead=1).review(200)
    paths = job.paths()
    assert [path for path, _ in served] == [paths[id] for id in simulated.served]
    figures = whole(plantdoc)
    assert (figures["low"], figures["high"]) == pytest.approx((simulated.estimate.low, simulated.estimate.high))


@pytest.mark.parametrize(
    "scenario",
    [
        Scenario(300),
        Scenario(500, second_import_at=200),
        Scenario(300, crop="tomato"),
        Scenario(400, skips=(0.05, 0.5)),
    ],
)
def test_the_intervals_hold_the_truth(plantdoc, data, scenario):
    simulation = Simulation(plantdoc, data / "plantdoc" / "published.csv")
    estimates = [simulation.run(scenario, seed).estimate for seed in range(100)]
    assert sum(its.low <= TRUTH <= its.high for its in estimates) >= 89


def test_the_estimate_is_by_the_blind_answers_and_the_captions_by_the_second(job):
    job.rusty(100).project.settings(audit_share=1)
    paths = job.paths()
    for turn in range(40):
        image = paths[job.deal().cards[0].photo]
        job.decide(image, crop="maize", disease="rust" if turn % 2 else "smut")
        job.decide(image, **({} if turn % 4 else {"caption": "Reworded."}))
    report = job.project.report()
    council = report["sources"]["council"]
    found = [council[name]["estimate"] for name in ("diagnosis", "by_final_labels", "caption")]
    assert (found, council["diagnosis"]["rate"]) == (pytest.approx([0.5, 1, 0.75]), 1)
    assert report["audit"]["second_answers"] == {"n": 40, "changed": 20, "changed_to_machine": 20}


def test_owed_audits_and_a_new_import_widen_the_interval(job):
    order = list(job.rusty(200).project.queue(order="audit").image)
    truth = dict.fromkeys(order, ("maize", "rust"))
    answer(job, order[:40], truth)
    sure = whole(job.project)
    for image in order[40:50]:
        job.skip(image)
    owed = whole(job.project)
    assert (owed["estimate"], owed["open"]) == (1, 10)
    assert owed["low"] < 0.8 < sure["low"]
    job.rusty(230)
    assert whole(job.project, "council@1")["low"] == pytest.approx(owed["low"])  # it says nothing of the new photos
    assert whole(job.project)["low"] < owed["low"] * 0.9
    assert whole(job.rusty(400).project)["estimate"] is None


def test_a_source_that_has_learned_the_audit_s_answers_sways_no_estimate(job, plantdoc, data, truth, tmp_path):
    answer(job, plantdoc.queue(order="audit", limit=300).image, truth)
    before = whole(plantdoc)
    plantdoc.export(tmp_path / "out", format="csv", include="all")
    plantdoc.import_labels(tmp_path / "out" / "labels.csv", source="retrained", images=data / "plantdoc")
    assert whole(plantdoc) == before
    assert (whole(plantdoc, "retrained")["rate"], whole(plantdoc, "retrained")["estimate"]) == (1, None)
    answer(job, plantdoc.queue(order="audit", limit=200).image, truth)
    figures, right = whole(plantdoc, "retrained"), (1293 + before["n"] - before["agreed"]) / 1785
    assert figures["low"] < right < figures["high"] < 0.9


def test_a_version_that_only_adds_photos_keeps_the_audit(job):
    order = list(job.rusty(200).project.queue(order="audit").image)
    answer(job, order[:40], dict.fromkeys(order, ("maize", "rust")))
    assert whole(job.rusty(205).project)["audited"] == 40


def test_a_later_import_that_was_decided_whole_is_sampled_no_further_than_the_first():
    imports, asked = np.array([1, 2] * 50), np.arange(100) < 20
    asked[imports == 2] = True
    assert [(len(its.photos), its.sampled) for its in sampling.strata(np.arange(100), imports, asked)] == [(100, 20)]


def test_with_nothing_to_lean_on_the_interval_is_wilson_s():
    agreed, yes = np.arange(400) < 300, np.ones(400, bool)
    found = estimator.estimate([Sample(10**9, 0.5, np.full(400, 0.5), agreed, yes, ~yes)])
    assert (found.low, found.high) == pytest.approx(binomtest(300, 400).proportion_ci(method="wilson"), abs=3e-4)


def test_a_check_that_sits_in_somebodys_browser_is_owed_and_does_not_hold_up_the_estimate(plantdoc, truth):
    plantdoc.settings(audit_share=1)
    Expert(plantdoc, truth, "away", ahead=2).take()
    busy = Expert(plantdoc, truth, "busy", ahead=1)
    busy.review(19)
    assert plantdoc.report()["audit"]["sampled"] == 0
    busy.review(31)
    audit, figures = plantdoc.report()["audit"], whole(plantdoc)
    assert (audit["sampled"], audit["owed"], figures["audited"], figures["open"]) == (52, 2, 50, 2)


def test_the_audit_goes_past_an_earlier_import_and_not_past_a_later_one():
    order, blind = np.arange(30), np.arange(5, 30)
    imports = np.array([1, 3, *[2] * 28])
    assert sampling.overtaken(order, imports, blind).tolist() == [0, *range(2, 10)]
