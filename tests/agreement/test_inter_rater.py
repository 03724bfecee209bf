import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from tests.support import read_csv


def rated(job, data, name):
    rows = read_csv(data / "raters" / name / "labels.csv")
    job.source("council", "image,crop,disease\n" + "".join(f"{n}.jpg,teff,rust\n" for n in {r["item"] for r in rows}))
    lines = "".join(f"{row['item']}.jpg,{row['rater']},teff,class {row['label']}\n" for row in rows if row["label"])
    job.sheet(f"image,reviewer,crop,disease\n{lines}")
    return pd.DataFrame(rows).pivot(index="item", columns="rater", values="label")


def test_fleiss_and_cohen_match_the_published_table(job, data):
    table = rated(job, data, "fleiss1971")
    assert job.project.report()["reviewers"]["diagnosis"]["fleiss_kappa"] == pytest.approx(0.430245, abs=1e-6)
    pairs = job.project.agreement("pairs")
    expected = [cohen_kappa_score(table[pair.reviewer], table[pair.other]) for pair in pairs.itertuples()]
    assert (len(pairs), list(pairs.cohen_kappa)) == (15, pytest.approx(expected))


def test_krippendorff_s_alpha_matches_the_published_table_with_its_gaps(job, data):
    rated(job, data, "krippendorff")
    reviewers = job.project.report()["reviewers"]
    assert reviewers["diagnosis"]["krippendorff_alpha"] == pytest.approx(0.743421, abs=1e-6)
    assert reviewers["crop"]["krippendorff_alpha"] is None  # all answered teff, as chance alone would have them
