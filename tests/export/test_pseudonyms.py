"""Exports and reports name nobody unless the lead asks. The people here are invented."""

import json
import re
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import reviewer
from reviewer import ReviewerError
from reviewer.export.formats import FORMATS
from tests.db.formats import make
from tests.support import Job, read_csv, run

ANN, BO = "Annika Mwangi", "bodil@example.org"
PRIVATE = re.compile("annika|mwangi|bodil|example.org|farmer-x|0700", re.IGNORECASE)


@pytest.fixture
def team(project, tmp_path):
    """A photo folder, a source, its licence file and a source of questions are all named after the experts."""
    job = Job(project, tmp_path / "annika")
    job.source(
        "Annika_Mwangi labels",
        """
        image,split,crop,disease,caption,farmer,phone
        a.jpg,train,tomato,early blight,Dark rings.,farmer-x,0700
        b.jpg,test,apple,scab,Olive patches.,farmer-x,0700
        gone.jpg,train,maize,rust,,farmer-x,0700
        """,
    )
    job.table("LICENSE-Annika_Mwangi labels", "CC0-1.0")
    job.table("bodil.json", json.dumps([{"image": "b.jpg", "question": "Is it wet?", "answer": "It is dry."}]))
    project.import_labels(job.folder / "bodil.json")
    job.decide("a.jpg", ANN, disease="leaf mold", caption="Olive mould.", about={"note": "Ask Bodil."})
    job.decide("b.jpg", BO)
    job.decide("b.jpg", ANN)
    job.reject("gone.jpg", reviewer=BO)
    return job


def everything_in(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    texts = [
        str(pd.read_parquet(path).to_dict()) if path.suffix == ".parquet" else path.read_bytes().decode("latin-1")
        for path in files
    ]
    return "\n".join([*(str(path.relative_to(folder)) for path in files), *texts])


def test_no_file_of_any_format_names_a_person_or_a_path(team, tmp_path):
    for format in FORMATS:
        text = everything_in(team.project.export(tmp_path / format, format=format).folder)
        assert (format, PRIVATE.findall(text), str(tmp_path) in text) == (format, [], False)
    assert "same as the first time" in str(team.project.remake(2, tmp_path / "again"))


@pytest.mark.slow
def test_a_lead_can_ask_for_names_each_time_and_can_see_who_is_who(team, tmp_path):
    assert run(team.project.folder, "export", tmp_path / "named", "--format", "csv", "--name-experts").returncode == 0
    team.project.export(tmp_path / "next", format="csv")
    named, unnamed = (read_csv(tmp_path / name / "labels.csv")[1] for name in ("named", "next"))
    assert named["disease_source"] == f"Annika_Mwangi labels@1, confirmed by {BO} and {ANN}"
    assert unnamed["disease_source"] == "unnamed-source-1@1, confirmed by expert-2 and expert-1"
    assert run(team.project.folder, "pseudonyms").stdout.splitlines()[1:] == [
        f"expert-1,{ANN},expert",
        f"expert-2,{BO},expert",
        "unnamed-source-1,Annika_Mwangi labels,source",
        "unnamed-source-2,bodil,source",
        "unnamed-folder-1,annika,folder",
    ]


def test_a_pseudonym_survives_newcomers_and_a_restore(team, tmp_path):
    team.decide("b.jpg", "Aaron")
    with reviewer.open(tmp_path / "restored") as restored:
        restored.restore(team.project.backup(tmp_path / "backup"))
        restored.export(tmp_path / "out", format="csv")
        people = {row["reviewer"]: row["revise"] for row in restored.report()["tables"]["people"]}
    assert read_csv(tmp_path / "out" / "labels.csv")[0]["disease_source"] == "given by expert-1"
    assert people == {"expert-1": 1, "expert-2": 0, "expert-3": 0}


def test_pseudonyms_do_not_make_a_photo_count_as_changed(team, tmp_path):
    team.project.export(tmp_path / "named", format="csv", name_experts=True)
    with pytest.raises(ReviewerError, match="Nothing has changed"):
        team.project.export(tmp_path / "changed", format="csv", include="changed")


@pytest.mark.slow
def test_a_report_names_people_only_when_asked(team, tmp_path):
    team.source("votes", "image,member,crop,disease\na.jpg,Bodil,teff,rust\na.jpg,cy@example.org,teff,rust")
    for flags, is_named in (((), False), (("--name-experts",), True)):
        printed = run(team.project.folder, "report", "--json", "--html", tmp_path / "r.html", *flags).stdout
        for text in (printed, (tmp_path / "r.html").read_text(encoding="utf-8")):
            assert (bool(PRIVATE.search(text)), ANN in text, "expert-1" in text) == (is_named, is_named, not is_named)
    [pair] = team.project.report()["tables"]["pairs"]
    assert (pair["reviewer"], pair["other"], pair["agreed"]) == ("expert-1", "expert-2", 1)
    assert list(team.project.agreement("people").reviewer) == [ANN, BO]


def test_a_name_inside_another_word_or_a_model_s_own_name_hides_no_source(job):
    job.usual().source("annotated", "image,crop,disease\na.jpg,teff,rust")
    job.decide("a.jpg", "Ann")
    job.decide("b.jpg", "model")
    assert set(job.project.report()["sources"]) == {"council", "model", "annotated"}


def test_an_export_from_before_pseudonyms_is_made_again_as_it_was_and_says_so(tmp_path):
    (tmp_path / "old").mkdir()
    with closing(sqlite3.connect(tmp_path / "old" / "review.db")) as db:
        db.executescript((make.HERE / "0005.sql").read_text(encoding="utf-8"))
    with reviewer.open(tmp_path / "old") as project:
        assert "byte for byte. It names the experts" in str(project.remake(1, tmp_path / "again"))


@pytest.mark.parametrize("file", ["amina_labels", "labels_from_amina", "yusuf-round2", "AminaYusuf"])
def test_a_source_with_any_part_of_an_experts_name_is_renamed(job, file):
    job.source(file, "image,crop,disease\na.jpg,maize,rust")
    job.decide("a.jpg", "Amina Yusuf")
    assert list(job.project.report()["sources"]) == ["unnamed-source-1"]
