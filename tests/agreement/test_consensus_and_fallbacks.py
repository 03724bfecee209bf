import pytest

from reviewer.review.decisions import RefusedError
from tests.support import read_csv


def diagnosis(job, **options):
    return job.project.report(**options)["sources"]["votes"]["diagnosis"]


def test_no_consensus_starts_empty_cannot_be_accepted_and_lowers_coverage(job):
    assert not any(job.voted().card("tied.jpg").start.label)
    with pytest.raises(RefusedError, match="Name the crop"):
        job.decide("tied.jpg")
    job.decide("tied.jpg", crop="teff", disease="rust")
    job.decide("agreed.jpg")
    rate = diagnosis(job)
    assert (rate["agreed"], rate["n"], rate["no_consensus"], rate["coverage"]) == (1, 1, 1, 0.5)


def test_merging_two_members_spellings_makes_a_consensus(job):
    job.voted().project.merge_names("smudge", "rust")
    label = job.card("tied.jpg").start.label
    assert (label.crop, label.disease) == ("teff", "rust")


def test_a_vendor_s_label_is_marked_and_can_be_left_out_of_rates_and_exports(job, tmp_path):
    def exported(name, **options):
        job.project.export(tmp_path / name, format="csv", include="all", **options)
        return {row["image"]: row["fallback"] for row in read_csv(tmp_path / name / "labels.csv")}

    marks = job.voted().project.labels("votes").set_index("image").label_source.to_dict()
    assert marks == {"agreed.jpg": "consensus", "tied.jpg": "no consensus", "vendor.jpg": "vendor fallback"}
    assert exported("with") == {"agreed.jpg": "False", "vendor.jpg": "True"}
    assert exported("without", fallbacks=False) == {"agreed.jpg": "False"}
    job.decide("vendor.jpg")
    assert exported("checked", fallbacks=False) == {"agreed.jpg": "False", "vendor.jpg": "False"}
    assert (diagnosis(job)["n"], diagnosis(job, fallbacks=False)["n"]) == (1, 0)
    assert diagnosis(job, fallbacks=False)["fallback"] == 1
