"""The photos' metadata in exports and in `labels()`."""

import pytest

from reviewer import ReviewerError
from reviewer.jobs.progress import silent
from reviewer.snapshot import build
from tests.export.folders import contents
from tests.support import read_csv


@pytest.fixture
def surveyed(job):
    job.source(
        "council",
        """
        image,split,crop,disease,Country,Plant part,district,farmer,status,scan_file_name,date
        a.jpg,train,maize,rust,Kenya,leaf,Nakuru,Wanjiru,visited,form.pdf,2025-03-01
        b.jpg,test,maize,smut,,ear,Nakuru,Wanjiru,visited,form.pdf,
        """,
    )
    return job


def test_only_the_country_and_plant_part_leave_unasked(surveyed, tmp_path):
    project = surveyed.project
    summary = str(project.export(tmp_path / "out", format="csv", include="all"))
    assert "stays out: date; district; farmer" in summary
    rows = read_csv(tmp_path / "out" / "labels.csv")
    assert [(row["country"], row["plant_part"]) for row in rows] == [("Kenya", "leaf"), ("", "ear")]
    written = b"".join(contents(tmp_path / "out").values())
    assert [word for word in (b"Nakuru", b"Wanjiru", b"farmer") if word in written] == []
    for table in (project.labels(), project.labels("council")):
        assert table.iloc[0, -2:].to_dict() == {"country": "Kenya", "plant_part": "leaf"}
    assert project.labels(metadata="District")["district"].tolist() == ["Nakuru"] * 2
    project.export(tmp_path / "bare", format="csv", include="all", metadata="")
    assert b"Kenya" not in b"".join(contents(tmp_path / "bare").values())
    with pytest.raises(ReviewerError, match="village"):
        project.export(tmp_path / "wrong", format="csv", include="all", metadata="village")


def test_added_columns_are_made_again_and_go_on_only_in_changes(surveyed, tmp_path):
    project = surveyed.project
    project.export(tmp_path / "out", format="csv", include="all", metadata="district")
    surveyed.source("later", "image,district\na.jpg,Kisumu")
    surveyed.decide("a.jpg", disease="smut")
    assert contents(project.remake(1, tmp_path / "again").folder) == contents(tmp_path / "out")
    project.export(tmp_path / "changes", format="csv", include="changed")
    assert [row["district"] for row in read_csv(tmp_path / "changes" / "labels.csv")] == ["Kisumu"]
    project.export(tmp_path / "next", format="csv", include="all")
    assert "district" not in read_csv(tmp_path / "next" / "labels.csv")[0]


def test_a_value_is_spelled_as_the_app_shows_it_and_is_made_again_so(job, tmp_path):
    job.source("council", "image,disease,country\na.jpg,rust,KENYA\nb.jpg,rust,Kenya\nc.jpg,rust,_\nd.jpg,rust,Peru")
    job.reject("a.jpg")  # which still gives the group its spelling

    def countries(name):
        exported = job.project.export(tmp_path / name, format="csv", include="all")
        return [row["country"] for row in read_csv(exported.folder / "labels.csv")]

    assert countries("out") == ["KENYA", "", "Peru"]
    assert build.build(job.store, silent).facets["country"] == [None, "KENYA", "Peru"]
    assert job.project.labels()["country"].tolist() == ["KENYA", "Kenya", "_", "Peru"]
    job.source("later", "image,country\na.jpg,kenya")
    assert countries("next") == ["kenya", "", "Peru"]
    assert contents(job.project.remake(1, tmp_path / "again").folder) == contents(tmp_path / "out")


def test_a_column_with_too_many_values_to_group_by_stays_as_imported(job, tmp_path, monkeypatch):
    monkeypatch.setattr(build, "_MAX_VALUES", 2)
    job.source("council", "image,disease,code\na.jpg,rust,aB\nb.jpg,rust,Ab\nc.jpg,rust,c")
    job.project.export(tmp_path / "out", format="csv", include="all", metadata="code")
    assert [row["code"] for row in read_csv(tmp_path / "out" / "labels.csv")] == ["aB", "Ab", "c"]


@pytest.mark.slow
@pytest.mark.parametrize("format", ["imagefolder", "parquet"])
def test_a_column_never_takes_the_place_of_the_exports_own(surveyed, tmp_path, load, format):
    surveyed.project.export(
        tmp_path / "out", format=format, include="all", metadata=["status", "scan_file_name", "date"]
    )
    [row] = load(tmp_path / "out")["train"]
    names = ("country", "status", "status_metadata", "scan_file_name_metadata")
    assert [row[name] for name in names] == ["Kenya", "awaiting review", "visited", "form.pdf"]
    assert row["date"].strip() == "2025-03-01"
