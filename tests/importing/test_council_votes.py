from collections import Counter, defaultdict

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer import ReviewerError
from reviewer.labels.consensus import consensus
from reviewer.labels.diagnosis import diagnosis_of
from reviewer_db.records import Label
from tests.support import read_csv


def plurality(answers):
    (first, most), *rest = Counter(answers).most_common()
    return "" if rest and rest[0][1] == most else first


def labels_of(project, source):
    labels = project.labels(source).astype(object).fillna("")
    return {row.image: (row.crop, row.disease, row.label_source) for row in labels.itertuples()}


@pytest.mark.parametrize("wide", [False, True])
def test_plantdocs_votes_by_row_or_by_column_are_counted_crop_first(project, data, tmp_path, wide):
    file, votes, expected = data / "plantdoc/council_votes.csv", defaultdict(list), {}
    for row in read_csv(file):
        votes[row["image"]].append((row["crop"], row["disease"]))
    for image, cast in votes.items():
        crop = plurality(voted_crop for voted_crop, _ in cast)
        disease = crop and plurality(disease for voted_crop, disease in cast if voted_crop == crop)
        expected[image] = (crop, disease, "consensus" if disease else "no consensus")
    if wide:
        table = pd.read_csv(file).pivot(index="image", columns="member")
        table.columns = [f"{member}_{field}" for field, member in table.columns]
        table.to_csv(file := tmp_path / file.name)
    assert "No consensus on 231 photos" in str(project.import_labels(file, images=data / "plantdoc"))
    assert labels_of(project, "council_votes") == expected


VOTE = st.builds(
    Label,
    st.sampled_from([None, "rice", "maize", "cannot tell"]),
    st.sampled_from([None, "none", "healthy", "rust", "blast", "thrips", "cannot tell"]),
    st.sampled_from([None, "none", "thrips", "aphids", "cannot tell"]),
)


@pytest.mark.slow
@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(VOTE, min_size=1, max_size=7), st.integers(1, 4))
def test_the_consensus_is_a_diagnosis_that_some_member_gave_in_whatever_order(votes, quorum):
    agreed = diagnosis_of(consensus(tuple(votes), quorum))
    assert agreed.problem is None or agreed in map(diagnosis_of, votes)
    assert agreed == diagnosis_of(consensus(tuple(reversed(votes)), quorum))


VOTES = """
    image,member,crop,disease
    spelled.jpg,a,corn,Common_Rust
    spelled.jpg,b,Maize,rust
    spelled.jpg,c,maize,leaf spot
    spelled.jpg,vendor,rice,blast
    alone.jpg,a,rice,blast
    alone.jpg,b,,
    tied.jpg,a,rice,blast
    tied.jpg,b,rice,tungro
    tied.jpg,vendor,rice,brown spot
"""


def test_synonyms_vote_together_a_quorum_is_needed_and_the_vendor_only_stands_in(job):
    assert "An outside service gave 1 label," in str(job.source("votes", VOTES))
    assert labels_of(job.project, "votes") == {
        "spelled.jpg": ("maize", "rust", "consensus"),
        "alone.jpg": ("", "", "no consensus"),
        "tied.jpg": ("rice", "brown spot", "vendor fallback"),
    }
    job.source("votes", VOTES, quorum=1)
    assert labels_of(job.project, "votes")["alone.jpg"] == ("rice", "blast", "consensus")
    with pytest.raises(ReviewerError, match="more than the 3 members"):
        job.source("votes", VOTES, quorum=4)


def test_a_column_per_member_may_hold_whole_classes_beside_the_councils_own_label(job):
    job.source(
        "council",
        """
        image,crop,disease,label_source,gpt,claude,gemini
        a.jpg,rice,blast,consensus,Rice___Blast,Rice___Blast,Rice___Tungro
        b.jpg,rice,tungro,vendor,Rice___Blast,Rice___Healthy,Rice___Tungro
        """,
    )
    assert labels_of(job.project, "council")["b.jpg"] == ("rice", "tungro", "vendor fallback")
    assert labels_of(job.project, "council votes") == {
        "a.jpg": ("rice", "blast", "consensus"),
        "b.jpg": ("rice", "", "no consensus"),
    }


@pytest.mark.parametrize(
    "table",
    [
        "image,member,crop,disease\n/x/s/a.jpg,x,rice,blast\nC:/s/a.jpg,y,rice,blast\ns/a.jpg,z,rice,tungro",
        "image,model,crop,disease\ns/a.jpg,x,rice,blast\ns/a.jpg,y,rice,blast\ns/a.jpg,z,rice,tungro",
        "image,crop,x_disease,y_disease,z_disease\ns/a.jpg,rice,blast,blast,tungro",
    ],
)
def test_members_may_write_paths_differently_be_called_models_or_share_a_crop(job, table):
    job.photo("s/a.jpg")
    assert "must answer: x, y, z." in str(job.project.import_labels(job.table("t.csv", table)))
    assert labels_of(job.project, "t") == {"s/a.jpg": ("rice", "blast", "consensus")}
