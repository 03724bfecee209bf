from collections import Counter

import pytest

from tests.experts import Expert, truth_of
from tests.simulated_review import Scenario, Simulation
from tests.support import read_csv, run


def by_crop(project):
    return project.agreement("crops").query("source == 'council'").set_index("crop")


def test_with_every_photo_decided_each_crop_has_its_count_and_the_worst_is_first(plantdoc, data):
    truth, photos, right = truth_of(data / "plantdoc" / "published.csv"), Counter(), Counter()
    for row in read_csv(data / "plantdoc" / "council.csv"):
        photos[row["crop"]] += 1
        right[row["crop"]] += truth[row["image"]] == (row["crop"], row["disease"])
    plantdoc.import_decisions(data / "plantdoc" / "published.csv")
    found, shares = by_crop(plantdoc), {crop: right[crop] / photos[crop] for crop in photos}
    assert (found.photos.to_dict(), found.wrong.to_dict()) == (photos, {c: photos[c] - right[c] for c in photos})
    for figure in ("estimate", "low", "high"):
        assert found[figure].to_dict() == pytest.approx(shares)
    worst = min(shares, key=shares.get)
    assert found.index[0] == worst
    assert f"the worst first: {worst} {shares[worst]:.0%}" in run(plantdoc.folder, "report").stdout


def test_errors_that_the_queue_hunted_down_give_a_crop_no_estimate(job, plantdoc, data):
    truth = truth_of(data / "plantdoc" / "published.csv")
    rows = "".join(f'"{image}",{",".join(truth[image])}\n' for image in plantdoc.queue(limit=300).image)
    job.sheet("image,crop,disease\n" + rows)
    found = by_crop(plantdoc)
    assert (found.reviewed.sum(), round(1 - found.wrong.sum() / 300, 2)) == (300, 0.26)
    assert found.estimate.isna().all()


def test_a_crop_is_estimated_as_the_simulation_does_once_it_has_ten_checks(plantdoc, data, monkeypatch):
    monkeypatch.setattr("reviewer.ranking.ranker.LEARNS_EVERY", 1)
    published = data / "plantdoc" / "published.csv"
    simulated = Simulation(plantdoc, published).run(Scenario(served=200, learns_every=1, about="tomato")).estimate
    Expert(plantdoc, truth_of(published), ahead=1).review(200)
    found = by_crop(plantdoc)
    tomato = found.loc["tomato"]
    possible = 1 - tomato.wrong / tomato.photos
    assert (tomato.low, tomato.high) == pytest.approx((simulated.low, min(simulated.high, possible)))
    assert list(found.estimate.notna()) == list(found.audited >= 10)
    assert found.estimate.isna().any()


def test_an_estimate_never_claims_more_than_the_errors_found_leave_possible(job):
    job.rusty(100)
    drawn = list(job.project.queue(order="audit").image)
    rows = [f"{image},maize,rust\n" for image in drawn[:20]] + [f"{image},maize,smut\n" for image in drawn[-40:]]
    job.sheet("image,crop,disease\n" + "".join(rows))
    maize = by_crop(job.project).loc["maize"]
    assert (maize.audited, maize.wrong, maize.estimate, maize.high) == (20, 40, 0.6, 0.6)


def test_a_small_crop_that_is_reviewed_in_full_needs_no_sample(job):
    job.usual().sheet("image,crop,disease\nc.jpg,apple,rust\nd.jpg,apple,healthy")
    found = by_crop(job.project)
    assert (list(found.index), found.estimate.apple, found.estimate.isna().tomato) == (["apple", "tomato"], 0.5, True)
